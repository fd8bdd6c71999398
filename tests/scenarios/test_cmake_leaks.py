"""Nothing of another toolkit reaches a build, whatever the environment says."""

import re
from pathlib import Path

import pytest

from support import toolkits
from support.machine import CMAKE


def run_paths(machine, program):
    dynamic = machine.run("readelf", "-d", machine.build_folder / program).stdout
    assert "(RUNPATH)" not in dynamic
    return re.search(r"\(RPATH\).*\[(.*)\]", dynamic)[1]


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_mixed_project_in_an_awkward_folder_uses_only_the_prefix(builder, generator):
    builder.copy_project("mixed", "我的 project")
    builder.configure("VERSION 11.8 CUDNN 8.9", generator=generator)
    commands = builder.build().text
    if generator == "Ninja":
        headers = builder.run("ninja", "-C", builder.build_folder, "-t", "deps").stdout
    else:
        headers = "".join(path.read_text() for path in builder.build_folder.rglob("*.o.d"))

    assert str(builder.other) not in commands + headers
    assert "/usr/local/" not in commands + headers
    assert "cudnn.h" in headers
    output = builder.check_program("app", "11.8", loads=["cudart", "cublas", "cudnn", "nvrtc"])
    assert "crc 891568578" in output
    assert "cudnn 8.9, library 8907" in output
    assert re.search(r"^/usr/lib.*/libstdc\+\+\.so", output, re.M)
    builder.check_program("implicit", "11.8", loads=[])


def test_every_finder_gets_the_prefix(builder):
    builder.copy_project("finders")
    # New CMakes warn of the project's own use of FindCUDA.
    said = builder.configure("VERSION 11.8 CUDNN 8.9", "-Wno-error=dev", "-Wno-error=deprecated").stderr
    assert "cuda-provision/" not in said and "CudaProvision" not in said
    prefix = builder.cached("CUDA_PROVISION_ROOT")
    found = dict(line.split("=") for line in (builder.build_folder / "found").read_text().splitlines())
    assert len(found) >= 13
    assert {name: path for name, path in found.items() if not path.startswith(prefix)} == {}


def test_cccl_package_and_thrust_in_cpp_files_of_cuda_13(builder):
    builder.copy_project("cxx_only")
    with (builder.project / "CMakeLists.txt").open("a") as lists:
        lists.write("find_package(CUB REQUIRED CONFIG)\n")
    builder.configure("VERSION 13.0")
    builder.build()
    prefix = builder.cached("CUDA_PROVISION_ROOT")
    assert builder.cached("CUB_DIR").startswith(prefix)
    headers = builder.run("ninja", "-C", builder.build_folder, "-t", "deps").stdout
    assert re.search(rf"{prefix}\S*/thrust/version.h", headers)
    builder.check_program("app", "13.0")
    assert "stubs" not in run_paths(builder, "app")


@pytest.mark.parametrize("how", ["CUDA::curand", "curand", "-lcurand", "OTHER/lib64/libcurand.so"])
def test_absent_component_is_named(builder, how):
    builder.copy_project("absent_component")
    error = builder.configure("VERSION 12.9", "-DHOW=" + how.replace("OTHER", str(builder.other)), status=1)
    assert "add curand to COMPONENTS" in error.stderr


def test_optional_search_for_an_absent_component_finds_nothing(builder):
    builder.copy_project("absent_component")
    assert "curand: CURAND-NOTFOUND" in builder.configure("VERSION 12.9", "-DHOW=optional").stdout


def test_cublas_of_cuda_13_is_not_linked_to_the_culibos_of_another_toolkit(machine):
    """FindCUDAToolkit adds libculibos.a to CUDA::cublas if it finds one anywhere."""
    elsewhere = machine.root / "elsewhere"
    toolkits.write_tree(elsewhere, {"libculibos.a": toolkits.static_library(b"")})
    machine.write_project("""
        project(p CXX)
        find_package(CUDAToolkit REQUIRED)
        add_executable(app host.cpp)
        target_link_libraries(app CUDA::cudart CUDA::cublas ${ALSO})
    """)
    machine.configure("VERSION 13.0 COMPONENTS cublas", f"-DCMAKE_LIBRARY_PATH={elsewhere}")
    assert "culibos" not in machine.build().text

    error = machine.configure("VERSION 13.0 COMPONENTS cublas", "-DALSO=CUDA::culibos", status=1)
    assert "add culibos to COMPONENTS" in error.stderr
    for pin in ("VERSION 13.0 COMPONENTS cublas culibos", "VERSION 12.9 COMPONENTS cublas"):
        machine.configure(pin, "-DALSO=CUDA::culibos")
        assert machine.cached("CUDA_culibos_LIBRARY").startswith(machine.cached("CUDA_PROVISION_ROOT"))


def test_toolkits_include_folders_are_the_pins_alone_though_another_has_cublas(builder):
    lines = 'find_package(CUDAToolkit REQUIRED)\nmessage(STATUS "folders: ${CUDAToolkit_INCLUDE_DIRS}")\n'
    builder.write_project("project(p CXX)\n" + lines * 2)
    said = builder.configure("VERSION 12.9", f"-DCMAKE_INCLUDE_PATH={builder.other}/include").stdout
    assert re.findall("folders: (.*)", said) == [builder.cached("CUDA_PROVISION_ROOT") + "/include"] * 2


def test_absent_header_is_not_borrowed_from_a_folder_the_compiler_searches(builder):
    builder.env["CPLUS_INCLUDE_PATH"] = builder.other / "include"
    builder.copy_project("absent_component")
    builder.configure("VERSION 12.9", "-DHOW=header")
    assert "add curand to COMPONENTS" in builder.build(status=1).text


def test_unrelated_entries_of_those_variables_keep_working(builder):
    builder.copy_project("basic")
    (builder.root / "mine").mkdir()
    (builder.root / "mine/mine.h").write_text("")
    source = builder.project / "main.cu"
    source.write_text("#include <mine.h>\n#if !MINE\n#error\n#endif\n" + source.read_text())
    builder.env |= {"CPATH": builder.root / "mine", "CUDAHOSTCXX": "/bin/false", "CUDAFLAGS": "-DMINE=1"}
    builder.configure("VERSION 12.9 ARCHITECTURES 80")
    builder.build()
    builder.check_program("app", "12.9")
    assert "stubs" not in run_paths(builder, "app")


def test_installed_program_moves_with_its_libraries_and_source_package_has_no_toolkit(builder):
    builder.copy_project("installed")
    builder.configure("VERSION 11.8 CUDNN 8.9")
    builder.build()
    builder.run(CMAKE, "--install", builder.build_folder, "--prefix", builder.root / "first")
    moved = (builder.root / "first").rename(builder.root / "moved")
    builder.check_program(moved / "bin/app", "11.8", moved, loads=["cudart", "cudnn", "cublas"])
    assert run_paths(builder, moved / "bin/app") == "$ORIGIN/../lib/cuda-preload:$ORIGIN/../lib"
    assert (moved / "lib/cuda-licenses/cudnn/LICENSE").exists()

    builder.build("--target", "package_source")
    listing = builder.run("tar", "tf", builder.build_folder / "installed-1.0-Source.tar.gz").stdout
    assert {"host.cpp", "cuda-provision.lock"} <= {Path(line).name for line in listing.splitlines()}
    assert ".cuda" not in listing
