"""An extension for a real PyTorch wheel. It downloads several GiB."""

import sys

import pytest

pytestmark = [pytest.mark.real, pytest.mark.large]

SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="probe", ext_modules=[CUDAExtension("probe", ["probe.cu"])],
      cmdclass={"build_ext": BuildExtension})
"""
SOURCE = """
#include <ATen/cuda/CUDAContext.h>
#include <torch/csrc/utils/pybind.h>
__global__ void nothing() {}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("launch", [] { nothing<<<1, 1, 0, at::cuda::getCurrentCUDAStream()>>>(); });
  module.def("cuda", [] { return CUDART_VERSION; });
}
"""


def test_extension_builds_with_torchs_cuda_and_imports(real_machine):
    environment = real_machine.root / "environment"
    real_machine.run(sys.executable, "-m", "venv", environment)
    real_machine.env |= {"PATH": f"{environment}/bin:{real_machine.env['PATH']}", "VIRTUAL_ENV": None}
    real_machine.run("pip", "install", "--quiet", "torch==2.8.0", "numpy", "setuptools", "wheel")
    (real_machine.project / "setup.py").write_text(SETUP)
    (real_machine.project / "probe.cu").write_text(SOURCE)
    real_machine.helper(
        "exec --cuda torch --sources conda --architectures 80 -- pip install --no-build-isolation ."
    )
    assert real_machine.run("python", "-c", "import torch, probe; print(probe.cuda())").stdout == "12080\n"
