"""VERSION torch, on folders shaped like PyTorch's. tests/real has the real one."""

import os
import re
import sys

import pytest

from support import toolkits


def add_torch(machine, cuda="'12.9'", cudnn="9.10.2.21"):
    version = f"__version__ = '2.8.0'\ncuda: Optional[str] = {cuda}\nhip: Optional[str] = None\n"
    files = {
        "torch/__init__.py": b"raise SystemExit('it was imported')",
        "torch/version.py": version.encode(),
        "torch/include/ATen/cuda/CUDAContext.h": b"#include <cublas_v2.h>\n#include <cusparse.h>\n",
        "torch-2.8.0.dist-info/METADATA": f"Requires-Dist: nvidia-cudnn-cu12=={cudnn}; x == 'y'\n".encode(),
    }
    machine.add_program("python3", f'exec {sys.executable} -S "$@"')
    machine.env["PYTHONPATH"] = toolkits.write_tree(machine.root / "site", files)


def test_pin_is_the_active_pythons_until_that_no_longer_matches_the_lock(machine):
    add_torch(machine)
    answer = machine.json("install --cuda torch --cudnn torch")
    assert (answer["cuda_version"], answer["cudnn_version"]) == ("12.9.1", "9.10.2.21")
    add_torch(machine, cudnn="9.14.0.64")
    assert "was built with cuDNN 9.14.0" in machine.refused("install")
    add_torch(machine, "'13.0'", "9.14.0.64")
    for command in ("install --cuda torch --cudnn torch", "exec -- true"):
        assert re.search(
            r"lock pins CUDA 12.9.1.*built with CUDA 13.0.*\n.*lock --update", machine.refused(command)
        )
    machine.helper("lock --update")
    assert machine.json("install")["cuda_version"] == "13.0.2"
    machine.env["PYTHONPATH"] = None
    assert machine.json("install --locked")["cuda_version"] == "13.0.2"


@pytest.mark.parametrize(("cuda", "words"), [("None", "has no CUDA"), (None, "has no package torch")])
def test_torch_that_cannot_serve_is_named(machine, cuda, words):
    add_torch(machine, cuda)
    if cuda is None:
        machine.env["PYTHONPATH"] = None
    assert words in machine.refused("install --cuda torch")


def test_wrong_setting_is_an_error_and_a_stray_file_is_no_libtorch(machine):
    add_torch(machine)
    for name in ("Torch_DIR", "Python_EXECUTABLE"):
        assert f"{name} names /nowhere" in machine.refused(f"lock --cuda torch -D{name}=/nowhere")
    (machine.project / "build-version").write_text("1.0")
    assert machine.json("lock --cuda torch")["cuda_version"] == "12.9.1"


def test_shell_follows_torch_and_has_what_its_builder_needs(machine):
    script = 'echo "$CUDA_HOME $TORCH_CUDA_ARCH_LIST $CXX $CC"; ls "$CUDA_HOME/include"'
    too_new = machine.add_program("g++-99", 'exec g++ -DSTANDIN_TOO_NEW "$@"')
    for series in ("12.9", "11.8"):
        add_torch(machine, f"'{series}'")
        said = machine.helper("exec --cuda torch -- sh -c", script, CXX=too_new, CC="gcc-99").stdout
        home, architectures, compiler = said.splitlines()[0].split()
        assert os.path.basename(home).startswith(series) and "cublas_v2.h" in said
        assert re.fullmatch(r"6\.0;7\.0;.*\+PTX", architectures) and compiler != str(too_new)
    assert not machine.lock.exists()


def test_cmake_takes_the_projects_libtorch_before_pythons(machine):
    add_torch(machine)
    macros = b'{"CUDA_VERSION", "11.8"}, \\\n{"CUDNN_VERSION", "8.9.7"}, \\\n'
    files = {"share/cmake/Torch/TorchConfig.cmake": b"", "include/caffe2/core/macros.h": macros}
    libtorch = toolkits.write_tree(machine.root / "libtorch", files)
    machine.write_project("project(p CXX)\ncuda_provision(VERSION torch)")
    machine.configure("VERSION torch CUDNN torch", f"-DCMAKE_PREFIX_PATH={libtorch}/share/cmake")
    assert machine.cached("CUDA_PROVISION_VERSION") == "11.8.0"
    assert machine.cached("CUDA_PROVISION_CUDNN_VERSION").startswith("8.9.7")
