#!/usr/bin/env python3
"""Runs when setup ends, and stops a build folder that is not on the pinned toolkit, or guards it.

These are things that a subproject cannot see while it runs. Usage: audit.py OPTION=VALUE...
"""

from __future__ import annotations

import ast
import configparser
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True  # this folder is in the user's sources

from provision import (  # noqa: E402
    ANSWER_FILE,
    PROBE_VARIABLE,
    Facts,
    check_cuda_compiler,
    setup_log,
    shell_line,
    stop,
)

BUILD = Path(os.environ["MESON_BUILD_ROOT"])
SOURCE = Path(os.environ["MESON_SOURCE_ROOT"])
MESON = shlex.split(os.environ["MESONINTROSPECT"])[:-1]
STOP_FILE = "meson-private/cuda-provision.stopped"


def component_for_module(facts: Facts, module: str) -> str:
    """Stops if no component brings it."""
    owner = facts.get(f"owner.{module}", [""])[0] + ("_static" if "_static" in module else "")
    if Path(facts["libraries"][0], f"lib{module}.a").exists():
        advice = f"use find_library('{module}', dirs: pin.get_variable('root') / 'lib64') of your compiler"
    elif owner in ("", "_static", *facts["components"]):
        advice = "take it out, as no component brings it here; the pin has " + ", ".join(facts["modules"])
    else:
        return str(owner)
    stop(
        f"dependency('cuda') names the module {module}",
        "the pinned toolkit does not have it, or Meson cannot link it from there",
        advice,
    )


def check_modules(facts: Facts, request: list[str]) -> None:
    log = setup_log(BUILD)
    names = "|".join(["cuda", *facts["known_products"]])
    for outside in re.findall(rf"(?im)^Run-time dependency (?:{names})\b.*found: YES.*", log):
        stop(
            "a dependency came from another toolkit",
            outside,
            "call subproject('cuda-provision') before any dependency('cuda')",
        )
    lists = re.findall(r"(?im)^Dependency cuda \(modules: ([^)]*)\).*found: YES", log)
    absent = sorted({module for listed in lists for module in listed.split(", ")} - set(facts["modules"]))
    if not absent:
        return
    missing = sorted({*(component_for_module(facts, module) for module in absent), *facts["unpinned"]})
    named = dict(option.split("=", 1) for option in request)["components"].split()
    stop(
        "the pinned toolkit does not have " + ", ".join(missing),
        "dependency('cuda') names the module " + ", and the module ".join(absent),
        f"add {' '.join(missing)} to the subproject's option components, as in "
        f"'components={','.join(named + missing)}'",
    )


def options_of_a_fresh_setup() -> list[str] | None:
    """Meson reads default_options only once, so an edit of them shows only in a new folder."""
    typed = configparser.ConfigParser(interpolation=None, delimiters=["="])
    typed.optionxform = str  # type: ignore[assignment,method-assign]
    typed.read(BUILD / "meson-private/cmd_line.txt", encoding="utf-8")
    flags = [f"-D{name}={value}" for name, value in typed["options"].items()]
    for name, files in typed["properties"].items():
        flags += [f"--{name.replace('_', '-')}={file}" for file in ast.literal_eval(files)]
    with tempfile.TemporaryDirectory(dir=BUILD / "meson-private") as folder:
        answer = Path(folder, "request")
        subprocess.run(
            [*MESON, "setup", str(Path(folder, "build")), str(SOURCE), *flags],
            env={**os.environ, PROBE_VARIABLE: str(answer)},
            capture_output=True,
            check=False,
        )
        return json.loads(answer.read_text()) if answer.exists() else None


def check_options(request: list[str]) -> None:
    fresh = options_of_a_fresh_setup()
    if fresh is not None and fresh != request:
        changed = ", ".join(option for option in fresh if option not in request)
        stop(
            "the project now asks for another toolkit than this build folder has",
            f"it asks for {changed}, and Meson applies default_options only to a new folder",
            "run " + shell_line(["meson", "setup", "--wipe", str(BUILD), str(SOURCE)]),
        )


def block_builds() -> None:
    """Old Meson goes on after a script fails. This build.ninja only runs setup until that passes."""
    regenerate = shell_line([*MESON, "--internal", "regenerate", str(SOURCE), str(BUILD)]).replace("$", "$$")
    (BUILD / STOP_FILE).touch()
    (BUILD / "build.ninja").write_text(
        f"rule again\n  command = {regenerate} && test ! -e {STOP_FILE}\n  generator = 1\n  pool = console\n"
        "build always: phony\nbuild build.ninja: again always\nbuild all: phony\n"
    )


def ninja_text(words: list[str]) -> str:
    return shell_line(words).replace("$", "$$")


def ninja_path(path: str) -> str:
    return re.sub(r"([$ :])", r"$\1", path)


def guard_the_build(facts: Facts) -> None:
    """Meson has no launchers, so its rules are edited: each compile, link and command gets the guard."""
    file = BUILD / "build.ninja"
    if os.name == "nt" or not file.exists():
        return
    guard = facts["guard"][0]
    run = ninja_text([guard, "run"]) + " "
    pin_the_shell = ninja_text([".", str(Path(guard).with_name("step.sh"))])
    pin_the_shell += f" && _cuda_provision_step {ninja_text([guard])} $out && "

    def guarded(rule: re.Match[str]) -> str:
        if rule["name"].startswith("CUSTOM_COMMAND"):
            return rule["start"] + pin_the_shell + rule["command"]
        if rule["name"] == "REGENERATE_BUILD":
            install = f"test -e {ninja_text([guard])} || {ninja_text(facts['install_command'])}"
            return f"{rule['start']}({install}) && {rule['command']}"
        is_step = (
            re.search("_(COMPILER|LINKER|PCH)", rule["name"])
            and "/share/cuda-provision/" not in rule["command"]
        )
        removal, marker, command = rule["command"].rpartition("rm -f $out && ")
        return rule["start"] + removal + marker + (run if is_step else "") + command

    text = file.read_text(encoding="utf-8")
    text = re.sub(r"(?m)^(?P<start>rule (?P<name>\w+)\n command = )(?P<command>.*)", guarded, text)
    # When the prefix has gone, setup runs again. It needs the machine file, so that is made first.
    text = re.sub(r"(?m)^(build build\.ninja: \w+)", lambda edge: f"{edge[1]} {ninja_path(guard)}", text)
    file.write_text(f"{text}build {ninja_path(guard)}: phony\n", encoding="utf-8")


def main() -> None:
    facts = json.loads((BUILD / ANSWER_FILE).read_text())
    if (BUILD / STOP_FILE).exists():
        (BUILD / STOP_FILE).unlink()
    try:
        if facts["is_reconfigure"]:
            check_options(sys.argv[1:])
        check_cuda_compiler(facts, SOURCE, BUILD)
        check_modules(facts, sys.argv[1:])
    except SystemExit:
        block_builds()
        raise
    guard_the_build(facts)


if __name__ == "__main__":
    main()
