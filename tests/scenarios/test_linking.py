"""Programs link as with a toolkit set by hand, and in the build tree still load only the pin."""

import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from support import by_hand, toolkits

PIN = "VERSION 11.8 CUDNN 8.9 ARCHITECTURES 80"
ALL = ["cudart", "cudnn", "cublas", "nvrtc"]
PROGRAM = """
    project(p CXX)
    find_package(CUDAToolkit REQUIRED)
    add_executable(app host.cpp)
    target_compile_definitions(app PRIVATE WITH_CUDNN WITH_CUBLAS)
    target_link_libraries(app PRIVATE CUDA::cudart CUDA::cublas CUDNN::cudnn)
"""


def install(machine):
    machine.run(machine.cmake, "--install", machine.build_folder, "--prefix", machine.root / "installed")
    return machine.root / "installed"


@pytest.mark.parametrize(
    "linker", ["bfd", "lld", pytest.param("gold", marks=pytest.mark.slow_if_real), "mold"]
)
def test_program_needs_only_what_it_names_and_loads_the_pin_past_a_twin(builder, linker):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"no {linker}")
    builder.write_project(PROGRAM + "install(TARGETS app)")
    builder.configure(PIN, f"-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld={linker} -Wl,--as-needed")
    builder.build()
    twin = by_hand.toolkit_like(builder.prefixes()[0], builder.root / "twin")
    builder.check_program("app", "11.8", loads=ALL, LD_LIBRARY_PATH=twin / "lib64")
    assert builder.run(builder.build_folder / "app").stderr == ""

    program = install(builder) / "bin/app"
    needed = [name.partition(".")[0] for name in builder.dynamic_section(program, "NEEDED")]
    assert {name for name in needed if name.startswith(("libcu", "libnv"))} == {
        "libcudart",
        "libcublas",
        "libcudnn",
    }
    assert builder.dynamic_section(program, "RPATH|RUNPATH") == []


def test_library_loads_beside_another_major_of_what_it_needs(builder):
    builder.write_project(
        "project(p CXX)\nadd_library(ours SHARED ours.cpp)\ntarget_link_libraries(ours CUDNN::cudnn)"
    )
    (builder.project / "ours.cpp").write_text(
        '#include <cudnn.h>\nextern "C" int version() { return cudnnGetVersion(); }'
    )
    builder.configure(PIN)
    builder.build()
    newer = toolkits.write_tree(builder.root / "newer", toolkits.cudnn("9.10.2"))
    script = "from ctypes import CDLL; CDLL('libcudnn.so'); print(CDLL('./libours.so').version())"
    said = builder.run(sys.executable, "-c", script, cwd=builder.build_folder, LD_LIBRARY_PATH=newer / "lib")
    assert said.stdout == "8907\n"


@pytest.mark.parametrize("is_wheel", [False, True])
def test_library_with_no_name_but_its_soname_is_preloaded_too(machine, is_wheel):
    """As in NVIDIA's wheels."""
    files = {
        name.replace(".so.12.1.2", ".so.12"): data
        for name, data in toolkits.cublas("12.9.1").items()
        if not isinstance(data, toolkits.Link)
    }
    lines = PROGRAM.replace(" CUDNN::cudnn", "").replace("WITH_CUDNN", "")
    machine.write_project(lines + "install(TARGETS app)\ncuda_provision_install_runtime()")
    machine.configure(
        f"VERSION 12.9 ARCHIVES {toolkits.write_tree(machine.root / 'cublas', files)}",
        f"-DSKBUILD={is_wheel}",
    )
    machine.build()
    twin = toolkits.install_by_hand(machine.root / "twin", "12.9.1") / "lib64"
    machine.check_program("app", "12.9", loads=["cublas"], LD_LIBRARY_PATH=twin)
    installed = install(machine)
    machine.check_program(installed / "bin/app", "12.9", installed, ["cublas"], LD_LIBRARY_PATH=twin)
    assert (installed / "lib/libcublas.so.12.real").is_file()


def test_cmakes_own_search_for_dependencies_gets_the_real_libraries(builder):
    builder.write_project(
        PROGRAM + "install(TARGETS app RUNTIME_DEPENDENCIES POST_EXCLUDE_REGEXES ^/lib ^/usr/lib)"
    )
    builder.configure(PIN)
    builder.build()
    copy, real = install(builder) / "lib/libcublas.so.11", builder.prefixes()[0] / "lib64/libcublas.so.11"
    assert copy.stat().st_size == real.stat().st_size


def test_part_that_needs_the_driver_is_not_forced_on_a_program(machine, mirror):
    """As cuDNN 9.27 and later have one."""
    driver = {"libcuda.so": toolkits.cudart("12.9.1")["lib/stubs/libcuda.so"]}
    calls_driver = b'extern "C" int cuInit(unsigned); int engine() { return cuInit(0); }'
    cudnn = toolkits.cudnn("9.10.2") | toolkits.library("cudnn_engines", "9.10.2", calls_driver, needs=driver)
    machine.write_project(PROGRAM)
    machine.configure(f"VERSION 12.9 CUDNN 9 ARCHIVES {toolkits.write_tree(machine.root / 'cudnn', cudnn)}")
    machine.build()
    loaded = machine.check_program("app", "12.9", loads=["cudnn"])
    assert "libcudnn_ops" in loaded and "libcudnn_engines" not in loaded


def test_smoke_test_fails_where_a_programs_link_would(machine):
    calls_what_is_nowhere = b'extern "C" int cuModuleLoadData(); int engine() { return cuModuleLoadData(); }'
    engines = toolkits.library("cudnn_engines", "9.10.2", calls_what_is_nowhere)
    main = toolkits.library(
        "cudnn", "9.10.2", b'extern "C" long cudnnGetVersion() { return 91002; }', engines
    )
    cudnn = toolkits.write_tree(machine.root / "cudnn", toolkits.cudnn("9.10.2") | engines | main)
    error = machine.refused(f"install --cuda 12.9 --cudnn 9 --archive {cudnn}")
    assert "does not compile and link" in error and "cuModuleLoadData" in error


def test_smoke_test_links_with_device_lto(machine):
    def toolkit(name, files):
        return f"--archive={toolkits.write_tree(machine.root / name, toolkits.whole('12.9.1') | files)}"

    # As in a wheel, where it is not in the folder in which nvlink looks.
    as_in_a_wheel = toolkit("wheel", toolkits.library("nvvm", "4.0.0"))
    error = machine.refused("install", as_in_a_wheel, STANDIN_LTO_NEEDS="elsewhere/libnvvm.so")
    assert "does not compile and link" in error and "libnvvm.so" in error
    machine.env["STANDIN_LTO_NEEDS"] = "nvvm/lib64/libnvvm.so"
    assert "LTO" not in machine.helper("install", as_in_a_wheel).stderr
    assert "device LTO will not link" in machine.helper("install --cuda 12", toolkit("without", {})).stderr


def test_part_that_is_asked_for_by_its_full_version_is_the_pins_beside_a_twin(machine):
    """As cuDNN 9 asks."""
    source = b"""#include <dlfcn.h>
        extern "C" long cudnnGetVersion() { return dlopen("libcudnn_ops.so.9.10.2", 2) ? 91002 : 0; }"""
    twin = toolkits.write_tree(
        machine.root / "cudnn", toolkits.cudnn("9.10.2") | toolkits.library("cudnn", "9.10.2", source)
    )
    machine.write_project(PROGRAM + "install(TARGETS app)\ncuda_provision_install_runtime()")
    machine.configure(f"VERSION 12.9 CUDNN 9 ARCHIVES {twin}")
    machine.build()
    machine.check_program("app", "12.9", loads=["cudnn"], LD_LIBRARY_PATH=twin / "lib")
    installed = install(machine)
    machine.check_program(installed / "bin/app", "12.9", installed, ["cudnn"], LD_LIBRARY_PATH=twin / "lib")


@pytest.mark.parametrize("route", ["cmake", "exec"])
def test_program_links_to_a_library_that_needs_the_driver(builder, route):
    builder.write_project("""
        project(p CXX)
        find_package(CUDAToolkit REQUIRED)
        add_library(inner SHARED inner.cpp)
        target_link_libraries(inner PRIVATE CUDA::cuda_driver)
        add_executable(app app.cpp)
        target_link_libraries(app PRIVATE inner)
    """)
    sources = {
        "inner.cpp": "#include <cuda.h>\nint f() { return cuInit(0); }",
        "app.cpp": "int f(); int main() { return f(); }",
    }
    toolkits.write_tree(builder.project, {name: text.encode() for name, text in sources.items()})
    folder = builder.build_folder if route == "cmake" else builder.project
    if route == "cmake":
        builder.configure("VERSION 12.9")
        builder.build()
    else:
        builder.install()
        builder.helper("exec -- g++ -shared -fPIC inner.cpp -lcuda -o libinner.so")
        builder.helper("exec -- g++ app.cpp -L. -linner -o app")
    assert "libcuda.so.1" in builder.dynamic_section(folder / "libinner.so", "NEEDED")
    for file in ("app", "libinner.so"):
        assert "stubs" not in "".join(builder.dynamic_section(folder / file, "RPATH|RUNPATH"))
    assert list(builder.prefixes()[0].rglob("libcuda.so.1")) == []


def test_target_with_no_cuda_is_installed_with_its_own_kind_of_run_path(machine):
    machine.write_project("""
        project(p CXX)
        set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
        find_package(CUDAToolkit REQUIRED)
        add_executable(plain plain.cpp)
        add_executable(app host.cpp)
        target_include_directories(app PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
        target_link_options(app PRIVATE -Wl,--no-as-needed,--enable-new-dtags -lcudart)
        install(TARGETS plain app)
    """)
    (machine.project / "plain.cpp").write_text("int main() {}")
    machine.configure("VERSION 12.9")
    machine.build()
    machine.check_program("app", "12.9")
    programs = install(machine) / "bin"
    assert machine.dynamic_section(programs / "plain", "RUNPATH") == ["$ORIGIN/../lib"]
    assert machine.dynamic_section(programs / "app", "RPATH") == ["$ORIGIN/../lib"]


@pytest.mark.parametrize("is_wheel", [False, pytest.param(True, marks=pytest.mark.slow_if_real)])
def test_installed_runtime_has_each_file_once_from_any_folder_and_headers_on_request(builder, is_wheel):
    lines = PROGRAM + "install(TARGETS app)\ncuda_provision_install_runtime(HEADERS include/cuda)"
    builder.write_project(lines, "a [b]")
    builder.configure(PIN, f"-DSKBUILD={is_wheel}")
    builder.build()
    installed = install(builder)
    files = [file for file in (installed / "lib").rglob("*.so*") if not file.is_symlink()]
    large = Counter(file.name.partition(".so")[0] for file in files if file.stat().st_size > 4096)
    assert set(large.values()) == {1} and {f"lib{name}" for name in ALL} <= set(large)
    assert any(file.is_symlink() for file in (installed / "lib").iterdir()) != is_wheel
    assert (installed / "include/cuda/cuda_runtime.h").is_file()
    builder.run("strip", *(file for file in files if file.stat().st_size <= 4096))
    twin = by_hand.toolkit_like(builder.prefixes()[0], builder.root / "twin")
    shutil.rmtree(builder.project / ".cuda")
    builder.build_folder = builder.root / "gone"
    builder.check_program(installed / "bin/app", "11.8", installed, ALL, LD_LIBRARY_PATH=twin / "lib64")


def test_nvcc_with_no_ccbin_runs_the_pins_host_compiler_even_one_that_runs_gxx(machine):
    machine.copy_project("cxx_only")
    wrapper = machine.add_program("their-c++", f'echo ran >> {machine.root}/ran; exec g++ "$@"')
    prefix = machine.install("--cuda 12.9 --host-compiler", wrapper)
    (machine.root / "ran").unlink()
    machine.run(
        prefix / "bin/../host/gcc",
        "-c",
        "-xc++",
        "/dev/null",
        PATH=f"{prefix}/bin/../host:{machine.env['PATH']}",
    )
    assert Path(machine.root, "ran").read_text() == "ran\n"
