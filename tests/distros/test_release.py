"""The files that scripts/release writes. scripts/test-distros runs these with Debian 11."""

import os
import re
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from support.machine import REPOSITORY
from support.roots import RELEASE, Root

VERSION = (REPOSITORY / "VERSION").read_text().strip()
LINKED_IN = (
    "bzip2 cli11 curl fmtlib gcc-runtime libarchive libzstd nlohmann-json3 openssl xz-utils zlib".split()
)

pytestmark = pytest.mark.skipif(not RELEASE, reason="no release: run scripts/test-distros with 11")


def unpack(machine, processor):
    name = f"cuda-provision-{VERSION}-linux-{processor}"
    if not Path(RELEASE, name + ".tar.gz").exists():
        pytest.skip(f"no release for {processor}")
    with tarfile.open(Path(RELEASE, name + ".tar.gz")) as tar:
        tar.extractall(machine.root)
    return machine.root / name


def wheel(processor):
    (file,) = Path(RELEASE).glob(f"cuda_provision-{VERSION}-*_{processor}.whl")
    return file


@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_helper_needs_only_an_old_glibc_and_carries_its_licences(machine, processor):
    tree = unpack(machine, processor)
    helper = tree / "bin/cuda-provision"
    facts = machine.run("readelf", "--dynamic", "--version-info", "--wide", helper).stdout
    needed = set(re.findall(r"Shared library: \[(\w+)", facts))
    assert "libc" in needed and needed <= {"libc", "libm", "libdl", "libpthread", "librt", "ld"}
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", facts)) <= 17
    assert "PATH)" not in facts and str(REPOSITORY).encode() not in helper.read_bytes()
    with zipfile.ZipFile(wheel(processor)) as packed:
        assert packed.read(f"cuda_provision-{VERSION}.data/scripts/cuda-provision") == helper.read_bytes()
        for name in LINKED_IN:
            licence = (tree / f"share/doc/cuda-provision/licenses/{name}.txt").read_bytes()
            assert len(licence) > 500
            assert packed.read(f"cuda_provision-{VERSION}.dist-info/licenses/{name}.txt") == licence


def on_glibc_2_17(machine, processor, tls_server):
    """The helper, set to load the real glibc 2.17 that it was linked against."""
    helper = unpack(machine, processor) / "bin/cuda-provision"
    (loader,) = (REPOSITORY / "build/release" / processor / "compiler").glob("*/sysroot/lib64/ld-2.17.so")
    machine.run(
        "patchelf", "--set-interpreter", loader, "--force-rpath", "--set-rpath", loader.parent, helper
    )
    machine.env |= {"CUDA_PROVISION_MIRROR": tls_server.url, "SSL_CERT_FILE": tls_server.certificate}
    return helper


def test_helper_installs_on_the_real_glibc_2_17(machine, tls_server):
    helper = on_glibc_2_17(machine, "x86_64", tls_server)
    assert "glibc 2.17" in machine.run(helper, "doctor").stdout
    machine.run(helper, "install", "--cuda=12.9")
    assert (machine.prefixes()[0] / "bin/nvcc").exists()


@pytest.mark.skipif(not shutil.which("qemu-aarch64"), reason="no qemu-user")
def test_arm_helper_downloads_under_qemu(machine, tls_server):
    helper = on_glibc_2_17(machine, "aarch64", tls_server)
    machine.run("qemu-aarch64", helper, "mirror", "carried", "--cuda=12.9", "--platform=linux-x86_64")
    assert len(list(machine.project.glob("carried/**/*.tar.xz"))) == 3


def test_helper_finds_the_certificates_of_debian_rhel_and_suse(tls_server):
    with Root("11") as root:
        root.add_released_helper()
        shutil.rmtree(root.folder / "etc/ssl")
        machine = root.machine(tls_server.url, "bare")
        lock = ["cuda-provision", "lock", "--update", "--cuda=12.9"]
        assert "not trusted" in machine.run(*lock, status=1).stderr
        for place in ("ssl/certs/ca-certificates.crt", "pki/tls/certs/ca-bundle.crt", "ssl/ca-bundle.pem"):
            bundle = root.folder / "etc" / place
            bundle.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tls_server.certificate, bundle)
            machine.run(*lock)
            bundle.unlink()


def use_find_package(machine):
    lists = machine.project / "CMakeLists.txt"
    text = re.sub(r"list\(APPEND CMAKE_MODULE_PATH.*\n", "", lists.read_text())
    lists.write_text(
        text.replace("include(CudaProvision)", f"find_package(CudaProvision {VERSION} REQUIRED)")
    )
    machine.env["CUDA_PROVISION_EXECUTABLE"] = None


def environment_with(machine, *requirements):
    machine.run(sys.executable, "-m", "venv", machine.root / "venv")
    machine.run(machine.root / "venv/bin/pip", "install", *requirements)
    return machine.root / "venv/bin"


def test_find_package_after_pip_install(real_machine):
    programs = environment_with(real_machine, wheel("x86_64"))
    real_machine.copy_project("bare")
    use_find_package(real_machine)
    real_machine.env["PATH"] = f"{programs}:{os.environ['PATH']}"
    assert "building its helper" not in real_machine.configure("VERSION 12.9").text
    assert str(programs) in real_machine.cached("_CUDA_PROVISION_CHECKED_HELPER")
    real_machine.build()
    real_machine.check_program("app", "12.9")


@pytest.mark.parametrize("isolated", [True, False], ids=["isolated", "environment not activated"])
def test_build_requirement_under_scikit_build_core(real_machine, isolated):
    real_machine.project = shutil.copytree(
        REPOSITORY / "examples/python-extension", real_machine.root / "extension"
    )
    use_find_package(real_machine)
    settings = real_machine.project / "pyproject.toml"
    settings.write_text(settings.read_text().replace("requires = [", 'requires = ["cuda-provision", '))
    programs = environment_with(
        real_machine, *(["pip"] if isolated else [wheel("x86_64"), "scikit-build-core"])
    )
    flags = ["--find-links", RELEASE] if isolated else ["--no-build-isolation"]
    real_machine.run(programs / "pip", "install", *flags, ".")
    script = "import gpu_info; print(gpu_info.cuda_version())"
    assert real_machine.run(programs / "python", "-c", script, cwd=real_machine.root).stdout == "12090\n"
