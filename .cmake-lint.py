"""Settings of cmake-lint, which requires a comment on each function and limits its size."""

format = {"line_width": 200}  # gersemi wraps the lines, and cannot break a long string
lint = {
    "max_statements": 40,
    "max_branches": 12,
    "max_arguments": 5,
    "disabled_codes": [
        # It predates file(REAL_PATH), $CACHE{} and string(JSON), and misreads them.
        *["E1121", "E1122", "E1126", "W0105", "W0106"],
        # Rules on the case of names, and on progress messages, that we do not follow.
        *["C0103", "C0113"],
    ],
}
