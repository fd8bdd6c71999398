#!/usr/bin/env python3
"""The build's first step. It repeats an error of after_setup.py, as Meson lets a build start anyway.

Usage: stop_on_error.py ERROR_FILE STAMP
"""

import sys
from pathlib import Path

error_file, stamp = map(Path, sys.argv[1:])
error = error_file.read_text(encoding="utf-8")
if error:
    sys.exit(error)
if not stamp.exists():
    stamp.touch()
