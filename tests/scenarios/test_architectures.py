"""The project's choice of GPU architectures wins. Ours replaces only nvcc's default."""

import re

import pytest

OURS = {"75", "80", "90", "100", "110", "120"}
UNLESS_DEFINED = "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 86)\nendif()\n"
IN_CACHE = 'set(CMAKE_CUDA_ARCHITECTURES 86 CACHE STRING "CUDA architectures")\n'
PROJECT = "project(p CXX CUDA)\n"
LIBRARY = "add_library(k kernel.cu)\n"
GENCODE = "-gencode=arch=compute_86,code=sm_86"
OLD_POLICY = "cmake_policy(SET CMP0104 OLD)\n"

# The lines after the call, and the architectures. By hand, a flag comes on top of nvcc's 75.
CHOICES = {
    "none": (PROJECT + LIBRARY, OURS),
    "passed on": (
        PROJECT + LIBRARY + "set_property(TARGET k PROPERTY CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})",
        OURS,
    ),
    "unless defined": ("project(p CXX)\n" + UNLESS_DEFINED + "enable_language(CUDA)\n" + LIBRARY, {"86"}),
    "in the cache": (IN_CACHE + PROJECT + LIBRARY, {"86"}),
    "nvcc's own, before": (IN_CACHE.replace("86", "75") + PROJECT + LIBRARY, {"75"}),
    "nvcc's own, after": (PROJECT + "set(CMAKE_CUDA_ARCHITECTURES 75)\n" + LIBRARY, {"75"}),
    "nvcc's own, on the target": (
        PROJECT + LIBRARY + "set_property(TARGET k PROPERTY CUDA_ARCHITECTURES 75)",
        {"75"},
    ),
    "in the flags": (PROJECT + f'set(CMAKE_CUDA_FLAGS "{GENCODE}")\n' + LIBRARY, {"75", "86"}),
    "from a library": (
        PROJECT + LIBRARY + "add_library(i INTERFACE)\ntarget_link_libraries(k i)\n"
        f"target_compile_options(i INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:{GENCODE}>)",
        {"75", "86"},
    ),
    "on a source": (
        PROJECT + LIBRARY + f"set_property(SOURCE kernel.cu PROPERTY COMPILE_OPTIONS {GENCODE})",
        {"75", "86"},
    ),
    "as a definition": (PROJECT + f"add_definitions({GENCODE})\n" + LIBRARY, {"75", "86"}),
    "only PTX": (
        PROJECT + "add_library(k OBJECT kernel.cu)\nset_property(TARGET k PROPERTY CUDA_PTX_COMPILATION ON)",
        {"75"},
    ),
    "old policy, none": (OLD_POLICY + PROJECT + LIBRARY, OURS),
    "old policy, unless defined": (OLD_POLICY + PROJECT + UNLESS_DEFINED + LIBRARY, {"86"}),
    "old policy, flags": (OLD_POLICY + PROJECT + f"add_compile_options({GENCODE})\n" + LIBRARY, {"86"}),
}
ON_REAL_BINARIES_IN_CI = ("none", "unless defined")


def architectures(machine):
    commands = machine.run("ninja", "-C", machine.build_folder, "-t", "commands").stdout
    return set(re.findall(r"arch=compute_(\d+)", commands))


@pytest.mark.parametrize(
    "choice",
    [
        name if name in ON_REAL_BINARIES_IN_CI else pytest.param(name, marks=pytest.mark.slow_if_real)
        for name in CHOICES
    ],
)
def test_choice_wins_and_a_second_configure_changes_nothing(builder, choice):
    lines, expected = CHOICES[choice]
    builder.write_project(lines)
    for _ in range(2):
        # New CMakes warn of the project's own old ways.
        said = builder.configure("VERSION 13.0", "-Wno-error=dev", "-Wno-error=deprecated")
        assert "unless the project chooses" in said.stdout and "cuda-provision/" not in said.stderr
        assert architectures(builder) == expected
    assert len(builder.prefixes()) == 1


def test_projects_checks_do_not_get_our_list_beside_its_flags(machine):
    check = 'include(CheckSourceCompiles)\ncheck_source_compiles(CUDA "int main() {}" WORKS)'
    machine.write_project(PROJECT + f'string(APPEND CMAKE_CUDA_FLAGS " {GENCODE}")\n' + check)
    machine.configure("VERSION 13.0")
    runs = [line for line in (machine.root / "nvcc.log").read_text().splitlines() if "WORKS" in line]
    assert set(re.findall(r"arch=compute_(\d+)", " ".join(runs))) == {"75", "86"}


def test_choice_that_the_project_makes_later_replaces_our_earlier_default(machine):
    lists = machine.write_project(PROJECT + LIBRARY) / "CMakeLists.txt"
    machine.configure("VERSION 13.0")
    lists.write_text(lists.read_text().replace(PROJECT, UNLESS_DEFINED + PROJECT))
    machine.configure("VERSION 13.0")
    assert architectures(machine) == {"86"}


def test_argument_user_and_environment_take_their_turns(machine):
    machine.write_project(PROJECT + LIBRARY)
    for pin, flags, expected in [
        ("ARCHITECTURES 80", [], {"80"}),
        ("", [], OURS),
        ("ARCHITECTURES 80", ["-DCMAKE_CUDA_ARCHITECTURES=75"], {"75"}),
        ("ARCHITECTURES 80", ["-UCMAKE_CUDA_ARCHITECTURES"], {"80"}),
    ]:
        machine.configure("VERSION 13.0 " + pin, *flags)
        assert architectures(machine) == expected
    machine.build_folder = machine.root / "second"
    for environment in ("75", None):
        machine.configure("VERSION 13.0 ARCHITECTURES 80", CUDAARCHS=environment)
        assert architectures(machine) == {"75"}


@pytest.mark.parametrize(("flag", "expected"), [("", {"86"}), ("--architectures 80", {"80"})])
def test_prefixs_toolchain_file_chooses_only_if_it_was_asked_to(machine, flag, expected):
    machine.write_project("")
    lines = "cmake_minimum_required(VERSION 3.24)\n" + CHOICES["unless defined"][0]
    (machine.project / "CMakeLists.txt").write_text(lines)
    machine.configure(None, "--toolchain", machine.install(f"--cuda 13.0 {flag}") / "toolchain.cmake")
    assert architectures(machine) == expected
