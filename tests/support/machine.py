"""A user's machine in a temporary folder: a home, a store, a project and a clean environment."""

import json
import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

from . import toolkits
from .toolkits import Link, Program

REPOSITORY = Path(__file__).resolve().parents[2]
HELPER = os.environ.get("CUDA_PROVISION_TEST_HELPER", str(REPOSITORY / "build/bin/cuda-provision"))
CMAKE = os.environ.get("CUDA_PROVISION_TEST_CMAKE", "cmake")
MESON = os.environ.get("CUDA_PROVISION_TEST_MESON", "meson")
TOOLKIT_LIBRARY = re.compile(r"/lib(cudart|cublas|cudnn|nvrtc|curand)[^/]*\.so")


class Machine:
    def __init__(self, root, mirror, keep_environment=False):
        self.root = root
        self.project = root / "project"
        self.store = root / "store"
        self.build_folder = root / "build"
        self.launcher = []
        self.helper_program = HELPER
        self.identity = {}
        self.cmake = CMAKE
        self.project.mkdir()
        (root / "home").mkdir()
        kept = "" if keep_environment else r"PATH$|PYTHONPATH|[A-Z]*SAN_OPTIONS"
        self.env = {name: value for name, value in os.environ.items() if re.match(kept, name)}
        self.env |= {
            "CUDA_PROVISION_CACHE": str(self.store),
            "CUDA_PROVISION_MIRROR": str(mirror),
            "CUDA_PROVISION_EXECUTABLE": HELPER,
            "STANDIN_NVCC_LOG": str(root / "nvcc.log"),
            "LC_ALL": "C.UTF-8",
        }
        if not keep_environment:
            self.env["HOME"] = str(root / "home")

    @property
    def lock(self):
        return self.project / "cuda-provision.lock"

    def start(self, *words, cwd=None, **env):
        merged = {name: str(value) for name, value in (self.env | env).items() if value is not None}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [str(word) for word in (*self.launcher, *words)]
        return subprocess.Popen(command, cwd=cwd or self.project, env=merged, **pipes, **self.identity)

    def run(self, *words, status=0, **options):
        process = self.start(*words, **options)
        out, err = process.communicate(timeout=1500)
        assert status is None or process.returncode == status, f"{out[-3000:]}\n{err}"
        result = subprocess.CompletedProcess(words, process.returncode, out, err)
        result.text = out + err
        return result

    def helper(self, line, *more, **options):
        return self.run(self.helper_program, *line.split(), *more, **options)

    def json(self, line, *more, **options):
        return json.loads(self.helper(line, *more, "--json", **options).stdout)

    def install(self, line="--cuda 12.9", *more, **options):
        return Path(self.json("install " + line, *more, **options)["prefix"])

    def refused(self, line, *more, status=1, **options):
        """The error of a command that must fail, and must change neither lock nor prefixes."""
        before = (self.lock.exists() and self.lock.read_bytes(), self.prefixes())
        error = self.helper(line, *more, status=status, **options).stderr
        assert "error: " in error and "hint: " in error
        assert (self.lock.exists() and self.lock.read_bytes(), self.prefixes()) == before
        return error

    def prefixes(self):
        return sorted(self.project.glob(".cuda/[0-9]*"))

    def another_project(self, name="second"):
        (self.root / name).mkdir()
        return self.root / name

    def add_program(self, name, script):
        toolkits.write_tree(self.root / "bin", {name: Program(f"#!/bin/sh\n{script}\n".encode())})
        if not self.env["PATH"].startswith(str(self.root)):
            self.env["PATH"] = f"{self.root / 'bin'}:{self.env['PATH']}"
        return self.root / "bin" / name

    def only_programs(self, *names):
        """Leaves on PATH just these, the basic tools, and what add_program adds."""
        for name in (*names, "sh", "dirname", "as", "ld", "cat", "cp", "mkdir"):
            toolkits.write_tree(self.root / "bin", {name: Link(shutil.which(name))})
        self.env["PATH"] = str(self.root / "bin")

    def add_driver(self, version="580.95.05", highest=13000, gpus="90", init=0):
        code = toolkits.compiled(toolkits.standin("libcuda.cpp"), "-shared", "-Wl,-soname,libcuda.so.1")
        folder = self.root / f"driver-{version}"
        if not folder.exists():
            toolkits.write_tree(
                folder, {f"libcuda.so.{version}": code, "libcuda.so.1": Link(f"libcuda.so.{version}")}
            )
        self.env |= {
            "LD_LIBRARY_PATH": folder,
            "STANDIN_HIGHEST": highest,
            "STANDIN_GPUS": gpus,
            "STANDIN_INIT": init,
        }

    def name_other_toolkit(self, root):
        """Points every variable that could leak a toolkit at this one."""
        self.env |= dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT", "CMAKE_PREFIX_PATH"), root)
        self.env |= dict.fromkeys(("LIBRARY_PATH", "LD_LIBRARY_PATH"), root / "lib64")
        self.env |= {"CUDACXX": root / "bin/nvcc", "PATH": f"{root}/bin:{self.env['PATH']}"}

    def copy_project(self, name, folder=None):
        self.project = self.root / (folder or name)
        shutil.copytree(REPOSITORY / "tests/projects/common", self.project)
        shutil.copytree(REPOSITORY / "tests/projects" / name, self.project, dirs_exist_ok=True)
        return self.project

    def write_project(self, lines, folder="written"):
        """The common sources, and a CMakeLists.txt that goes on with these lines after the call."""
        self.copy_project("cxx_only", folder)
        head = "cmake_minimum_required(VERSION 3.24)\ninclude(CudaProvision)\ncuda_provision(${PIN})\n"
        (self.project / "CMakeLists.txt").write_text(head + textwrap.dedent(lines))
        return self.project

    def write_meson_project(self, options, lines):
        """A meson.build that pins with these options of our subproject, and goes on with the lines."""
        toolkits.write_tree(self.project, {"subprojects/cuda-provision": Link(str(REPOSITORY))})
        head = f"project('p', 'cpp')\nsubproject('cuda-provision', default_options: {options.split()})\n"
        (self.project / "meson.build").write_text(head + lines)

    def dynamic_section(self, file, tag):
        return re.findall(rf"\((?:{tag})\).*\[(.*)\]", self.run("readelf", "-d", file).stdout)

    def configure(self, pin=None, *flags, generator="Ninja", **options):
        words = [
            self.cmake,
            "-S",
            self.project,
            "-B",
            self.build_folder,
            "-G",
            generator,
            "--no-warn-unused-cli",
        ]
        words += ["-Werror=dev", "-Werror=deprecated"]
        if pin:
            words += [f"-DCMAKE_MODULE_PATH={REPOSITORY}/cmake", "-DPIN=" + ";".join(pin.split())]
        return self.run(*words, *flags, **options)

    def build(self, *flags, **options):
        return self.run(
            self.cmake, "--build", self.build_folder, "--verbose", "--parallel", "2", *flags, **options
        )

    def cached(self, name):
        found = re.search(rf"^{name}:\w+=(.*)$", (self.build_folder / "CMakeCache.txt").read_text(), re.M)
        return found and found[1]

    def check_program(self, program, series, prefix=None, loads=("cudart",), emulator=(), **options):
        """Runs a test project's program: it was built for this CUDA, and loads only from the prefix."""
        output = self.run(*emulator, self.build_folder / program, **options).stdout
        assert f"headers {series}\n" in output
        root = Path(prefix or self.cached("CUDA_PROVISION_ROOT")).resolve()
        loaded = {line for line in output.splitlines() if TOOLKIT_LIBRARY.search(line)}
        assert [path for path in loaded if not Path(path).is_relative_to(root)] == []
        assert {TOOLKIT_LIBRARY.search(path)[1] for path in loaded} >= set(loads)
        if self.cached_pin():
            self.helper("audit", self.build_folder, self.build_folder / program)
        return output

    def cached_pin(self):
        """Whether the build folder knows its pin."""
        if (self.build_folder / "CMakeCache.txt").exists():
            return bool(self.cached("_CUDA_PROVISION_FOLDER"))
        return (self.build_folder / "meson-private/cuda-provision.json").exists()


def copy_of_checkout(folder):
    """What a project vendors."""
    folder.mkdir(parents=True)
    for (
        name
    ) in "CMakeLists.txt VERSION meson.build meson_options.txt cmake meson provider toolchains".split():
        (shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy)(REPOSITORY / name, folder / name)
    return folder


def snapshot(*folders):
    """Changes if any file below the folders is written, replaced, added or removed."""
    paths = (path for folder in folders for path in Path(folder).rglob("*") if not path.is_dir())
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ino) for path in paths}


def overwrite(file, data):
    """As a user patches a read-only file: in place, so that its hard links change too."""
    file.chmod(file.stat().st_mode | 0o200)
    file.write_bytes(data)


def set_aside_files(prefix_folder):
    return {path.name: path.read_bytes() for path in prefix_folder.glob("set-aside/**/*") if path.is_file()}


def toolkit_files(prefix):
    return (prefix / ".inventory").read_text()
