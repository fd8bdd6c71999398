"""What the subproject's scripts share. They keep to Python 3.7, the oldest that Meson 1.0 runs on."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Dict, List

# The helper's description of the pin, in the build folder.
PIN_FILE = "meson-private/cuda-provision.json"

# When this variable names a file, provision.py only writes its options there.
PROBE_VARIABLE = "_CUDA_PROVISION_MESON_PROBE"

# Each property of the pin is a list of words, as meson.build can read nothing else.
Pin = Dict[str, List[str]]


class SetupError(Exception):
    """An error in the helper's own form."""

    def __init__(self, what: str, cause: str, hint: str) -> None:
        super().__init__(f"error: {what}\n  cause: {cause}\n  hint: {hint}")


def shell_line(words: list[str]) -> str:
    return " ".join(shlex.quote(word) for word in words)


def setup_log(build: Path) -> str:
    """While setup runs, only its log has the compilers, the -D options and each dependency's modules."""
    return (build / "meson-logs/meson-log.txt").read_text(encoding="utf-8", errors="replace")
