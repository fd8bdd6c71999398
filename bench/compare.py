"""Runs cuda-provision and the usual ways of getting CUDA in turn, and prints the ratios.

    bench/run MIRROR [--cuda 11.8] [--cudnn 8.9] [--rate MB_PER_S] [--only GROUP]...

MIRROR is a URL, or a folder, which is then served on loopback. docs/performance.md has the method.
"""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from baselines import Archive, bare_download, cmake_commands, nvidia_script, shell_pipeline
from measure import Command, Cost, measure
from support.server import Server

REPOSITORY = Path(__file__).resolve().parent.parent
PROJECT = """cmake_minimum_required(VERSION 3.24)
if(PIN)
  include(CudaProvision)
  cuda_provision(${PIN})
endif()
project(app LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(app app.cu)
target_link_libraries(app PRIVATE CUDA::cudart)
"""


class Bench:
    def __init__(self, options: argparse.Namespace, url: str, work: Path) -> None:
        self.options = options
        self.work = work
        self.request = ["--cuda", options.cuda] + (["--cudnn", options.cudnn] if options.cudnn else [])
        os.environ |= {
            "CUDA_PROVISION_MIRROR": url,
            "CUDA_PROVISION_CACHE": str(work / "store"),
            "CUDA_PROVISION_EXECUTABLE": options.helper,
        }
        # This first install also supplies the host compiler, which no baseline has to fetch.
        self.first = json.loads(
            subprocess.check_output(
                [options.helper, "install", "-q", "--json", *self.request], cwd=self.folder("first")
            )
        )
        self.install = [
            options.helper,
            "install",
            *self.request,
            "--host-compiler",
            self.first["host_compiler"],
        ]
        self.archives = [
            Archive(
                f"{url}/compute/{a['product']}/redist",
                a["relative_path"],
                a["sha256"],
                a["name"],
                a.get("release", self.first["cuda_version"]),
            )
            for a in json.loads(Path(self.first["lock_file"]).read_text())["archives"].values()
        ]

    def folder(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir()
        return self.work / name

    def compare(self, title: str, contenders: dict[str, Callable[[], Cost]], runs: int) -> None:
        costs: dict[str, list[Cost]] = {name: [] for name in contenders}
        for _ in range(runs):
            for name, contender in contenders.items():
                costs[name].append(contender())
        columns = f"{'seconds':>9}{'/ ours':>8}{'memory MiB':>12}{'own':>6}{'disk MiB':>10}"
        print(f"\n{title:<34}{columns}   (median of {runs})")
        ours = statistics.median(cost.seconds for cost in next(iter(costs.values())))
        for name, each in costs.items():
            seconds = statistics.median(cost.seconds for cost in each)
            memory, disk = max(cost.memory for cost in each), max(cost.disk for cost in each)
            own = max(cost.own_memory for cost in each)
            sizes = f"{memory / 2**20:12.0f}{own / 2**20:6.0f}{disk / 2**20:10.1f}"
            print(f"  {name:<32}{seconds:9.3f}{seconds / ours:8.2f}{sizes}", flush=True)

    def afresh(self, command: Command) -> Callable[[], Cost]:
        return lambda: measure(command, self.folder("run"))

    def first_install(self) -> None:
        ours = [*self.install, "--cache", "store"]
        contenders: dict[str, Command] = {"cuda-provision": ours}
        if self.options.rate:
            contenders["bare download"] = bare_download(self.archives)
        else:
            contenders["curl | xz -T0 | tar"] = shell_pipeline(self.archives)
            if not self.options.quick:
                contenders["CMake's commands"] = cmake_commands(self.archives, self.work)
                contenders["nvidia-binarchive"] = nvidia_script(self.archives, self.options.cuda)
        self.compare(
            "First install", {name: self.afresh(c) for name, c in contenders.items()}, self.options.runs
        )

    def cores(self) -> None:
        cores = os.sched_getaffinity(0)
        for smoke in ("auto", "off"):
            ours = [*self.install, "--cache", "store", "--smoke", smoke]
            on_one = ["taskset", "-c", str(min(cores)), *ours]
            contenders = {f"{len(cores)} cores": self.afresh(ours), "1 core": self.afresh(on_one)}
            self.compare(f"First install, smoke {smoke}", contenders, self.options.runs)

    def second_project(self) -> None:
        subprocess.run(self.install, cwd=self.folder("run"), check=True, capture_output=True)
        conda: Command = [
            "env",
            f"HOME={self.work}",
            "micromamba",
            "create",
            "-yq",
            "-r",
            self.work / "conda",
            "-p",
            "./env",
        ]
        conda = [*conda, "--override-channels", "-c", "conda-forge", f"cuda-version={self.options.cuda}"]
        conda = [*conda, f"cudnn={self.options.cudnn}" if self.options.cudnn else "cuda-nvcc-tools"]
        measure(conda, self.folder("run"))
        contenders = {
            "cuda-provision": self.afresh(self.install),
            "micromamba, warm cache": self.afresh([*conda, "--offline"]),
        }
        self.compare("Second project, helper alone", contenders, 5)

    def configure(self) -> None:
        pin = f"VERSION;{self.options.cuda};HOST_COMPILER;{self.first['host_compiler']}"
        pin += f";CUDNN;{self.options.cudnn}" if self.options.cudnn else ""
        by_hand = {
            "CMAKE_CUDA_COMPILER": self.first["nvcc"],
            "CMAKE_CUDA_HOST_COMPILER": self.first["host_compiler"],
            "CUDAToolkit_ROOT": self.first["prefix"],
            "CMAKE_CUDA_ARCHITECTURES": ";".join(self.first["architectures"]),
        }
        flags = {
            "cuda-provision": [f"-DPIN={pin}", f"-DCMAKE_MODULE_PATH={REPOSITORY}/cmake"],
            "toolkit set by hand": [f"-D{name}={value}" for name, value in by_hand.items()],
        }

        def configure(name: str, afresh: bool) -> Callable[[], Cost]:
            def run() -> Cost:
                if afresh:
                    (self.folder(name) / "CMakeLists.txt").write_text(PROJECT)
                    (self.work / name / "app.cu").write_text("int main() {}\n")
                return measure(["cmake", "-S.", "-Bbuild", "-GNinja", *flags[name]], self.work / name)

            return run

        subprocess.run(self.install, cwd=self.folder("run"), check=True, capture_output=True)
        self.compare("Second project, whole configure", {name: configure(name, True) for name in flags}, 5)
        self.compare("Reconfigure", {name: configure(name, False) for name in flags}, 21)


@contextlib.contextmanager
def served(mirror: str) -> Iterator[tuple[str, Server | None]]:
    if "://" in mirror:
        yield mirror.rstrip("/"), None
    else:
        with Server(mirror) as server:
            yield server.url, server


def main() -> None:
    groups = ["first_install", "second_project", "configure"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mirror")
    parser.add_argument("--cuda", default="11.8")
    parser.add_argument("--cudnn", default="8.9", help="empty for none")
    parser.add_argument(
        "--helper", default=str(REPOSITORY / "build/bin/cuda-provision"), type=os.path.abspath
    )
    parser.add_argument("--rate", type=float, help="limit a folder's server to so many MB/s")
    parser.add_argument("--runs", type=int, default=1, help="of each first install")
    parser.add_argument("--only", action="append", choices=[*groups, "cores"])
    parser.add_argument("--quick", action="store_true", help="leave out CMake's and NVIDIA's baselines")
    options = parser.parse_args()
    with served(options.mirror) as (url, server), tempfile.TemporaryDirectory() as work:
        if options.rate and not server:
            sys.exit("--rate needs a mirror that is a folder")
        bench = Bench(options, url, Path(work))
        if server and options.rate:
            server.rate = options.rate * 1e6
        for group in options.only or groups:
            getattr(bench, group)()


if __name__ == "__main__":
    main()
