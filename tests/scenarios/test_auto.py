"""COMPONENTS auto, and the one error for what is missing without it."""

import json
import re
import shutil

import pytest

from support import toolkits
from support.machine import MESON, REPOSITORY, snapshot

USES = """
    project(p CXX)
    find_package(CUDAToolkit REQUIRED)
    option(WITH_DNN "" OFF)
    add_executable(app host.cpp)
    target_link_libraries(app PRIVATE CUDA::cudart CUDA::cublas)
    if(WITH_DNN)
      find_package(CUDNN REQUIRED)
      target_link_libraries(app PRIVATE CUDNN::cudnn)
    endif()
"""
# Reading cannot tell the name that this computes.
HIDDEN = """
    string(REGEX REPLACE x u name cxrand)
    target_link_libraries(app PRIVATE CUDA::${name})
"""


def requested(machine):
    return [entry["request"]["components"] for entry in json.loads(machine.lock.read_text())["entries"]]


def has(machine, library):
    return (machine.project / f".cuda/current/lib64/lib{library}.so").exists()


def add_lines(file, lines):
    file.write_text(f"{file.read_text()}\n{lines}\n")


@pytest.mark.slow_if_real
def test_one_configure_fetches_what_is_used_and_more_when_more_is(builder):
    builder.write_project(USES)
    builder.configure("VERSION 12.9 COMPONENTS auto")
    assert requested(builder) == [["cublas"]] and has(builder, "cublas") and not has(builder, "cudnn")
    before = snapshot(builder.project)
    builder.configure("VERSION 12.9 COMPONENTS auto", CUDA_PROVISION_OFFLINE=1, CUDA_PROVISION_LOCKED=1)
    assert snapshot(builder.project) == before

    error = builder.configure(None, "-DWITH_DNN=ON", CUDA_PROVISION_LOCKED=1, status=1).stderr
    builder.helper(re.search(r"`cuda-provision (lock .*)` without", error)[1])
    builder.configure(CUDA_PROVISION_LOCKED=1)
    builder.build()
    builder.check_program("app", "12.9")
    assert has(builder, "cudnn") and ["cublas", "cudnn"] in requested(builder)


def test_command_init_and_the_toolchain_file_find_the_same(machine):
    machine.write_project(USES)
    add_lines(machine.project / "host.cpp", "#include <curand.h>")
    assert "COMPONENTS cublas curand)" in machine.helper("init --cuda 12.9").stdout
    assert machine.json("install --components auto")["found_components"] == []
    answer = machine.json("install --cuda 12.9 --components auto -DWITH_DNN=ON")
    assert answer["found_components"] == ["cublas", "cudnn", "curand"]

    (machine.project / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.24)" + USES)
    flags = ["-DCUDA_PROVISION_CUDA=12.9", "-DCUDA_PROVISION_COMPONENTS=auto", "-DWITH_DNN=1"]
    machine.configure(
        None, f"--toolchain={REPOSITORY}/toolchains/cuda.cmake", *flags, CUDA_PROVISION_LOCKED=1
    )
    assert machine.cached("CUDA_PROVISION_ROOT") == answer["prefix"]
    machine.build()


def test_what_only_may_be_used_and_cannot_be_had_is_asked_for_once(machine, server):
    machine.write_project(
        USES
        + """execute_process(COMMAND false OUTPUT_VARIABLE unknown)
        if(unknown)
          target_link_libraries(app PRIVATE CUDA::cufft CUDA::curand)
        endif()
        find_package(NCCL QUIET)"""
    )
    assert "Going without cufft" in machine.configure("VERSION 12.9 COMPONENTS auto").stderr
    assert requested(machine) == [["cublas", "curand"]]
    asked = len(server.requests)
    machine.configure()
    shutil.rmtree(machine.project / ".cuda")
    machine.configure(CUDA_PROVISION_LOCKED=1)
    assert len(server.requests) == asked


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_what_only_configure_shows_is_added_before_the_build(machine, generator):
    machine.write_project(USES + HIDDEN)
    machine.helper("lock --cuda 12.9 --components cublas")
    pin = "VERSION 12.9 COMPONENTS auto"
    error = machine.configure(pin, generator=generator, CUDA_PROVISION_LOCKED=1, status=1).stderr
    assert "cuda-provision lock --cuda 12.9 --components cublas --components curand" in error
    shutil.rmtree(machine.build_folder)
    machine.configure(pin, generator=generator)
    assert ["cublas", "curand"] in requested(machine)
    assert "libcurand.so" in machine.build().stdout
    machine.check_program("app", "12.9")
    assert "Configuring" not in machine.build().stdout


@pytest.mark.skipif(not shutil.which(MESON), reason="no meson")
def test_meson_heeds_its_options_and_names_all_that_is_missing(machine):
    machine.copy_project("cxx_only")
    (machine.project / "subprojects").mkdir()
    (machine.project / "subprojects/cuda-provision").symlink_to(REPOSITORY)
    (machine.project / "meson_options.txt").write_text("option('dnn', type: 'boolean', value: false)")
    (machine.project / "meson.build").write_text(
        "project('p', 'cpp')\n"
        "subproject('cuda-provision', default_options: ['cuda=12.9', 'components=auto'])\n"
        "deps = [dependency('cuda', modules: ['cublas', 'curand'])]\n"
        "if get_option('dnn')\n  deps += dependency('cudnn')\nendif\n"
        "executable('host', 'host.cpp', dependencies: deps)\n"
    )
    machine.run(MESON, "setup", machine.build_folder)
    assert requested(machine) == [["cublas", "curand"]]
    machine.run(MESON, "configure", machine.build_folder, "-Ddnn=true")
    machine.run("ninja", "-C", machine.build_folder)
    machine.check_program("host", "12.9", machine.project)
    assert has(machine, "cudnn")
    said = machine.run(
        MESON, "setup", machine.root / "second", "-Dcuda-provision:components=", status=None
    ).text
    assert "'components=cublas,curand'" in said


def test_one_error_lists_all_that_is_missing_as_a_line_to_paste(machine):
    machine.write_project(
        USES
        + "add_library(parts STATIC parts.cpp)\ntarget_link_libraries(parts CUDA::cublas_static CUDNN::cudnn)"
    )
    (machine.project / "parts.cpp").write_text("#include <curand.h>\n")
    for flags in ([], ["-DWITH_DNN=ON"]):
        error = machine.configure("VERSION 12.9 SMOKE off COMPONENTS nvrtc", *flags, status=1).stderr
        assert error.count("CMake Error") == 1
        line = re.search(r"cuda_provision\((VERSION.*)\)", error)[1]
        assert line.startswith("VERSION 12.9 SMOKE off CUDNN auto COMPONENTS nvrtc ")
        assert sorted(line.split()[8:]) == ["cublas", "cublas_static", "curand"]
    machine.configure(line)
    machine.build()
    add_lines(machine.project / "CMakeLists.txt", "target_link_libraries(parts CUDA::cufft)")
    add_lines(machine.project / "parts.cpp", "#include <npp.h>")
    assert "add cufft npp to COMPONENTS" in machine.configure(status=1).stderr


FINDER = """
    find_path(NCCL_INCLUDE_DIR NAMES nccl.h HINTS ${OTHER}/include)
    find_library(NCCL_LIBRARY NAMES nccl HINTS ${OTHER}/lib)
    include(FindPackageHandleStandardArgs)
    find_package_handle_standard_args(NCCL DEFAULT_MSG NCCL_LIBRARY NCCL_INCLUDE_DIR)
"""


def test_optional_lookup_of_what_is_not_pinned_finds_nothing(builder):
    other = toolkits.write_tree(builder.root / "nccl", toolkits.plain("nccl", "nccl.h", "2"))
    builder.write_project("""
        project(p CXX)
        list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR})
        find_package(NCCL)
        message(STATUS "found=${NCCL_FOUND} ${NCCL_INCLUDE_DIR} ${NCCL_LIBRARY}")
    """)
    (builder.project / "FindNCCL.cmake").write_text(FINDER)
    for _ in range(2):
        said = builder.configure("VERSION 12.9", f"-DOTHER={other}").stdout
        assert "found=FALSE NCCL_INCLUDE_DIR-NOTFOUND NCCL_LIBRARY-NOTFOUND" in said
    # What the user names is refused, and does not stay in the cache.
    error = builder.configure(None, f"-DNCCL_LIBRARY={other}/lib/libnccl.so", status=1).stderr
    assert "add nccl to COMPONENTS" in error and builder.cached("NCCL_LIBRARY") is None
    builder.configure()


@pytest.mark.parametrize("failure", ["link_libraries(CUDA::curand)", "message(FATAL_ERROR stop)"])
def test_failed_configure_leaves_no_stale_entry(machine, failure):
    machine.write_project(f"""
        project(p CXX)
        find_package(CUDAToolkit REQUIRED)
        set(CMAKE_REQUIRED_INCLUDES ${{CUDAToolkit_INCLUDE_DIRS}})
        include(CheckIncludeFileCXX)
        check_include_file_cxx(curand.h HAS_HEADER)
        option(WITH_CURAND "" ${{HAS_HEADER}})
        if(NOT HAS_HEADER)
          {failure}
        endif()
        add_executable(app host.cpp)
    """)
    machine.configure("VERSION 12.9", "-DUSERS_OWN=OFF", status=1)
    machine.configure("VERSION 12.9 COMPONENTS curand")
    assert (machine.cached("HAS_HEADER"), machine.cached("USERS_OWN")) == ("1", "OFF")
    assert machine.cached("WITH_CURAND") == "ON"


def test_options_that_the_user_turned_off_between_failures_stay_off(machine):
    machine.write_project("""
        project(p CXX)
        option(USE_CUDNN "" ON)
        find_library(BLAS cublas HINTS ${CUDA_PROVISION_ROOT}/lib NO_DEFAULT_PATH REQUIRED)
    """)
    assert "seems to use cublas" in machine.configure("VERSION 12.9", status=1).stderr
    machine.configure(None, "-DUSE_CUDNN=OFF", status=1)
    machine.configure("VERSION 12.9 COMPONENTS cublas")
    assert machine.cached("USE_CUDNN") == "OFF"


def test_list_tells_prefixes_apart_and_current_leads_to_the_last(machine):
    machine.install("--cuda 12.9 --architectures 80")
    last = machine.install("--cuda 12.9 --components curand")
    text = machine.helper("list").stdout
    assert "architectures 80;" in text and re.search(r"curand; from nvidia; .*; last used", text)
    rows = [row for row in machine.json("list")["toolkits"] if row["where"] == "project"]
    assert [row["root"] for row in rows if row["current"]] == [str(last)]
    current = machine.project / ".cuda/current"
    assert current.resolve() == last
    current.unlink()
    current.symlink_to("/the/users/own")
    machine.install("--cuda 13.0")
    assert str(current.readlink()) == "/the/users/own"
