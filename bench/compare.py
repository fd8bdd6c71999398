"""Runs cuda-provision and the usual ways of getting CUDA in turn, and prints the ratios.

    bench/run MIRROR [--cuda 11.8] [--cudnn 8.9] [--rate MB_PER_S] [--only GROUP]...

MIRROR is a URL, or a folder, which is then served on loopback. docs/performance.md has the method.
"""

import argparse
import contextlib
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from baselines import (
    Archive,
    bare_download,
    cmake_commands,
    micromamba_to_one_kernel,
    nvidia_script,
    pip_to_one_kernel,
    shell_pipeline,
    then_one_kernel,
)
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
    def __init__(self, options: argparse.Namespace, url: str, server: Server | None, work: Path) -> None:
        self.server = server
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
        self.lock = Path(self.first["lock_file"]).read_text()
        self.install = [options.helper, "install", *self.request]
        if not options.find_compiler:
            self.install += ["--host-compiler", self.first["host_compiler"]]
        self.archives = [
            Archive(
                f"{url}/compute/{a['product']}/redist",
                a["relative_path"],
                a["sha256"],
                a["name"],
                a.get("release", self.first["cuda_version"]),
            )
            for a in json.loads(self.lock)["archives"].values()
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
        columns = f"{'seconds':>9}{'/ ours':>8}{'memory MiB':>12}{'own':>6}{'disk MiB':>10}{'served MiB':>12}"
        print(f"\n{title:<34}{columns}   (median of {runs})")
        ours = statistics.median(cost.seconds for cost in next(iter(costs.values())))
        for name, each in costs.items():
            seconds = statistics.median(cost.seconds for cost in each)
            memory, disk = max(cost.memory for cost in each), max(cost.disk for cost in each)
            own = max(cost.own_memory for cost in each)
            sizes = f"{memory / 2**20:12.0f}{own / 2**20:6.0f}{disk / 2**20:10.1f}"
            sizes += f"{max(cost.downloaded for cost in each) / 2**20:12.1f}"
            print(f"  {name:<32}{seconds:9.3f}{seconds / ours:8.2f}{sizes}", flush=True)

    def afresh(self, command: Command, lock: str = "") -> Callable[[], Cost]:
        def run() -> Cost:
            folder = self.folder("run")
            if lock:
                (folder / "cuda-provision.lock").write_text(lock)
            sent = self.server.sent if self.server else 0
            cost = measure(command, folder)
            cost.downloaded = self.server.sent - sent if self.server else 0
            return cost

        return run

    def first_install(self) -> None:
        ours = [*self.install, "--cache", "store"]
        contenders = {"cuda-provision, from a lock": self.afresh(ours, self.lock)}
        if self.options.rate:
            contenders["bare download"] = self.afresh(bare_download(self.archives))
        else:
            contenders["cuda-provision, with no lock"] = self.afresh(ours)
            contenders["curl | xz -T0 | tar"] = self.afresh(shell_pipeline(self.archives))
            if not self.options.quick:
                contenders["CMake's commands"] = self.afresh(cmake_commands(self.archives, self.work))
                contenders["nvidia-binarchive"] = self.afresh(nvidia_script(self.archives, self.options.cuda))
        self.compare("First install", contenders, self.options.runs)

    def first_kernel(self) -> None:
        contenders = {}
        for source in ("nvidia", "conda", "pip"):
            install = [
                self.options.helper,
                "install",
                "--cuda",
                "13.0",
                "--sources",
                source,
                "--cache",
                "store",
            ]
            folder = self.folder("run")
            subprocess.run(install, cwd=folder, check=True, capture_output=True)
            command = then_one_kernel(shlex.join(install), ".cuda/current/bin/nvcc")
            lock = (folder / "cuda-provision.lock").read_text()
            contenders[f"cuda-provision, from {source}"] = self.afresh(command, lock)
        contenders["micromamba"] = self.afresh(micromamba_to_one_kernel("13.0"))
        contenders["pip"] = self.afresh(pip_to_one_kernel("13.0"))
        self.compare("Empty store to one kernel", contenders, self.options.runs)

    def helper_build(self) -> None:
        script = REPOSITORY / "cmake/CudaProvision/print_helper.cmake"
        command: Command = [
            "env",
            "-u",
            "CUDA_PROVISION_EXECUTABLE",
            "CUDA_PROVISION_CACHE=store",
            "cmake",
            "-P",
            script,
        ]
        self.compare("The helper's first build", {"cuda-provision": self.afresh(command)}, self.options.runs)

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
    groups = ["first_install", "first_kernel", "second_project", "configure"]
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
    parser.add_argument("--runs", type=int, default=3, help="of each first install")
    parser.add_argument(
        "--find-compiler", action="store_true", help="time the search for a host compiler too"
    )
    parser.add_argument("--only", action="append", choices=[*groups, "cores", "helper_build"])
    parser.add_argument("--quick", action="store_true", help="leave out CMake's and NVIDIA's baselines")
    options = parser.parse_args()
    with served(options.mirror) as (url, server), tempfile.TemporaryDirectory() as work:
        if options.rate and not server:
            sys.exit("--rate needs a mirror that is a folder")
        bench = Bench(options, url, server, Path(work))
        if server and options.rate:
            server.rate = options.rate * 1e6
        for group in options.only or groups:
            getattr(bench, group)()


if __name__ == "__main__":
    main()
