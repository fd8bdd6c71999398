"""What the guard costs a build of 200 small files, against the same toolkit set by hand."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
FILES = 200
PROJECT = """cmake_minimum_required(VERSION 3.24)
if(PIN)
  include(CudaProvision)
  cuda_provision(VERSION ${PIN})
endif()
project(small LANGUAGES CXX)
find_package(CUDAToolkit REQUIRED)
file(GLOB sources *.cpp)
add_library(small SHARED ${sources})
target_link_libraries(small PRIVATE CUDA::cudart)
"""
SOURCES = {
    "one runtime call": "#include <cuda_runtime.h>\nint f{0}() {{ return cudaSetDevice({0}); }}\n",
    "one line, no header": "int f{0}() {{ return {0}; }}\n",
}


def seconds_to_build(build: Path) -> float:
    subprocess.run(["ninja", "-C", build, "clean"], check=True, capture_output=True)
    began = time.monotonic()
    subprocess.run(["ninja", "-C", build, "-j1"], check=True, capture_output=True)
    return time.monotonic() - began


def compare(project: Path, flags: dict[str, list[str]], runs: int) -> str:
    for name, words in flags.items():
        subprocess.run(["cmake", "-GNinja", "-B", name, *words], cwd=project, check=True, capture_output=True)
    pairs = [[seconds_to_build(project / name) for name in flags] for _ in range(runs)]
    pinned, by_hand = (statistics.median(column) for column in zip(*pairs, strict=True))
    ratio = statistics.median(first / second for first, second in pairs)
    return f"{pinned:.2f} s pinned, {by_hand:.2f} s by hand, median ratio {ratio:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror")
    parser.add_argument("--cuda", default="12.9")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    helper = str(REPOSITORY / "build/bin/cuda-provision")
    os.environ.update(CUDA_PROVISION_MIRROR=options.mirror, CUDA_PROVISION_EXECUTABLE=helper)
    with tempfile.TemporaryDirectory() as work:
        project = Path(work)
        os.environ.setdefault("CUDA_PROVISION_CACHE", str(project / "store"))
        install = [helper, "install", "--json", "--quiet", "--cuda", options.cuda]
        prefix = json.loads(subprocess.check_output(install, cwd=project))["prefix"]
        flags = {
            "pinned": [f"-DPIN={options.cuda}", f"-DCMAKE_MODULE_PATH={REPOSITORY}/cmake"],
            "by-hand": [f"-DCUDAToolkit_ROOT={prefix}"],
        }
        (project / "CMakeLists.txt").write_text(PROJECT)
        for kind, source in SOURCES.items():
            for number in range(FILES):
                (project / f"f{number}.cpp").write_text(source.format(number))
            print(f"{kind}: {compare(project, flags, options.runs)}")


if __name__ == "__main__":
    main()
