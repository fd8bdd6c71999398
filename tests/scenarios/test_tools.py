"""Tools that are one tree, from stand-in archives in each layout that NVIDIA has had."""

import shutil

import pytest

from support import toolkits
from support.toolkits import Link, Program

# As the real ones do, it finds its files from where it really is.
TOOL = Program(b'#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/data/name.py"\n')
WRAPPER = Program(b"#!/bin/sh\necho a copy in /opt\n")
ARM_PROGRAM = Program(b"\x7fELF\x02\x01\x01" + bytes(9) + b"\x03\x00\xb7\x00" + bytes(44))


def tool_in(folder, name):
    return {
        f"{folder}{name}": TOOL,
        f"{folder}docs/python/name.py": name.encode(),
        f"{folder}data": Link("docs/python"),
        f"{folder}host/lib/libstdc++.so.6": b"its own",
        f"{folder}outside": Link("../../../../../../etc"),
    }


@pytest.mark.parametrize(
    ("component", "command", "tree"),
    [
        ("nsight_compute", "ncu", tool_in("", "ncu") | {"target/linux-x64/ncu": WRAPPER}),
        ("nsight_compute", "ncu", tool_in("nsight-compute/2022.3.0/", "ncu") | {"bin/ncu": WRAPPER}),
        (
            "nsight_systems",
            "nsys",
            tool_in("target-linux-x64/", "nsys") | {"target-linux-sbsa/nsys": ARM_PROGRAM},
        ),
        (
            "nsight_systems",
            "nsys",
            tool_in("nsight-systems/2022.4.2/target-linux-x64/", "nsys") | {"bin/nsys": WRAPPER},
        ),
    ],
)
def test_nsight_stays_whole_and_its_command_is_on_the_path(machine, mirror, component, command, tree):
    mirror.add("12.9.1", component, tree)
    prefix = machine.install(f"--cuda 12.9 --components {component}")
    assert machine.helper(f"exec -- {command}").stdout == command
    placed = {name for name in tree if (prefix / component / name).exists()}
    assert placed == {name for name in tree if not name.endswith("outside")}
    assert (
        not (prefix / "lib64/libstdc++.so.6").exists()
        and (prefix / "licenses" / component / "LICENSE").exists()
    )

    machine.helper("verify")
    shutil.rmtree(next(machine.store.glob("v1/trees/*-whole")) / "files")
    shutil.rmtree(prefix / component)
    machine.helper("verify --repair")
    assert machine.helper(f"exec -- {command}").stdout == command


def test_windows_gets_a_script_for_the_command(machine, mirror):
    whole = toolkits.whole("12.9.1")
    tree = {
        name + ".exe" if "bin/" in name else name: data for name, data in whole.items() if "lib/" not in name
    }
    for name in ("cuda_nvcc", "cuda_cudart", "cuda_cccl"):
        mirror.add("12.9.1", name, tree | {"bin/cudart64_12.dll": b""}, platform="windows-x86_64")
    mirror.add("12.9.1", "nsight_compute", {"nsight-compute/2025.2/ncu.bat": b""}, platform="windows-x86_64")
    prefix = machine.install("--cuda 12.9 --components ncu --platform windows-x86_64")
    assert (
        r'"%~dp0..\nsight_compute\nsight-compute\2025.2\ncu.bat" %*' in (prefix / "bin/ncu.cmd").read_text()
    )


def test_cuda_gdb_has_its_python_modules(machine, mirror):
    script = Program(
        b'#!/bin/sh\ncat "$(dirname "$0")/../share/gdb/python/gdb/__init__.py"; command -v cuobjdump\n'
    )
    mirror.add("12.9.1", "cuda_gdb", {"bin/cuda-gdb": script, "share/gdb/python/gdb/__init__.py": b"gdb "})
    prefix = machine.install("--cuda 12.9 --components cuda-gdb")
    assert machine.helper("exec -- cuda-gdb").stdout == f"gdb {prefix}/bin/cuobjdump\n"


def test_no_component_installs_nothing(machine, mirror):
    mirror.add("12.9.1", "cuda_documentation", {"doc/html/index.html": b"manual"})
    mirror.add("12.9.1", "libnew", toolkits.plain("new", "new.h", "12.9.1"))
    prefix = machine.install("--cuda 12.9 --components cuda_documentation,libnew")
    assert (prefix / "extras/cuda_documentation/doc/html/index.html").read_text() == "manual"
    assert (prefix / "include/new.h").exists() and (prefix / "lib64/libnew.so").exists()


def test_all_leaves_nsight_to_those_who_name_it(machine, mirror):
    mirror.add("12.9.1", "nsight_compute", tool_in("", "ncu"))
    assert (
        "nsight" not in machine.helper("lock --cuda 12.9 --components all").stderr + machine.lock.read_text()
    )
    error = machine.refused("lock --cuda 12.9 --components nsight", status=None)
    assert "did you mean nsight_compute or nsight_systems?" in error


def test_store_entry_that_an_earlier_release_broke_up_is_filled_again(machine, mirror):
    mirror.add("12.9.1", "nsight_compute", tool_in("", "ncu"))
    prefix = machine.install("--cuda 12.9 --components nsight_compute")
    whole = next(machine.store.glob("v1/trees/*-whole"))
    main = whole.with_name(whole.name.removesuffix("-whole"))
    whole.rename(main)
    lines = (main / "inventory").read_text().splitlines(keepends=True)
    (main / "inventory").write_text("".join(line for line in lines if "\t" not in line or "LICENSE" in line))
    shutil.rmtree(prefix / "nsight_compute")
    lines = (prefix / ".inventory").read_text().splitlines(keepends=True)
    (prefix / ".inventory").write_text("".join(line for line in lines if "nsight_compute/" not in line))
    (prefix / "bin/ncu").unlink()

    assert "refreshing it failed" in machine.helper("install --offline").stderr
    assert machine.helper("exec -- ncu").stdout == "ncu"


def test_tree_that_is_kept_whole_leaves_the_archive_usable_in_other_ways(machine, mirror):
    file = mirror.add("12.9.1", "cuda_gdb", {"bin/cuda-gdb": Program(b"#!/bin/sh\n")})
    machine.install("--cuda 12.9 --components gdb")
    prefix = machine.install("--cuda 12.9 --components gdb --archive", file, cwd=machine.another_project())
    assert (prefix / "bin/cuda-gdb").exists()
