"""The examples, as a user would build them."""

import shutil
import sys
import zipfile

import pytest

from support.machine import REPOSITORY

pytestmark = pytest.mark.real


def example(machine, name):
    for part in ("cmake", "toolchains", "examples"):
        shutil.copytree(
            REPOSITORY / part, machine.root / part, ignore=shutil.ignore_patterns(".cuda", "*.lock")
        )
    shutil.copy(REPOSITORY / "VERSION", machine.root)
    machine.project = machine.root / "examples" / name


def test_cudnn(real_machine):
    example(real_machine, "cudnn")
    real_machine.configure()
    real_machine.build()
    assert (
        "CUDA 11.8 and cuDNN 8.9; the cuDNN library says 8907"
        in real_machine.run(real_machine.build_folder / "edges").stdout
    )


@pytest.mark.large
def test_meson(real_machine):
    example(real_machine, "meson")
    (real_machine.project / "subprojects").mkdir()
    (real_machine.project / "subprojects/cuda-provision").symlink_to(REPOSITORY)
    real_machine.run("meson", "setup", "build")
    real_machine.run("meson", "compile", "-C", "build")
    said = real_machine.run("build/sum").stdout
    assert "CUDA 12090" in said or "= 5050" in said


@pytest.mark.large
def test_matrix_shares_one_lock(real_machine):
    example(real_machine, "ci-matrix")
    for preset in ("cuda-11.8", "cuda-12.9", "cuda-13.0"):
        real_machine.run("cmake", "--preset", preset)
        real_machine.run("cmake", "--build", f"build/{preset}")
        assert "100% tests passed" in real_machine.run("ctest", "--test-dir", f"build/{preset}").stdout
    assert real_machine.lock.read_text().count('"request"') == 3


def test_wheel_holds_no_path_of_the_builder(real_machine):
    example(real_machine, "python-extension")
    real_machine.run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", real_machine.root / "dist", ".")
    with zipfile.ZipFile(next(real_machine.root.glob("dist/*.whl"))) as wheel:
        assert [
            name for name in wheel.namelist() if str(real_machine.root).encode() in wheel.read(name)
        ] == []
        wheel.extractall(real_machine.root / "site")
    shutil.rmtree(real_machine.project / ".cuda")
    script = "import gpu_info; print(gpu_info.cuda_version(), open('/proc/self/maps').read())"
    said = real_machine.run(sys.executable, "-c", script, cwd=real_machine.root / "site").stdout
    assert said.startswith("12090") and "site/gpu_info/lib/libcudart.so.12" in said
