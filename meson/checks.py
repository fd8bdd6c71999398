"""Checks that a build folder uses the pinned toolkit. A subproject cannot see these things itself."""

from __future__ import annotations

import ast
import configparser
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from common import PROBE_VARIABLE, Pin, SetupError, setup_log, shell_line

CHECKED_CALL_FILE = "meson-private/cuda-provision.checked-call"


def introspect(build: Path, topic: str) -> Any:
    return json.loads((build / f"meson-info/intro-{topic}.json").read_text(encoding="utf-8"))


def check_cuda_compiler(pin: Pin, source: Path, build: Path) -> None:
    used = re.search(r"Cuda compiler for the host machine: (.*?) \(nvcc (\S+)", setup_log(build))
    if not used:
        return
    # The log has the command with no quotes. It names the pin, or else a program on PATH.
    program = Path(shutil.which(used[1].split()[-1]) or used[1]).resolve()
    is_pinned = pin["folder"][0] + "/" in used[1] or program == Path(pin["nvcc"][0]).resolve()
    is_external = pin["root"] != pin["folder"]
    same_series = used[2].split(".")[:2] == pin["cuda_version"][0].split(".")[:2]
    if is_pinned or (is_external and same_series):
        return
    own, stable = Path(pin["machine_file"][0]), Path(pin["stable_machine_file"][0])
    machine_file = stable if stable.is_file() and stable.read_bytes() == own.read_bytes() else own
    flag = "--cross-file" if own.name == "cross.ini" else "--native-file"
    wipe = ["--wipe"] if (build / "meson-private/coredata.dat").exists() else []
    raise SetupError(
        "the project's CUDA compiler is not the pinned one",
        f"Meson uses {program}, and the pin is CUDA {pin['cuda_version'][0]}",
        "run " + shell_line(["meson", "setup", *wipe, str(build), str(source), flag, str(machine_file)]),
    )


def component_for_module(pin: Pin, module: str) -> str:
    """Returns the component to add. Raises if adding one would not help."""
    owner = pin.get(f"owner.{module}", [""])[0] + ("_static" if "_static" in module else "")
    if Path(pin["libraries"][0], f"lib{module}.a").exists():
        advice = f"use find_library('{module}', dirs: pin.get_variable('root') / 'lib64') of your compiler"
    elif owner in ("", "_static", *pin["components"]):
        advice = "take it out, as no component brings it here; the pin has " + ", ".join(pin["modules"])
    else:
        return owner
    raise SetupError(
        f"dependency('cuda') names the module {module}",
        "the pinned toolkit does not have it, or Meson cannot link it from there",
        advice,
    )


def check_dependencies(pin: Pin, build: Path) -> None:
    log = setup_log(build)
    names = "|".join(["cuda", *pin["known_products"]])
    foreign = re.search(rf"(?im)^Run-time dependency (?:{names})\b.*found: YES.*", log)
    if foreign:
        raise SetupError(
            "a dependency came from another toolkit",
            foreign[0],
            "call subproject('cuda-provision') before any dependency('cuda')",
        )
    lists = re.findall(r"(?im)^Dependency cuda \(modules: ([^)]*)\).*found: YES", log)
    absent = sorted({module for listed in lists for module in listed.split(", ")} - set(pin["modules"]))
    if not absent:
        return
    missing = sorted({*(component_for_module(pin, module) for module in absent), *pin["unpinned"]})
    raise SetupError(
        "the pinned toolkit does not have " + ", ".join(missing),
        "dependency('cuda') names the module " + ", and the module ".join(absent),
        f"add {' '.join(missing)} to the subproject's option components, as in "
        f"'components={','.join(pin['named_components'] + missing)}'",
    )


def literal_subproject_call(build: Path) -> str:
    """The text of the only subproject('cuda-provision') call if its arguments are literals, or else empty."""
    files = [Path(name) for name in introspect(build, "buildsystem_files")]
    ours = Path(__file__).resolve().parent
    our_files = {ours.parent / "meson.build", *ours.rglob("meson.build")}
    files = [file for file in files if file.name == "meson.build" and file.resolve() not in our_files]
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    literal = r"subproject\(\s*'cuda-provision'(?:[\s,:\[\]{}]|default_options|'[^'@]*')*\)"
    call = re.search(literal, text)
    return call[0] if call and text.count("'cuda-provision") == 1 else ""


def options_of_a_fresh_setup(meson: list[str], source: Path, build: Path) -> list[str] | None:
    """Runs a setup in an empty folder, as far as provision.py. None if it does not get there."""
    command_line = configparser.ConfigParser(interpolation=None, delimiters=["="])
    command_line.optionxform = str  # type: ignore[assignment,method-assign]
    command_line.read(build / "meson-private/cmd_line.txt", encoding="utf-8")
    flags = [f"-D{name}={value}" for name, value in command_line["options"].items()]
    for name, files in command_line["properties"].items():
        flags += [f"--{name.replace('_', '-')}={file}" for file in ast.literal_eval(files)]
    with tempfile.TemporaryDirectory(dir=build / "meson-private") as folder:
        answer = Path(folder, "options")
        subprocess.run(
            [*meson, "setup", str(Path(folder, "build")), str(source), *flags],
            env={**os.environ, PROBE_VARIABLE: str(answer)},
            capture_output=True,
            check=False,
        )
        return json.loads(answer.read_text()) if answer.exists() else None


def check_options(pin: Pin, meson: list[str], source: Path, build: Path) -> None:
    """Meson applies default_options only to a new folder, and would go on with the old toolkit."""
    record = build / CHECKED_CALL_FILE
    call = literal_subproject_call(build)
    is_as_checked = call and record.exists() and record.read_text(encoding="utf-8") == call
    if pin["is_reconfigure"] and not is_as_checked:
        fresh = options_of_a_fresh_setup(meson, source, build) or []
        changed = [option for option in fresh if option not in pin["options"]]
        if changed:
            raise SetupError(
                "the project now asks for another toolkit than this build folder has",
                f"it asks for {', '.join(changed)}, and Meson applies default_options only to a new folder",
                "run " + shell_line(["meson", "setup", "--wipe", str(build), str(source)]),
            )
    record.write_text(call, encoding="utf-8")
