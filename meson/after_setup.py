#!/usr/bin/env python3
"""Runs when setup ends: checks the build folder, and puts the guard into it.

Usage: after_setup.py ERROR_FILE
"""

import json
import os
import shlex
import sys
from pathlib import Path

sys.dont_write_bytecode = True  # this folder is in the user's sources
import checks  # noqa: E402
import guard  # noqa: E402
from common import PIN_FILE, SetupError  # noqa: E402


def main() -> None:
    build, source = Path(os.environ["MESON_BUILD_ROOT"]), Path(os.environ["MESON_SOURCE_ROOT"])
    meson = shlex.split(os.environ["MESONINTROSPECT"])[:-1]
    pin = json.loads((build / PIN_FILE).read_text())
    if os.name != "nt" and (build / "build.ninja").exists():
        guard.add_guard_to_rules(pin, build)
    if pin["platform"][0].startswith("windows"):
        guard.place_dlls(pin, build)
    problem = ""
    try:
        checks.check_options(pin, meson, source, build)
        checks.check_cuda_compiler(pin, source, build)
        checks.check_dependencies(pin, build)
    except SetupError as error:
        problem = str(error)
    error_file = build / sys.argv[1]
    error_file.unlink()  # it is a copy of a file that may be read-only
    error_file.write_text(problem, encoding="utf-8")
    sys.exit(problem or 0)


if __name__ == "__main__":
    main()
