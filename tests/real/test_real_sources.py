"""This machine's own apt-get, micromamba and pip, and the compilers that they supply."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from support import toolkits
from support.machine import HELPER, REPOSITORY, Machine, toolkit_files
from support.toolkits import Program

pytestmark = pytest.mark.real


@pytest.fixture
def ordinary_user(real_store):
    """A machine whose commands run as nobody, with a store of its own."""
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder), "", keep_environment=True)
        for part in ("cmake", "toolchains"):
            shutil.copytree(REPOSITORY / part, machine.root / "module" / part)
        shutil.copy(REPOSITORY / "VERSION", machine.root / "module")
        machine.env |= {
            "HOME": machine.root / "home",
            "CUDA_PROVISION_EXECUTABLE": shutil.copy(HELPER, folder),
        }
        machine.copy_project("mixed")
        if os.geteuid() == 0:
            machine.run("chown", "-R", "nobody", folder)
            machine.launcher = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        yield machine


@pytest.mark.large
@pytest.mark.parametrize(("pin", "series"), [("11.8 CUDNN 8.9", "11.8"), ("12.9", "12.9")])
def test_conda_and_apt_without_root(ordinary_user, pin, series):
    machine = ordinary_user
    machine.env["CUDA_PROVISION_SOURCES"] = "conda,apt"
    machine.configure(f"VERSION {pin}", f"-DCMAKE_MODULE_PATH={machine.root}/module/cmake")
    machine.build()
    machine.check_program(
        "app", series, loads=["cudart", "cudnn", "cublas"] if "CUDNN" in pin else ["cudart"]
    )
    assert not (Path(machine.cached("CUDA_PROVISION_ROOT")) / "include/cufft.h").exists()
    assert "://" not in machine.lock.read_text() and list((machine.root / "home").iterdir()) == []


@pytest.mark.large
def test_cublas_of_cuda_13_from_conda_links_though_conda_has_no_culibos(real_machine):
    real_machine.env |= {"CUDA_PROVISION_SOURCES": "conda", "CUDA_PROVISION_MIRROR": None}
    real_machine.write_project("""
        project(p CXX)
        find_package(CUDAToolkit REQUIRED)
        add_executable(app host.cpp)
        target_link_libraries(app CUDA::cudart CUDA::cublas)
    """)
    real_machine.configure("VERSION 13.0 COMPONENTS cublas ARCHITECTURES 90")
    commands = real_machine.build().text
    assert real_machine.cached("CUDA_PROVISION_ROOT") + "/lib/libcublas.so" in commands
    assert "culibos" not in commands


@pytest.mark.large
def test_nvidias_own_wheels(real_machine):
    real_machine.env |= {"CUDA_PROVISION_SOURCES": "pip", "CUDA_PROVISION_MIRROR": None}
    real_machine.copy_project("mixed")
    real_machine.configure("VERSION 13.0 CUDNN 9 COMPONENTS nccl ARCHITECTURES 90")
    real_machine.build()
    assert "cudnn 9." in real_machine.check_program("app", "13.0", loads=["cudart", "cudnn", "cublas"])


@pytest.mark.large
@pytest.mark.parametrize("source", ["pip", "conda"])
def test_add_on_libraries_load(real_machine, source):
    cuda = "13.0" if source == "pip" else "12.9"
    real_machine.helper(
        f"install --cuda {cuda} --sources {source} --components nccl,cutensor,cusparselt,cudss"
    )
    loaded = " ".join(real_machine.json("smoke")["libraries"])
    assert all(f"/lib{name}.so" in loaded for name in ("nccl", "cutensor", "cusparseLt", "cudss"))


@pytest.mark.parametrize("source", ["apt", "conda"])
def test_supplied_compiler_builds_a_mixed_target_with_the_systems_libraries(real_machine, source):
    if shutil.which("g++-11"):
        pytest.skip("this machine has a compiler that CUDA 11.8 accepts")
    real_machine.copy_project("mixed", "a project")
    has_mirror = bool(real_machine.env.get("CUDA_PROVISION_MIRROR"))
    real_machine.env["CUDA_PROVISION_SOURCES"] = f"nvidia,{source}" if has_mirror else f"{source},apt"
    real_machine.configure("VERSION 11.8 ARCHITECTURES 80")
    wrapper = Path(real_machine.cached("CMAKE_CUDA_HOST_COMPILER"))
    assert ("conda" in wrapper.read_text()) == (source == "conda")
    real_machine.build()
    assert "crc 891568578" in real_machine.check_program("app", "11.8")

    # Here the supplied compiler links too.
    source_file = real_machine.project / "alone.cu"
    source_file.write_text(
        "#include <iostream>\n#include <zlib.h>\nint main() { std::cout << zlibVersion(); }"
    )
    real_machine.helper("exec -- nvcc alone.cu -lz -o alone")
    assert re.search(r"libstdc\+\+.so.6 => /(usr/)?lib", real_machine.run("ldd", "alone").stdout)
    assert "PATH" not in real_machine.run("readelf", "-d", "alone").stdout


@pytest.mark.large
@pytest.mark.parametrize(("release", "gcc"), [("9.2.148", 7), ("10.2.89", 8), ("11.2.152", 9)])
def test_old_release_gets_a_gcc_of_its_time(real_machine, release, gcc):
    """The compilers are real; no source has an nvcc of that age, so the toolkit is a stand-in."""
    toolkit = toolkits.install_by_hand(real_machine.root / "old", release)
    (toolkit / "include/crt/host_config.h").write_text(
        f"#if __GNUC__ > {gcc} || __clang__\n#error unsupported\n#endif\n"
    )
    answer = real_machine.json("install --archive", toolkit)
    assert f"/gcc-{gcc}-" in answer["host_compiler"] and answer["smoke"]["result"] != "failed"


@pytest.mark.large
def test_older_headers_are_supplied_where_glibc_clashes(real_machine):
    """glibc 2.41 added these declarations; a wrapper puts them in front of this machine's glibc."""
    clash = b'#include_next <math.h>\nextern "C" double cospi(double) noexcept(true);\n'
    newer = toolkits.write_tree(
        real_machine.root / "newer", {"math.h": clash, "features.h": b"#include_next <features.h>\n"}
    )
    system = shutil.which("g++")
    listed = real_machine.run(
        "sh", "-c", f"{system} -xc++ -E -v /dev/null 2>&1 | grep '^ /[^ ]*$'"
    ).stdout.split()
    listed.insert(next(i for i, path in enumerate(listed) if path.startswith("/usr/local")), str(newer))
    flags = " ".join(f"-idirafter {path}" for path in listed)
    compiler = real_machine.add_program("g++", f'exec {system} "$@" -nostdinc {flags}')
    real_machine.copy_project("mixed")
    said = real_machine.configure(
        "VERSION 12.9 ARCHITECTURES 80", f"-DCMAKE_CUDA_HOST_COMPILER={compiler}"
    ).stderr
    assert "Supplying the headers of glibc" in said
    real_machine.build()
    real_machine.check_program("app", "12.9")


def test_broken_ptxas_fails_under_auto(real_machine):
    broken = toolkits.write_tree(real_machine.root / "broken", {"bin/ptxas": Program(b"#!/bin/sh\nexit 1\n")})
    said = real_machine.helper("install --cuda 12.9 --archive", broken, status=1).stderr
    assert "smoke test does not compile" in said and not real_machine.lock.exists()


def test_debians_driver_library_with_no_gpu(ordinary_user):
    machine = ordinary_user  # as root, the library would make /dev/nvidiactl
    if Path("/proc/driver/nvidia").exists():
        pytest.skip("this machine has a GPU")
    state = machine.root / "apt"
    machine.run("mkdir", "-p", state / "lists/partial")
    sources = Path("/etc/apt/sources.list.d/debian.sources")
    if not sources.exists():
        pytest.skip("this is not Debian")
    (state / sources.name).write_text(sources.read_text().replace("Components: main", "Components: non-free"))
    options = [
        f"-oDir::State::Lists={state}/lists",
        f"-oDir::Etc::SourceParts={state}",
        f"-oDir::Cache={state}",
    ]
    options += ["-oDir::Etc::SourceList=/dev/null", "-oAPT::Sandbox::User=root"]
    machine.run("apt-get", *options, "update")
    machine.run("apt-get", *options, "download", "libcuda1")
    machine.run("dpkg-deb", "-x", next(machine.project.glob("*.deb")), "driver")
    folder = next(machine.project.glob("driver/**/libcuda.so.1")).parent
    driver = machine.json("doctor", LD_LIBRARY_PATH=folder)["driver"]
    assert (driver["state"], driver["code"]) == ("no-device", 100)
    assert driver["version"] and driver["highest_cuda"] and "GPU" in driver["cause"]


@pytest.mark.large
def test_air_gap_with_a_supplied_compiler(real_machine):
    if real_machine.run("unshare", "-n", "true", status=None).returncode != 0:
        pytest.skip("cannot make a network namespace")
    files = toolkit_files(real_machine.install("--cuda 11.8"))
    real_machine.helper("mirror", real_machine.root / "carried")
    shutil.rmtree(real_machine.project / ".cuda")
    real_machine.launcher = ["unshare", "-n"]
    flags = ["--mirror", real_machine.root / "carried", "--cache", real_machine.root / "empty"]
    assert toolkit_files(real_machine.install("--locked", *flags)) == files


@pytest.mark.large
def test_cross_build_for_arm_servers_starts_under_qemu(real_machine):
    if not (shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-g++")):
        pytest.skip("no qemu-user or g++-aarch64-linux-gnu")
    real_machine.env |= {"CUDA_PROVISION_SOURCES": "apt", "CUDA_PROVISION_MIRROR": None}
    real_machine.copy_project("basic")
    toolchain = real_machine.project / "arm.cmake"
    toolchain.write_text(
        "set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_SYSTEM_PROCESSOR aarch64)\n"
        "set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)\n"
    )
    said = real_machine.configure("VERSION 11.8 ARCHITECTURES 80", "--toolchain", toolchain).stdout
    assert "compiled and linked for linux-sbsa" in said
    real_machine.build()
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
    real_machine.check_program("app", "11.8", emulator=qemu)

    prefix = Path(real_machine.cached("CUDA_PROVISION_ROOT"))
    for project, configure in [
        (
            "unaware",
            ["cmake", "-GNinja", "-B", real_machine.build_folder, "--toolchain", prefix / "toolchain.cmake"],
        ),
        (
            "meson_language",
            ["meson", "setup", real_machine.build_folder, "--cross-file", prefix / "cross.ini"],
        ),
    ]:
        shutil.rmtree(real_machine.build_folder)
        folder = real_machine.copy_project(project)
        (folder / "meson.build").write_text(
            "project('p', 'cuda')\nexecutable('app', 'main.cu', 'kernel.cu', link_args: '-cudart=shared')\n"
        )
        real_machine.run(*configure)
        real_machine.run("ninja", "-C", real_machine.build_folder)
        real_machine.check_program("app", "11.8", prefix, emulator=qemu)


def test_compiler_that_fails_only_in_the_device_pass_is_passed_over(real_machine):
    header = b"#include_next <random>\n#ifdef __CUDA_ARCH__\nno such type;\n#endif\n"
    folder = toolkits.write_tree(real_machine.root / "headers", {"random": header})
    failing = real_machine.add_program("failing-g++", f'exec g++ -isystem {folder} "$@"')
    assert real_machine.json("install --cuda 13.0 --smoke off", CXX=failing)["host_compiler"] != str(failing)
