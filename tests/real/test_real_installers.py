"""Real binaries, packed as NVIDIA's installers by the real tools."""

import os
import shutil

import pytest

from support import installers, toolkits
from support.mirror import Mirror

pytestmark = [pytest.mark.real, pytest.mark.needs_mirror]


def unpacked(machine, name, version):
    folder = machine.root / "parts" / name
    folder.mkdir(parents=True)
    machine.run(
        "tar", "-xf", Mirror(machine.server.root).archive(name, version), "--strip-components=1", "-C", folder
    )
    return folder


def conda_cudnn(machine, spec):
    """Returns the package's file and its folder."""
    root = machine.store.parent / "conda-cudnn"
    words = [
        "micromamba",
        "create",
        "-yq",
        "-r",
        root,
        "-p",
        machine.root / "env",
        "--no-deps",
        "-c",
        "conda-forge",
        spec,
    ]
    machine.run(*words, HOME=machine.root / "home", CONDA_PKGS_DIRS=root)
    version = spec.split("=")[1]
    return next(p for p in root.rglob(f"cudnn-{version}*") if p.is_file()), machine.root / "env"


@pytest.mark.parametrize("layout", [pytest.param(n, marks=pytest.mark.large) for n in ("9", "10")] + ["11"])
def test_run_installer_gives_a_working_toolkit(real_machine, layout):
    parts = {name: unpacked(real_machine, name, "11.8") for name in ("cuda_nvcc", "cuda_cudart", "cuda_cccl")}
    file = installers.run_file(layout, parts, real_machine.root / "packing")
    real_machine.copy_project("mixed")
    real_machine.configure(f"VERSION 11.8 ARCHITECTURES 80 ARCHIVES {file}")
    real_machine.build()
    real_machine.check_program("app", "11.8")
    assert (
        real_machine.cached("CUDA_PROVISION_VERSION") == "11.8.0"
        and real_machine.server.archive_requests() == []
    )


@pytest.mark.large
@pytest.mark.parametrize(
    ("version", "form"),
    [
        ("8.1.0", "x (1).tgz"),
        ("8.1.0", "debs"),
        ("8.1.0", "conda"),
        ("8.9.7", "local-repo"),
        ("8.9.7", "x.zip"),
        ("8.9.7", "x.tar"),
    ],
)
def test_cudnn_gives_a_working_prefix(real_machine, version, form):
    spec = {"8.1.0": "cudnn=8.1.0.77=h90431f1_0", "8.9.7": "cudnn=8.9.7.29=hbc23b4c_3"}[version]
    package, folder = conda_cudnn(real_machine, spec)
    files = (
        [package] if form == "conda" else installers.cudnn_files(form, folder, real_machine.root / "packing")
    )
    real_machine.copy_project("mixed")
    real_machine.configure("VERSION 11.8", "-DPIN=VERSION;11.8;CUDNN;8;ARCHIVES;" + ";".join(map(str, files)))
    real_machine.build()
    assert f"cudnn {version[:3]}," in real_machine.check_program("app", "11.8", loads=["cudnn"])


@pytest.mark.large
def test_cudnn_7_is_refused_with_cuda_11_and_gets_its_links_with_cuda_10(real_machine):
    machine = real_machine
    _, folder = conda_cudnn(machine, "cudnn=7.6.5.32=h01f27c4_1")
    (file,) = installers.cudnn_files("x.solitairetheme8", folder, machine.root / "packing")
    assert "cuDNN 7.6.5 has no build for CUDA 11.8" in machine.refused("install --cuda 11.8 --archive", file)
    toolkit = toolkits.install_by_hand(machine.root / "cuda-10", "10.2.89")
    prefix = machine.install("--cuda 10.2 --smoke off --archive", toolkit, "--archive", file)
    assert [os.readlink(prefix / "lib64" / name) for name in ("libcudnn.so", "libcudnn.so.7")] == [
        "libcudnn.so.7",
        "libcudnn.so.7.6.5",
    ]


def test_repair_silences_ldconfig(real_machine):
    copied = shutil.copytree(unpacked(real_machine, "cuda_nvrtc", "11.8"), real_machine.root / "cuda")
    assert "is not a symbolic link" in real_machine.run("/sbin/ldconfig", "-n", copied / "lib").text
    assert real_machine.json("repair", copied)["changes"]
    assert real_machine.run("/sbin/ldconfig", "-n", copied / "lib").text == ""
    assert real_machine.json("repair", copied)["changes"] == []
