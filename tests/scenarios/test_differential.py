"""A build with the pin differs from one with the same toolkit set by hand only as the docs list."""

from pathlib import Path

import pytest

from support import by_hand
from support.machine import REPOSITORY

INSTALL_ALL = """
get_directory_property(all_targets BUILDSYSTEM_TARGETS)
set(CMAKE_INSTALL_LIBDIR lib)
foreach(target IN LISTS all_targets)
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH "$ORIGIN/../lib")
  install(TARGETS ${target})
endforeach()
"""
WITH_CUDNN = "VERSION 11.8 CUDNN 8.9"
slow = pytest.mark.slow_if_real


@pytest.mark.parametrize(
    ("project", "pin"),
    [
        ("mixed", WITH_CUDNN),
        pytest.param("basic", "VERSION 13.0", marks=slow),
        pytest.param("bare", WITH_CUDNN, marks=slow),
        pytest.param("cxx_only", "VERSION 12.9", marks=slow),
        pytest.param("fetched", "VERSION 12.9", marks=slow),
        pytest.param("installed", WITH_CUDNN, marks=slow),
        pytest.param("routes", "VERSION 12.9", marks=slow),
        pytest.param("separable", "VERSION 11.8 COMPONENTS cublas_static", marks=slow),
        pytest.param("subdirectory", "VERSION 12.9", marks=slow),
        pytest.param("unaware", "VERSION 11.8", marks=slow),
    ],
)
def test_pin_differs_from_a_toolkit_set_by_hand_only_as_listed(builder, project, pin):
    lists = builder.copy_project(project) / "CMakeLists.txt"
    text = lists.read_text().replace("cuda_provision_install_runtime(TARGETS app)", "")
    lists.write_text(text + INSTALL_ALL)

    def build_and_install(toolkit):
        builder.build()
        installed = builder.build_folder / "installed"
        builder.run(builder.cmake, "--install", builder.build_folder, "--prefix", installed)
        return by_hand.command_words(builder.build_folder, toolkit), by_hand.installed_needs(installed)

    unedited = ["--toolchain", REPOSITORY / "toolchains/cuda.cmake", "-DCUDA_PROVISION_CUDA=11.8"]
    unedited.append("-DCUDA_PROVISION_COMPONENTS=cublas")
    builder.configure(pin, *(unedited if project == "unaware" else []))
    prefix, host_compiler = (
        Path(builder.cached("CUDA_PROVISION_ROOT")),
        builder.cached("CMAKE_CUDA_HOST_COMPILER"),
    )
    pinned_steps, pinned_needs = build_and_install(prefix)

    toolkit = by_hand.toolkit_like(prefix, builder.root / "by-hand")
    (builder.root / "CudaProvision.cmake").write_text(by_hand.MODULE)
    builder.name_other_toolkit(toolkit)
    builder.env |= {"LIBRARY_PATH": None, "CUDAHOSTCXX": host_compiler}
    builder.build_folder = builder.root / "built-by-hand"
    builder.configure(None, f"-DCMAKE_MODULE_PATH={builder.root}", f"-DCUDAToolkit_ROOT={toolkit}")
    steps, needs = build_and_install(toolkit)

    assert by_hand.differences(pinned_steps, steps) == {}
    assert pinned_needs == needs and needs


def test_each_difference_has_its_row_in_the_docs():
    section = (
        (REPOSITORY / "docs/cmake.md").read_text().partition("## What a pin changes")[2].partition("\n## ")[0]
    )
    assert [row for row in (*by_hand.ADDED, *by_hand.REMOVED) if row not in section] == []


def test_comparison_notices_a_flag_and_an_order():
    steps = {"a.o": ["g++", "-Ia", "-Ib"]}
    assert by_hand.differences({"a.o": ["g++", "-Ia", "-Ib", "-DX"]}, steps)["a.o"]["added"] == ["-DX"]
    assert by_hand.differences({"a.o": ["g++", "-Ib", "-Ia"]}, steps)["a.o"]["reordered"]
