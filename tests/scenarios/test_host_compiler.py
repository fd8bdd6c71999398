"""Choosing among the machine's compilers. test_supplied_compiler.py covers supplying one."""

import shutil
import time
from pathlib import Path

import pytest

from support import toolkits

GXX = shutil.which("g++")
TOO_NEW = f'exec {GXX} -DSTANDIN_TOO_NEW "$@"'
FITTING = f'exec {GXX} "$@"'


def test_projects_compiler_is_used_if_it_fits_else_an_installed_one(machine):
    machine.only_programs()
    older = machine.add_program("g++-9", FITTING)
    own = machine.add_program("own-c++", FITTING)
    assert machine.json("install --cuda 12.9", CXX=own)["host_compiler"] == str(own)
    machine.add_program("own-c++", TOO_NEW)
    assert machine.json("install", CXX=own)["host_compiler"] == str(older)
    assert len(machine.prefixes()) == 2
    assert "allow-unsupported" not in (machine.root / "nvcc.log").read_text()


def test_refusal_does_not_wait_for_the_large_download(machine, server):
    server.fault = lambda handler: "cudnn-" in handler.path and time.sleep(30)
    started = time.monotonic()
    machine.only_programs()
    machine.add_program("g++", TOO_NEW)
    error = machine.refused("install --cuda 11.8 --cudnn 8.9")
    assert "unsupported GNU version" in error and "--micromamba" in error
    assert time.monotonic() - started < 15


def test_named_compiler_is_never_replaced(machine):
    named = machine.add_program("new-c++", TOO_NEW)
    assert "does not accept" in machine.refused("install --cuda 12.9 --host-compiler", named)
    assert "no such program" in machine.refused("install --cuda 12.9 --host-compiler /absent/g++")
    assert "is not a GCC" in machine.refused("install --cuda 12.9 --host-compiler /bin/true")
    machine.install("--cuda 12.9 --host-compiler", named, NVCC_APPEND_FLAGS="-allow-unsupported-compiler")


def test_ccache_shim_stands_for_the_compiler_behind_it(machine):
    shim = machine.add_program("ccache", "exit 1").with_name("c++")
    shim.symlink_to("ccache")
    assert "ccache" not in machine.json("install --cuda 12.9", CXX=shim)["host_compiler"]


def test_glibc_clash_with_no_older_headers_names_glibc_and_a_release_that_works(machine):
    machine.only_programs()
    clash = "mathcalls.h(79): error: exception specification is incompatible with that of cospi"
    machine.add_program("g++", f'case "$*" in *-dM*) {FITTING};; esac; echo "{clash}" >&2; exit 1')
    error = machine.refused("install --cuda 12.9")
    assert "clash with those of this machine's glibc" in error and "VERSION 13.0 or newer" in error


def test_compiler_whose_standard_library_does_not_compile_is_passed_over(machine):
    machine.only_programs()
    (machine.root / "tuple").write_text("#error this library is broken")
    broken = machine.add_program("own-c++", f'exec {GXX} -I{machine.root} "$@"')
    fitting = machine.add_program("g++-9", FITTING)
    assert machine.json("install --cuda 12.9", CXX=broken)["host_compiler"] == str(fitting)
    assert "this library is broken" in machine.refused("install --cuda 12.9 --host-compiler", broken)


@pytest.mark.skipif(Path("/usr/aarch64-linux-gnu").exists(), reason="this machine has an Arm C library")
def test_cross_build_without_the_targets_c_library_says_so_before_any_download(machine, mirror, server):
    for name, tree in toolkits.components("12.9.1").items():
        mirror.add("12.9.1", name, tree, platform="linux-sbsa")
    error = machine.refused("install --cuda 12.9 --components cublas --platform linux-sbsa")
    assert "lacks the target's C library or binutils" in error and "aarch64-linux-gnu`" in error
    assert server.archive_requests() == []
