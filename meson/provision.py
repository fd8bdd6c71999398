#!/usr/bin/env python3
"""Runs `cuda-provision install` for the subproject, which can read neither JSON nor variables.

Usage: provision.py SOURCE BUILD CXX CROSS_TARGET OPTION=VALUE...
Prints a line for each fact: its name and its values, with tabs between them.
This and audit.py keep to Python 3.7, the oldest that Meson 1.0 runs on.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict, NoReturn

HOME = Path(__file__).resolve().parent.parent
PROBE_VARIABLE = "_CUDA_PROVISION_MESON_PROBE"
ANSWER_FILE = "meson-private/cuda-provision.json"
FLAGS = {"archives": "archive", "prefix_folder": "prefix"}
Facts = Dict[str, Any]


def stop(what: str, cause: str, hint: str) -> NoReturn:
    sys.exit(f"error: {what}\n  cause: {cause}\n  hint: {hint}")


def shell_line(words: list[str]) -> str:
    return " ".join(shlex.quote(word) for word in words)


def setup_log(build: Path) -> str:
    """Meson tells a subproject neither the project's compilers nor its modules, but logs both."""
    return (build / "meson-logs/meson-log.txt").read_text(encoding="utf-8", errors="replace")


def check_cuda_compiler(facts: Facts, source: Path, build: Path) -> None:
    used = re.search(r"Cuda compiler for the host machine: (.*?) \(nvcc (\S+)", setup_log(build))
    if not used:
        return
    program = shutil.which(shlex.split(used[1])[-1]) or ""
    is_external = facts["root"] != facts["folder"]
    same_series = used[2].split(".")[:2] == facts["cuda_version"][0].split(".")[:2]
    pinned = [Path(facts["nvcc"][0]).resolve(), Path(facts["guard"][0]).with_name("nvcc").resolve()]
    if Path(program).resolve() in pinned or (is_external and same_series):
        return
    own, stable = Path(facts["machine_file"][0]), Path(facts["stable_machine_file"][0])
    machine_file = stable if stable.is_file() and stable.read_bytes() == own.read_bytes() else own
    flag = "--cross-file" if own.name == "cross.ini" else "--native-file"
    wipe = ["--wipe"] if (build / "meson-private/coredata.dat").exists() else []
    stop(
        "the project's CUDA compiler is not the pinned one",
        f"Meson uses {program}, and the pin is CUDA {facts['cuda_version'][0]}",
        "run " + shell_line(["meson", "setup", *wipe, str(build), str(source), flag, str(machine_file)]),
    )


def typed_options(build: Path) -> list[str]:
    """Those that the user has given with -D, now or before, as NAME=VALUE."""
    line = re.search(r"(?m)^Build Options: (.*)", setup_log(build))
    return [word[2:] for word in shlex.split(line[1] if line else "") if word.startswith("-D")]


def link_for_clangd(folder: Path, source: Path, build: Path) -> None:
    """Our .clangd names the pin by a path that clangd takes from the build folder."""
    link = build / ".cuda/clangd"
    if os.name == "nt" or not (source / ".clangd").is_file() or link.resolve() == folder.resolve():
        return
    link.parent.mkdir(exist_ok=True)
    if link.is_symlink():
        link.unlink()
    link.symlink_to(folder)


def is_own_helper(program: str) -> bool:
    said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    return said.stdout.split() == ["cuda-provision", (HOME / "VERSION").read_text().strip()]


def find_helper(sources: list[str]) -> str:
    installed = shutil.which(os.environ.get("CUDA_PROVISION_EXECUTABLE") or "cuda-provision")
    if installed and is_own_helper(installed):
        return os.path.abspath(installed)
    if not shutil.which("cmake"):
        stop(
            "found no helper of this version",
            "building one takes CMake 3.24",
            "install cmake, or name a helper in CUDA_PROVISION_EXECUTABLE",
        )
    script = HOME / "cmake/CudaProvision/print_helper.cmake"
    command = ["cmake", "-DSOURCES=" + ",".join(sources), "-P", str(script)]
    found = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if found.returncode != 0:
        sys.exit(1)
    return found.stdout.rpartition("helper=")[2].strip()


def request_flags(request: list[str]) -> list[str]:
    flags = []
    for option in request:
        name, _, values = option.partition("=")
        # A setting of the machine beats the project's option.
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

    flags = request_flags(request) + [f"--define={option}" for option in typed_options(Path(build))]
    if cross_target:
        flags.append(f"--target={cross_target}")
    helper = find_helper([flag.partition("=")[2] for flag in flags if flag.startswith("--sources=")])
    command = [helper, "install", "--json", "--caller=meson", f"--build-dir={build}", f"--cxx={compiler}"]
    result = subprocess.run(
        [*command, "--tell-unpinned", *flags], cwd=source, stdout=subprocess.PIPE, check=False
    )
    if result.returncode != 0:
        sys.exit(1)

    answer = json.loads(result.stdout)
    print(answer["summary"], file=sys.stderr)
    lock = Path(answer["lock_file"])
    facts = {
        **answer["meson"],
        "helper": [helper],
        "install_command": [helper, "install", "--caller=meson", f"--project={source}", *command[4:], *flags],
        "watched": [str(lock)] if lock.is_file() and Path(build) not in lock.parents else [],
    }
    check_cuda_compiler(facts, Path(source), Path(build))
    link_for_clangd(Path(facts["clangd"][0]), Path(source), Path(build))
    is_reconfigure = Path(build, "meson-private/coredata.dat").exists()
    Path(build, ANSWER_FILE).write_text(json.dumps({**facts, "is_reconfigure": is_reconfigure}))
    lines = ("\t".join([name, *values]) for name, values in facts.items())
    sys.stdout.buffer.write("\n".join(lines).encode())


if __name__ == "__main__":
    main()
