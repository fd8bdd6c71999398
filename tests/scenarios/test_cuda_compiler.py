"""A CUDA compiler that the user names and that cannot serve. tests/real has Clang at work."""

import pytest

from support import toolkits
from support.machine import REPOSITORY

OLD_CLANG = 'printf "#define __clang__ 1\\n#define __clang_major__ 14\\n#define __clang_minor__ 0\\n"'


def test_clang_that_is_too_old_is_refused_before_any_download(machine, server):
    machine.write_project("project(p CXX CUDA)")
    clang = machine.add_program("clang++", OLD_CLANG)
    for flags, variables in ((["-DCMAKE_CUDA_COMPILER=clang++"], {}), ([], {"CUDACXX": clang})):
        error = machine.configure("VERSION 12.9", *flags, status=1, **variables).stderr
        assert "Clang 14.0 is too old for CUDA 12.9" in error and "use VERSION 11.8" in error
    assert not any(".tar.xz" in str(request) for request in server.requests)
    machine.configure("VERSION 12.9")


@pytest.mark.parametrize("name", ["g++", "no-such-compiler", "another nvcc"])
def test_other_compiler_is_an_error(machine, name):
    if name == "another nvcc":
        name = toolkits.install_by_hand(machine.root / "other", "11.8.0") / "bin/nvcc"
    machine.write_project("project(p CXX CUDA)")
    error = machine.configure("VERSION 12.9", f"-DCMAKE_CUDA_COMPILER={name}", status=1).stderr
    assert f"cannot use the CUDA compiler {name}" in error and "leave out CMAKE_CUDA_COMPILER" in error

    toolchain = machine.install() / "toolchain.cmake"
    (machine.project / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.24)\nproject(p CUDA)")
    error = machine.configure(
        None, f"--toolchain={toolchain}", f"-DCMAKE_CUDA_COMPILER={name}", status=1
    ).stderr
    assert f"cannot use the CUDA compiler {name}" in error


def test_pin_takes_the_place_of_an_unedited_projects_own_nvcc_and_says_so(machine):
    (machine.project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.24)\n"
        "set(CMAKE_CUDA_COMPILER /usr/local/cuda/bin/nvcc)\nproject(p CUDA)"
    )
    flags = [f"--toolchain={REPOSITORY}/toolchains/cuda.cmake", "-DCUDA_PROVISION_CUDA=12.9"]
    assert (
        "takes the place of the project's /usr/local/cuda/bin/nvcc" in machine.configure(None, *flags).stdout
    )
    assert "/.cuda/12.9" in machine.cached("CMAKE_CUDA_COMPILER")
