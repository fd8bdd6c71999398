"""Products' targets and finders, and libraries that others import."""

import shutil

import pytest

from support import by_hand, toolkits
from support.machine import REPOSITORY

PIN = "VERSION 11.8 CUDNN 8.9 ARCHITECTURES 80"
PROGRAM = """
    find_package(CUDAToolkit REQUIRED)
    add_executable(app host.cpp)
    target_compile_definitions(app PRIVATE WITH_CUDNN)
    target_link_libraries(app PRIVATE CUDA::cudart CUDNN::cudnn)
"""
OWN_FINDER = """
    find_library(THEIRS cudnn REQUIRED)
    add_library(CUDNN::cudnn UNKNOWN IMPORTED)
    set_target_properties(CUDNN::cudnn PROPERTIES IMPORTED_LOCATION ${THEIRS})
"""
LOOK = """
    get_target_property(library CUDNN::cudnn INTERFACE_LINK_LIBRARIES)
    message(STATUS "seen: ${library}")
"""


@pytest.mark.parametrize(
    "line",
    [OWN_FINDER, "include(theirs.cmake)", "find_package(CUDNN REQUIRED)"],
    ids=["inline", "included", "finder"],
)
def test_project_may_make_our_target_itself(builder, line):
    builder.write_project(
        f"project(p CXX)\nlist(APPEND CMAKE_MODULE_PATH ${{CMAKE_SOURCE_DIR}})\n{line}{PROGRAM}"
    )
    for name in ("theirs.cmake", "FindCUDNN.cmake"):
        (builder.project / name).write_text(OWN_FINDER)
    builder.configure(PIN)
    assert builder.cached("THEIRS").startswith(builder.cached("CUDA_PROVISION_ROOT"))
    builder.build()
    builder.check_program("app", "11.8", loads=["cudart", "cudnn"])


@pytest.mark.parametrize(
    "line",
    [LOOK, "include(look.cmake)", "project(p CXX)\nadd_subdirectory(below)"],
    ids=["inline", "included", "below"],
)
def test_target_is_there_for_a_project_that_looks_at_it(machine, line):
    machine.write_project(line + "\nproject(p CXX)")
    toolkits.write_tree(machine.project, dict.fromkeys(["look.cmake", "below/CMakeLists.txt"], LOOK.encode()))
    assert f"seen: {machine.project}/.cuda/" in machine.configure(PIN).stdout


@pytest.mark.parametrize(
    "lines",
    [
        "include(cudnn_options.cmake)\nif(NOT TARGET CUDNN::cudnn)\nmessage(FATAL_ERROR absent)\nendif()",
        "target_compile_definitions(CUDNN::cudnn INTERFACE X)",
        "set(wanted CUDNN::cudnn)\nadd_subdirectory(asks)",
        "add_library(wrap INTERFACE IMPORTED)\ntarget_link_libraries(wrap INTERFACE CUDNN::cudnn)\n"
        "set(CMAKE_REQUIRED_LIBRARIES wrap)\ninclude(CheckCXXSourceCompiles)\n"
        'check_cxx_source_compiles("int main() {}" X)',
    ],
    ids=["test", "definitions", "variable", "check"],
)
def test_target_is_there_for_any_use_but_a_link(machine, lines):
    machine.write_project("project(p CXX)\n" + lines)
    asks = b"get_target_property(type ${wanted} TYPE)"
    toolkits.write_tree(machine.project, {"cudnn_options.cmake": b"", "asks/CMakeLists.txt": asks})
    assert "Generating done" in machine.configure(PIN).stdout


def test_target_that_a_folder_below_makes_is_left_to_it_though_the_top_looks_at_it(machine):
    machine.write_project("project(p CXX)\nadd_subdirectory(third)\nif(TARGET CUDNN::cudnn)\nendif()")
    toolkits.write_tree(machine.project, {"third/CMakeLists.txt": OWN_FINDER.encode()})
    machine.configure(PIN)
    assert machine.cached("THEIRS").endswith("libcudnn.so")


def test_find_package_with_no_finder_gets_the_pins_product_and_judges_its_version(machine):
    machine.write_project("project(p CXX)\nfind_package(CUDNN ${WANTED} REQUIRED)" + PROGRAM)
    assert 'found suitable version "8.9.7"' in machine.configure(PIN, "-DWANTED=8").stdout
    assert "unsuitable version" in machine.configure(PIN, "-DWANTED=9", status=1).stderr


def test_exported_library_serves_a_consumer_with_and_without_a_pin(builder):
    """examples/library, whose header includes the toolkit's."""
    examples = builder.root / "examples"
    shutil.copytree(
        REPOSITORY / "examples/library", examples, ignore=shutil.ignore_patterns(".cuda", "*.lock")
    )
    module, installed = f"-DCMAKE_MODULE_PATH={REPOSITORY}/cmake", builder.root / "installed"
    builder.project = examples / "producer"
    builder.configure(None, module)
    builder.build()
    builder.run(builder.cmake, "--install", builder.build_folder, "--prefix", installed)
    assert [file for file in installed.rglob("*.cmake") if str(builder.root) in file.read_text()] == []
    toolkit = by_hand.toolkit_like(builder.prefixes()[0], builder.root / "by-hand")
    shutil.rmtree(builder.project)

    builder.project = examples / "consumer"
    for name, flags in {
        "pinned": [module, "-DPINNED=ON"],
        "unpinned": [f"-DCUDAToolkit_ROOT={toolkit}", f"-DCUDNN_ROOT={toolkit}"],
    }.items():
        builder.build_folder = builder.root / name
        builder.configure(None, f"-DCMAKE_PREFIX_PATH={installed}", *flags)
        builder.build()
        root = builder.cached("CUDA_PROVISION_ROOT") or str(toolkit)
        assert builder.cached("CUDNN_LIBRARY").startswith(root)
        program = builder.build_folder / "consumer"
        assert "cuDNN 8907" in builder.run(program, LD_LIBRARY_PATH=None).stdout
        assert f"libcudnn.so.8 => {root}/" in builder.run("ldd", program, LD_LIBRARY_PATH=None).stdout

    builder.build_folder = builder.root / "newer"
    newer = toolkits.install_by_hand(builder.root / "cudnn-9", "11.8.0", "9.1.0")
    flags = [f"-DCMAKE_PREFIX_PATH={installed}", f"-DCUDAToolkit_ROOT={toolkit}", f"-DCUDNN_ROOT={newer}"]
    assert 'unsuitable version "9.1.0"' in " ".join(builder.configure(None, *flags, status=1).stderr.split())


@pytest.mark.parametrize("wrapping", ["{}", "$<INSTALL_INTERFACE:{}>", "$<$<COMPILE_LANGUAGE:CXX>:{}>"])
def test_toolkits_folders_in_an_exported_target_become_the_consumers(machine, wrapping):
    machine.write_project(
        """
        project(p CXX)
        find_package(CUDAToolkit REQUIRED)
        add_library(headers INTERFACE)
        target_include_directories(headers SYSTEM INTERFACE ${FOLDERS})
        target_link_directories(headers INTERFACE ${CUDAToolkit_LIBRARY_DIR})
        install(TARGETS headers EXPORT p)
        install(EXPORT p DESTINATION .)
    """.replace("${FOLDERS}", wrapping.format("${CUDAToolkit_INCLUDE_DIRS}"))
    )
    machine.configure("VERSION 12.9")
    machine.run(machine.cmake, "--install", machine.build_folder, "--prefix", machine.root / "installed")
    assert ".cuda" not in (machine.root / "installed/p.cmake").read_text()
    toolkit = toolkits.install_by_hand(machine.root / "theirs", "11.8.0")
    machine.copy_project("cxx_only")
    (machine.project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.24)\nproject(c CXX)\nfind_package(CUDAToolkit REQUIRED)\n"
        "include(../installed/p.cmake)\nadd_executable(app host.cpp)\n"
        "target_link_libraries(app headers cudart)\n"
    )
    machine.build_folder = machine.root / "consumer"
    machine.configure(None, f"-DCUDAToolkit_ROOT={toolkit}")
    machine.build()
    machine.check_program("app", "11.8", toolkit)


@pytest.mark.parametrize("where", ["project", "toolchain"])
def test_toolkit_is_found_when_only_other_roots_are_searched(builder, where):
    roots = "set(CMAKE_FIND_ROOT_PATH ${CMAKE_SOURCE_DIR}/root)\n" + "".join(
        f"set(CMAKE_FIND_ROOT_PATH_MODE_{kind} ONLY)\n" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")
    )
    checks = "find_library(PLAIN cudnn REQUIRED)\nfind_library(ZLIB z)"
    builder.write_project("project(p CXX)\n" + (roots if where == "project" else "") + checks + PROGRAM)
    (builder.project / "roots.cmake").write_text(roots)
    builder.configure(
        PIN, *(["--toolchain", builder.project / "roots.cmake"] if where == "toolchain" else [])
    )
    assert builder.cached("ZLIB") == "ZLIB-NOTFOUND"
    builder.build()
    builder.check_program("app", "11.8", loads=["cudart", "cudnn"])


@pytest.mark.parametrize(
    "flag",
    ["CUB_DIR={}/lib/cmake/cub", "CUB_DIR:PATH={}/lib/cmake/cub", "CUB_ROOT={}", "CMAKE_PREFIX_PATH={}"],
)
def test_users_own_cccl_is_honoured_and_outlives_a_switch(builder, flag):
    builder.write_project("project(p CXX)\nfind_package(CUB REQUIRED CONFIG)")
    own = toolkits.write_tree(builder.root / "own", {"lib/cmake/cub/cub-config.cmake": b""})
    quiet = "-DCMAKE_POLICY_DEFAULT_CMP0144=NEW"
    for pin, flags in [("VERSION 12.9", ["-D" + flag.format(own), quiet]), ("VERSION 13.0", [])]:
        builder.configure(pin, *flags)
        assert builder.cached("CUB_DIR") == f"{own}/lib/cmake/cub"


@pytest.mark.parametrize("where", ["environment", "project"])
def test_users_own_cccl_is_found_wherever_the_prefix_path_names_it(machine, where):
    own = toolkits.write_tree(machine.root / "own", {"lib/cmake/cub/cub-config.cmake": b""})
    line = f"list(APPEND CMAKE_PREFIX_PATH {own})" if where == "project" else ""
    machine.write_project(f"project(p CXX)\n{line}\nfind_package(CUB REQUIRED CONFIG)")
    machine.configure("VERSION 12.9", CMAKE_PREFIX_PATH=own if where == "environment" else None)
    assert machine.cached("CUB_DIR") == f"{own}/lib/cmake/cub"


def test_folder_that_the_project_appends_for_a_moment_is_the_one_that_it_takes_back(machine):
    machine.write_project(
        "list(APPEND CMAKE_PREFIX_PATH /theirs)\nlist(POP_BACK CMAKE_PREFIX_PATH last)\n"
        "project(p CXX)\nmessage(STATUS [${last}])"
    )
    assert "[/theirs]" in machine.configure("VERSION 12.9").stdout


def test_library_that_cuda_has_dropped_names_its_successor(builder):
    builder.copy_project("absent_component")
    assert (
        "link to CUDA::nvtx3" in builder.configure("VERSION 12.9", "-DHOW=CUDA::nvToolsExt", status=1).stderr
    )
    assert "add nvtx to" in builder.configure("VERSION 11.8", "-DHOW=CUDA::nvToolsExt", status=1).stderr
