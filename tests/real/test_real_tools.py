"""The pin beside the tools that projects use, and on releases that only a package source has."""

import json
import re
import shutil
import socket
import sys

import pytest

from support import by_hand, toolkits
from support.machine import MESON, REPOSITORY

pytestmark = pytest.mark.real

PROGRAM = """
    project(p CXX CUDA)
    find_package(CUDAToolkit REQUIRED)
    add_executable(app main.cu kernel.cu)
    target_link_libraries(app PRIVATE CUDA::cudart)
"""
WITH_HOST_FILE = PROGRAM + "add_executable(host host.cpp)\ntarget_link_libraries(host PRIVATE CUDA::cudart)"


def build_two_checkouts(machine, series, launcher, between):
    for name in ("first", "second"):
        machine.build_folder = machine.write_project(WITH_HOST_FILE, name) / "build"
        machine.env["CCACHE_BASEDIR"] = machine.project
        flags = [f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("CXX", "CUDA")]
        machine.configure(f"VERSION {series} ARCHITECTURES 80", *flags)
        between()
        machine.build()
        machine.check_program("app", series)


@pytest.mark.parametrize("series", ["11.8", pytest.param("13.0", marks=pytest.mark.large)])
def test_ccache_hits_in_a_second_checkout(real_machine, series):
    if not shutil.which("ccache"):
        pytest.skip("no ccache")
    real_machine.env["CCACHE_DIR"] = real_machine.root / "ccache"
    build_two_checkouts(real_machine, series, "ccache", lambda: real_machine.run("ccache", "--zero-stats"))
    counts = dict(line.split() for line in real_machine.run("ccache", "--print-stats").stdout.splitlines())
    assert (
        int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]),
        counts["cache_miss"],
    ) == (3, "0")


@pytest.mark.parametrize("series", [pytest.param("11.8", marks=pytest.mark.large), "12.9"])
def test_sccache_hits_in_a_second_checkout(real_machine, series):
    tools = real_machine.root / "tools"
    real_machine.run(
        "micromamba", "create", "-qy", "-p", tools, "--override-channels", "-c", "conda-forge", "sccache"
    )
    sccache = tools / "bin/sccache"
    with socket.create_server(("127.0.0.1", 0)) as free:
        real_machine.env |= {
            "SCCACHE_DIR": real_machine.root / "sccache",
            "SCCACHE_SERVER_PORT": free.getsockname()[1],
        }
    real_machine.run(sccache, "--start-server")
    try:
        build_two_checkouts(real_machine, series, sccache, lambda: real_machine.run(sccache, "--zero-stats"))
        stats = json.loads(real_machine.run(sccache, "--show-stats", "--stats-format=json").stdout)["stats"]
    finally:
        real_machine.run(sccache, "--stop-server")
    # The earlier stages hold the path of the source, with or without a pin.
    assert stats["cache_hits"]["counts"].get("CUBIN") == 2 and "CUBIN" not in stats["cache_misses"]["counts"]


@pytest.mark.large
@pytest.mark.parametrize("way", ["chain", "user_toolchain"])
def test_conan(real_machine, way):
    machine, tools = real_machine, real_machine.root / "tools"
    machine.run(sys.executable, "-m", "pip", "install", "--quiet", "--target", tools, "conan")
    machine.env["CONAN_HOME"] = machine.root / "conan"

    def conan(*words, **options):
        return machine.run(sys.executable, tools / "bin/conan", *words, PYTHONPATH=tools, **options)

    conan("profile", "detect")
    package = machine.another_project("greeting")
    conan("new", "cmake_lib", "-d", "name=greeting", "-d", "version=1.0", cwd=package)
    conan("create", ".", "--no-remote", "--test-folder=", cwd=package)
    machine.copy_project("unaware")
    with (machine.project / "CMakeLists.txt").open("a") as lists:
        lists.write(
            "find_package(greeting REQUIRED)\ntarget_link_libraries(app PRIVATE greeting::greeting)\n"
        )
    ours, theirs = REPOSITORY / "toolchains/cuda.cmake", machine.build_folder / "conan_toolchain.cmake"
    install = "install --no-remote --requires=greeting/1.0 -g CMakeToolchain -g CMakeDeps -of".split()
    setting = (
        ["-c", f'tools.cmake.cmaketoolchain:user_toolchain=["{ours}"]'] if way == "user_toolchain" else []
    )
    conan(*install, machine.build_folder, *setting)
    flags = (
        ["--toolchain", theirs]
        if setting
        else ["--toolchain", ours, f"-DCUDA_PROVISION_CHAIN_TOOLCHAIN={theirs}"]
    )
    machine.configure(None, *flags, "-DCUDA_PROVISION_CUDA=11.8", "-DCMAKE_BUILD_TYPE=Release")
    assert "libgreeting.a" in machine.build().stdout
    machine.check_program("app", "11.8")


def test_sanitizer_of_the_linking_compiler_serves_a_target_with_an_older_host_compiler(real_machine):
    real_machine.write_project("""
        project(p CXX CUDA)
        add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address>)
        add_link_options(-fsanitize=address)
        find_package(CUDAToolkit REQUIRED)
        add_library(checked SHARED checked.cpp)
        add_executable(app host.cpp kernel.cu)
        target_link_libraries(app PRIVATE -Wl,--no-as-needed checked CUDA::cudart)
    """)
    (real_machine.project / "checked.cpp").write_text("int first(const int* all) { return *all; }")
    real_machine.configure("VERSION 11.8 ARCHITECTURES 80")
    assert not re.search(r"-L\S*(gcc-11|/gcc/)", real_machine.build().stdout)
    linkers_own = real_machine.dynamic_section(real_machine.build_folder / "libchecked.so", "NEEDED")[0]
    assert "asan" in linkers_own and linkers_own in real_machine.check_program("app", "11.8")


@pytest.mark.parametrize(
    "pin",
    [
        "VERSION 13.0 SOURCES pip",
        pytest.param("VERSION 11.8 SOURCES apt", marks=pytest.mark.large),
        pytest.param("VERSION 12.9 SOURCES conda", marks=pytest.mark.large),
        pytest.param("VERSION 12.9", marks=pytest.mark.large),
    ],
)
def test_device_lto_links_from_every_source(real_machine, pin):
    real_machine.write_project(
        PROGRAM
        + "set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES OFF)\n"
        "target_compile_options(app PRIVATE -dlto -arch=sm_80)\n"
        "target_link_options(app PRIVATE $<DEVICE_LINK:-dlto> $<DEVICE_LINK:-arch=sm_80>)"
    )
    assert "LTO" not in real_machine.configure(pin + " ARCHITECTURES 80").stderr
    assert "-dlink" in real_machine.build().stdout
    real_machine.check_program("app", pin.split()[1])


@pytest.mark.large
def test_mesons_module_of_the_driver_links_to_the_real_stub(real_machine):
    real_machine.copy_project("cxx_only")
    (real_machine.project / "host.cpp").write_text("#include <nvml.h>\nint main() { return nvmlInit_v2(); }")
    real_machine.write_meson_project(
        "cuda=12.9 components=nvml sources=conda",
        "executable('host', 'host.cpp', dependencies: dependency('cuda', modules: ['nvidia-ml']))",
    )
    real_machine.run(MESON, "setup", real_machine.build_folder)
    real_machine.run("ninja", "-C", real_machine.build_folder)
    host = real_machine.build_folder / "host"
    assert "libnvidia-ml.so.1" in real_machine.dynamic_section(host, "NEEDED")
    assert "stubs" not in "".join(real_machine.dynamic_section(host, "RPATH|RUNPATH"))
    real_machine.helper("audit", real_machine.build_folder)


def test_cub_compiles_with_no_macro_of_ours_beside_another_toolkits_nvtx(real_machine):
    other = toolkits.write_tree(real_machine.root / "other", {"nvtx3/nvToolsExt.h": b"#error another's\n"})
    real_machine.env["CPLUS_INCLUDE_PATH"] = other
    real_machine.write_project("project(p CXX CUDA)\nadd_library(k sum.cu)")
    source = real_machine.project / "sum.cu"
    source.write_text(
        "#include <cub/device/device_reduce.cuh>\n"
        "#if defined(CCCL_DISABLE_NVTX) || defined(NVTX_DISABLE)\n#error\n#endif\n"
        "void sum(int* all, size_t& bytes) { cub::DeviceReduce::Sum(nullptr, bytes, all, all, 1); }\n"
    )
    real_machine.configure("VERSION 12.9 ARCHITECTURES 80")
    assert "warning" not in real_machine.build().text
    source.write_text(source.read_text() + "#include <nvtx3/nvtx3.hpp>\n")
    assert "add nvtx to COMPONENTS" in real_machine.build(status=1).text


@pytest.mark.large
def test_cudnn_with_a_part_that_needs_the_driver_links_and_starts_without_one(real_machine):
    real_machine.copy_project("bare")
    real_machine.configure("VERSION 13.0 CUDNN 9.28 SOURCES pip ARCHITECTURES 80")
    real_machine.build()
    assert "library 928" in real_machine.check_program("app", "13.0", loads=["cudart", "cudnn"])


@pytest.mark.large
def test_installed_cublas_program_of_12_8_starts_with_the_libraries_of_12_9(real_machine):
    machine = real_machine
    machine.write_project("""
        project(p CXX)
        find_package(CUDAToolkit REQUIRED)
        add_executable(app host.cpp)
        target_compile_definitions(app PRIVATE WITH_CUBLAS)
        target_link_libraries(app PRIVATE CUDA::cudart CUDA::cublas)
        install(TARGETS app)
    """)
    machine.configure("VERSION 12.8 COMPONENTS cublas SOURCES conda SMOKE off")
    machine.build()
    machine.run(machine.cmake, "--install", machine.build_folder, "--prefix", machine.root / "installed")
    newer = machine.install("--cuda 12.9 --components cublas --sources conda --smoke off")
    toolkit = by_hand.toolkit_like(newer, machine.root / "newer")
    shutil.rmtree(machine.project / ".cuda")
    machine.build_folder = machine.root / "gone"
    program = machine.root / "installed/bin/app"
    machine.check_program(program, "12.8", toolkit, ["cudart", "cublas"], LD_LIBRARY_PATH=toolkit / "lib64")
