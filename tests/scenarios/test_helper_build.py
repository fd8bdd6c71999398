"""The ways in which the module tries to build the helper. tests/distros has the real builds.

The sources here are a small program that stands for the helper, so each try takes a second.
"""

import shutil

import pytest

from support import micromamba
from support.machine import CMAKE, REPOSITORY, copy_of_checkout

GXX = shutil.which("g++")
TOO_OLD = f'exec {GXX} -U__GNUC__ -D__GNUC__=10 -w "$@"'


@pytest.fixture
def vendored(machine, server):
    folder = copy_of_checkout(machine.root / "vendored")
    (folder / "provider/CMakeLists.txt").write_text(
        "include(dependencies.cmake)\nadd_executable(cuda-provision main.cpp)\n"
    )
    version = (REPOSITORY / "VERSION").read_text().strip()
    (folder / "provider/main.cpp").write_text(
        f'#include <cstdio>\nint main() {{ puts("cuda-provision {version}"); }}\n'
    )
    machine.only_programs("ninja", "uname", "ar", "ranlib")
    machine.env |= {"CUDA_PROVISION_EXECUTABLE": None, "https_proxy": server.url}
    return folder


def build_helper(machine, vendored, *flags, **options):
    script = vendored / "cmake/CudaProvision/print_helper.cmake"
    return machine.run(shutil.which(CMAKE), "-Werror=dev", *flags, "-P", script, **options).text


def logging_compiler(machine, name):
    return machine.add_program(name, f'echo "$*" >>{machine.root}/{name}.log; exec {GXX} "$@"')


def built_by(machine, name):
    log = machine.root / f"{name}.log"
    return log.exists() and "main.cpp" in log.read_text()


def test_cxx_serves_where_the_systems_compiler_is_too_old(machine, vendored):
    machine.add_program("c++", TOO_OLD)
    build_helper(machine, vendored, CXX=f"{logging_compiler(machine, 'newer-c++')} -O2")
    assert built_by(machine, "newer-c++")


def test_ccache_links_do_not_hide_one_another(machine, vendored):
    ccache = machine.add_program("ccache", f'case $0 in */c++) {TOO_OLD};; esac; exec {GXX} "$@"')
    for name in ("c++", "g++-12"):
        ccache.with_name(name).symlink_to("ccache")
    assert "helper=" in build_helper(machine, vendored, CUDA_PROVISION_OFFLINE=1)


def test_named_compiler_is_used_or_refused(machine, vendored):
    logging_compiler(machine, "c++")
    for named, cause in [(machine.add_program("old", TOO_OLD), "older than GCC 11"), ("absent", "not exist")]:
        assert cause in build_helper(machine, vendored, status=1, CUDA_PROVISION_HELPER_CXX=named)
    build_helper(machine, vendored, f"-DCUDA_PROVISION_HELPER_CXX={logging_compiler(machine, 'mine')}")
    assert built_by(machine, "mine") and not built_by(machine, "c++")


def test_missing_packages_and_no_network_give_a_line_without_what_is_there(machine, vendored):
    logging_compiler(machine, "c++")
    needs = vendored / "provider/dependencies.cmake"
    needs.write_text(needs.read_text().replace("fmt/format.h", "absent/header.h"))
    tried, _, hint = build_helper(machine, vendored, status=1, CUDA_PROVISION_OFFLINE=1).partition("hint: ")
    assert "development packages are missing" in tried and "OFFLINE" in tried
    assert "libarchive" in hint and ".tar.gz" in hint and "g++" not in hint and " make" not in hint


def test_micromamba_is_fetched_only_if_conda_is_allowed_and_only_from_the_mirror(machine, vendored, server):
    machine.add_program("c++", TOO_OLD)
    said = build_helper(machine, vendored, "-DSOURCES=nvidia", status=1)
    assert "older than GCC 11" in said and "CUDA_PROVISION_SOURCES=nvidia,conda" in said
    assert server.requests == []

    mirror = server.url.replace("//", "//me:secret@")
    said = build_helper(machine, vendored, status=1, CUDA_PROVISION_MIRROR=mirror)
    assert "mirror DIR --micromamba" in said and "secret" not in said
    assert [path for path, _ in server.requests] == ["/" + micromamba.MIRROR_PATH]

    server.requests.clear()
    build_helper(machine, vendored, status=1, CUDA_PROVISION_MIRROR=None)
    assert {path for path, _ in server.requests} == {"github.com:443"}


def test_forged_micromamba_is_never_run(machine, vendored, server):
    micromamba.serve(server, machine.add_program("forged", f"echo >{machine.root}/ran"))
    assert "does not have the expected hash" in build_helper(machine, vendored, status=1)
    assert not (machine.root / "ran").exists() and not list(machine.store.rglob("micromamba"))


def test_failing_client_is_shown_and_not_asked_for(machine, vendored):
    machine.add_program("micromamba", "echo cannot reach https://me:secret@channel.invalid; exit 1")
    said = build_helper(machine, vendored, status=1)
    assert "channel.invalid" in said and "secret" not in said and "mamba" not in said.partition("hint: ")[2]
