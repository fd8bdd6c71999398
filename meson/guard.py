"""Keeps other toolkits out of the build itself. docs/guard.md describes the guard."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from checks import introspect
from common import Pin, shell_line


def ninja_text(words: list[str]) -> str:
    return shell_line(words).replace("$", "$$")


def ninja_path(path: str) -> str:
    return re.sub(r"([$ :])", r"$\1", path)


def guarded_command(pin: Pin, rule_name: str, command: str) -> str:
    guard = pin["guard"][0]
    if rule_name.startswith("CUSTOM_COMMAND"):
        script = ninja_text([".", str(Path(guard).with_name("step.sh"))])
        return f"{script} && _cuda_provision_step {ninja_text([guard])} $out && {command}"
    if rule_name == "REGENERATE_BUILD":
        # Setup needs the machine file, so a prefix that has gone is installed first.
        return f"(test -e {ninja_text([guard])} || {ninja_text(pin['install_command'])}) && {command}"
    is_guarded_by_machine_file = "/share/cuda-provision/" in command
    if is_guarded_by_machine_file or not re.search("_(COMPILER|LINKER|PCH)", rule_name):
        return command
    # A static library's rule first removes the old file. The guard wraps the command after that.
    before, removal, step = command.rpartition("rm -f $out && ")
    return f"{before}{removal}{ninja_text([guard, 'run'])} {step}"


def add_guard_to_rules(pin: Pin, build: Path) -> None:
    """Meson has no launchers, so the guard goes into the rules of build.ninja."""
    file = build / "build.ninja"
    text = re.sub(
        r"(?m)^(rule (\w+)\n command = )(.*)",
        lambda rule: rule[1] + guarded_command(pin, rule[2], rule[3]),
        file.read_text(encoding="utf-8"),
    )
    # With the guard as an input of build.ninja, setup runs again when the prefix has gone.
    guard = ninja_path(pin["guard"][0])
    text = re.sub(r"(?m)^build build\.ninja: \w+", lambda edge: f"{edge[0]} {guard}", text)
    file.write_text(f"{text}build {guard}: phony\n", encoding="utf-8")


def place_dlls(pin: Pin, build: Path) -> None:
    """Windows has no run path, so each program gets the pin's DLLs beside it."""
    targets = introspect(build, "targets")
    linked = [target for target in targets if target["type"].startswith(("executable", "shared"))]
    folders = {str(Path(target["filename"][0]).parent) for target in linked}
    subprocess.run([pin["guard"][0], "dlls", *sorted(folders)], check=True)
