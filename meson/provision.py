#!/usr/bin/env python3
"""Runs `cuda-provision install` for the subproject, which can read neither JSON nor the environment.

Usage: provision.py SOURCE BUILD CXX CROSS_TARGET OPTION=VALUE...
Prints a line for each property of the pin: its name and its values, with tabs between them."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True  # this folder is in the user's sources
from checks import check_cuda_compiler  # noqa: E402
from common import PIN_FILE, PROBE_VARIABLE, SetupError, setup_log  # noqa: E402

REPOSITORY_ROOT = Path(__file__).resolve().parent.parent
FLAGS = {"archives": "archive", "prefix_folder": "prefix"}


def command_line_options(build: Path) -> list[str]:
    """The options that the user has given with -D, in this setup or an earlier one, as NAME=VALUE."""
    line = re.search(r"(?m)^Build Options: (.*)", setup_log(build))
    return [word[2:] for word in shlex.split(line[1] if line else "") if word.startswith("-D")]


def link_for_clangd(folder: Path, source: Path, build: Path) -> None:
    """Creates the link in the build folder through which our .clangd finds the pin."""
    link = build / ".cuda/clangd"
    if os.name == "nt" or not (source / ".clangd").is_file() or link.resolve() == folder.resolve():
        return
    link.parent.mkdir(exist_ok=True)
    if link.is_symlink():
        link.unlink()
    link.symlink_to(folder)


def has_matching_version(program: str) -> bool:
    said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    return said.stdout.split() == ["cuda-provision", (REPOSITORY_ROOT / "VERSION").read_text().strip()]


def find_helper(sources: list[str]) -> str:
    installed = shutil.which(os.environ.get("CUDA_PROVISION_EXECUTABLE") or "cuda-provision")
    if installed and has_matching_version(installed):
        return os.path.abspath(installed)
    if not shutil.which("cmake"):
        raise SetupError(
            "found no helper of this version",
            "building one takes CMake 3.24",
            "install cmake, or name a helper in CUDA_PROVISION_EXECUTABLE",
        )
    script = REPOSITORY_ROOT / "cmake/CudaProvision/print_helper.cmake"
    command = ["cmake", "-DSOURCES=" + ",".join(sources), "-P", str(script)]
    found = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if found.returncode != 0:
        sys.exit(1)
    return found.stdout.rpartition("helper=")[2].strip()


def request_flags(request: list[str]) -> list[str]:
    flags = []
    for option in request:
        name, _, values = option.partition("=")
        # The environment variable overrides the project's option, but a flag would override the variable.
        if name in ("sources", "smoke") and os.environ.get(f"CUDA_PROVISION_{name.upper()}"):
            continue
        flag = FLAGS.get(name, name.replace("_", "-"))
        flags += [f"--{flag}={value}" for value in values.split("\t") if value]
    return flags


def main() -> None:
    source, build, compiler, cross_target, *request = sys.argv[1:]
    if PROBE_VARIABLE in os.environ:
        Path(os.environ[PROBE_VARIABLE]).write_text(json.dumps(request))
        sys.exit(1)

    flags = request_flags(request) + [f"--define={option}" for option in command_line_options(Path(build))]
    if cross_target:
        flags.append(f"--target={cross_target}")
    helper = find_helper([flag.partition("=")[2] for flag in flags if flag.startswith("--sources=")])
    install = [helper, "install", "--caller=meson", f"--build-dir={build}", f"--cxx={compiler}", *flags]
    result = subprocess.run(
        [*install, "--json", "--tell-unpinned"], cwd=source, stdout=subprocess.PIPE, check=False
    )
    if result.returncode != 0:
        sys.exit(1)

    answer = json.loads(result.stdout)
    print(answer["summary"], file=sys.stderr)
    lock = Path(answer["lock_file"])
    pin = {
        **answer["meson"],
        "helper": [helper],
        "install_command": [*install, f"--project={source}"],
        "watched": [str(lock)] if lock.is_file() and Path(build) not in lock.parents else [],
    }
    check_cuda_compiler(pin, Path(source), Path(build))
    link_for_clangd(Path(pin["clangd"][0]), Path(source), Path(build))
    for_the_checks = {
        "options": request,
        "named_components": dict(option.split("=", 1) for option in request)["components"].split(),
        "is_reconfigure": ["yes"] if Path(build, "meson-private/coredata.dat").exists() else [],
    }
    Path(build, PIN_FILE).write_text(json.dumps({**pin, **for_the_checks}))
    lines = ("\t".join([name, *values]) for name, values in pin.items())
    sys.stdout.buffer.write("\n".join(lines).encode())


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        sys.exit(str(error))
