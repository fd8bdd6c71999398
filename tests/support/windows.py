"""A Windows machine under Wine: the released helper, CMake, Ninja, and stand-ins for Visual Studio."""

import hashlib
import json
import os
import shutil
import subprocess
import zipfile
from collections import namedtuple
from pathlib import Path

from .packages import zip_bytes
from .toolkits import write_tree

WORK = Path(os.environ.get("CUDA_PROVISION_TEST_WINE", ""))
Call = namedtuple("Call", "program include lib words")

# As Microsoft's: it adds to what is there, and takes the default toolset unless it is told another.
VCVARSALL = r"""@echo off
echo vcvarsall %*>>"%STANDIN_LOG%"
set "VCToolsVersion={default}"
if defined VCVARS_USER_VERSION set "VCToolsVersion=%VCVARS_USER_VERSION%"
if "%2"=="-vcvars_ver" set "VCToolsVersion=%3"
set "VCToolsInstallDir={instance}\VC\Tools\MSVC\%VCToolsVersion%"
set "INCLUDE=%VCToolsInstallDir%\include;%INCLUDE%"
set "LIB=%VCToolsInstallDir%\lib\x64;%LIB%"
set "PATH=%VCToolsInstallDir%\bin\Hostx64\x64;%PATH%"
{afterwards}
echo [vcvarsall.bat] Environment initialized for: 'x64'
"""
OLD, NEW, TOO_NEW = "14.38.33130", "14.44.35207", "14.50.35717"  # toolsets, for CUDA 13.0


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows:
    def __init__(self, root):
        self.root = root
        self.project = root / "José 项目"
        self.project.mkdir()
        shutil.copy(WORK / "locked/cuda-provision.lock", self.project)
        (archive,) = (WORK / "files").glob("*.zip")
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(root)
        self.helper = root / archive.stem / "bin/cuda-provision.exe"
        self.instances = []
        self.path = [self.helper.parent, WORK / "tools/cmake/data/bin", WORK / "tools/bin"]
        self.env = {name: os.environ[name] for name in ("HOME", "PATH", "WINEPREFIX", "WINEDEBUG", "LC_ALL")}
        self.env |= {
            "STANDIN_LOG": windows_path(root / "calls"),
            "CUDA_PROVISION_CACHE": windows_path(root / "store"),
            "CUDA_PROVISION_MIRROR": windows_path(WORK / "mirror"),
            "CUDA_PROVISION_SOURCES": "pip",
            "CUDA_PROVISION_SMOKE": "off",  # no stand-in can link a program
        }
        self.installer = Path(
            self.env["WINEPREFIX"], "drive_c/Program Files (x86)/Microsoft Visual Studio/Installer"
        )
        shutil.rmtree(self.installer, ignore_errors=True)
        self.installer.mkdir(parents=True)

    def add_visual_studio(self, release, toolsets, preview=False, afterwards=""):
        """The last toolset is the default. Returns each toolset's folder."""
        instance = self.root / f"Visual Studio {release}"
        folders = [instance / "VC/Tools/MSVC" / version for version in toolsets]
        for folder in folders:
            for name in ("include", "lib/x64", "bin/Hostx64/x64", "bin/Hostx86/x86"):
                (folder / name).mkdir(parents=True)
            for name in ("cl", "link", "lib", "rc", "mt"):
                shutil.copy(WORK / "standin.exe", folder / f"bin/Hostx64/x64/{name}.exe")
            shutil.copy(WORK / "standin.exe", folder / "bin/Hostx86/x86/cl.exe")
        scripts = instance / "VC/Auxiliary/Build"
        scripts.mkdir(parents=True)
        text = VCVARSALL.format(default=toolsets[-1], instance=windows_path(instance), afterwards=afterwards)
        (scripts / "vcvarsall.bat").write_text(text, newline="\r\n")
        (scripts / "vcvars64.bat").write_text('@call "%~dp0vcvarsall.bat" x64 %*\r\n')
        (scripts / "Microsoft.VCToolsVersion.default.txt").write_text(toolsets[-1] + "\r\n")
        for version in toolsets[:-1]:
            name = version[:5] + ".17.14"  # as the installer calls it
            (scripts / name).mkdir()
            (scripts / name / f"Microsoft.VCToolsVersion.{name}.txt").write_text(version)
            (scripts / name / f"Microsoft.VCToolsVersion.{name}.props").touch()
        (instance / "MSBuild/Current/Bin").mkdir(parents=True)
        shutil.copy(WORK / "standin.exe", instance / "MSBuild/Current/Bin/MSBuild.exe")
        self.instances.append(
            {
                "installationPath": windows_path(instance),
                "installationVersion": release,
                "isPrerelease": preview,
            }
        )
        shutil.copy(WORK / "standin.exe", self.installer / "vswhere.exe")
        released = [each for each in self.instances if not each["isPrerelease"]]
        for name, listed in {"all": self.instances, "released": released}.items():
            (self.installer / f"{name}.json").write_text(json.dumps(listed))
            (self.installer / f"{name}.txt").write_text("".join(f"{i['installationPath']}\n" for i in listed))
        return folders

    def open_developer_prompt(self, toolset, programs="Hostx64/x64"):
        self.path.insert(0, toolset / "bin" / programs)
        self.env |= {"INCLUDE": windows_path(toolset / "include"), "LIB": windows_path(toolset / "lib/x64")}

    def use_chinese_code_page(self):
        """Code page 936 has every character of the project's name, and the usual 1252 does not."""
        self.env |= {"LC_ALL": "zh_CN.UTF-8", "LOCPATH": str(WORK / "locales")}

    def add_python(self):
        self.path.append(WORK / "python")
        self.env |= {"PYTHONPATH": windows_path(WORK / "tools"), "PYTHONDONTWRITEBYTECODE": "1"}

    def add_msbuild_files(self):
        """No wheel has them, so the lock gets a stand-in for NVIDIA's archive."""
        folder = "visual_studio_integration/MSBuildExtensions"
        data = zip_bytes({f"{folder}/CUDA 13.0.{ending}": b"<Project/>" for ending in ("props", "targets")})
        sha256 = hashlib.sha256(data).hexdigest()
        write_tree(WORK / "mirror/cuda-provision/archives" / sha256, {"msbuild.zip": data})
        file = self.project / "cuda-provision.lock"
        lock = json.loads(file.read_text())
        changes = {"name": "msbuild", "file": "msbuild.zip", "sha256": sha256, "size": len(data)}
        lock["archives"]["msbuild"] = [*lock["archives"].values()][0] | changes | {"components": ["msbuild"]}
        for entry in lock["entries"]:
            entry["archives"].append("msbuild")
            entry["components"].append("msbuild")
        file.write_text(json.dumps(lock))

    def write(self, files):
        write_tree(self.project, {name: text.encode() for name, text in files.items()})

    def compile_with_mingw(self, *words, output="app.exe"):
        """For a test that needs a real program, which no stand-in can link."""
        (include,) = self.project.glob(".cuda/13.*/include")
        compiler = WORK.parent / "release/windows/compiler/bin/x86_64-w64-mingw32-g++"
        command = [compiler, "-static", "-w", "-I", include, *words, "-o", output]
        subprocess.run(command, cwd=self.project, check=True)

    def run_batch(self, *lines, fails=False):
        """Returns all that the lines printed. Python under Wine needs cmd to open its output."""
        (self.project / "lines.cmd").write_text("".join(f"@{line}\r\n" for line in lines))
        process = self.start("cmd", "/c", "lines.cmd <nul >said.txt 2>&1")
        status = process.wait(timeout=300)
        said = (self.project / "said.txt").read_text(errors="replace")
        assert (status != 0) == fails, said
        return said

    def start(self, *words):
        # To files, as Wine's own services would keep a pipe open.
        env = self.env | {"WINEPATH": ";".join(map(windows_path, self.path))}
        with open(self.root / "out", "w") as out, open(self.root / "err", "w") as err:
            return subprocess.Popen(
                ["wine", *map(str, words)],
                cwd=self.project,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )

    def finish(self, process, fails=False):
        status = process.wait(timeout=300)
        self.out, self.err = ((self.root / name).read_text(errors="replace") for name in ("out", "err"))
        assert (status != 0) == fails, self.out + self.err
        return self.err if fails else self.out

    def run(self, *words, fails=False):
        """Returns what it printed: on a failure, to stderr."""
        return self.finish(self.start(*words), fails)

    def install(self, *flags, fails=False):
        answer = self.run("cuda-provision", "install", "--cuda=13.0", "--json", *flags, fails=fails)
        return answer if fails else json.loads(answer)

    def take_calls(self):
        """The stand-ins' calls since the last time."""
        log = self.root / "calls"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        rows = [[*line.split("\t"), "", ""] for line in lines]
        return [Call(row[0], row[1], row[2], row[3:-2]) for row in rows]

    def check_calls_used(self, toolset):
        """Each call of the toolset's programs since the last time ran in that toolset's environment."""
        calls = [call for call in self.take_calls() if "\\VC\\Tools\\" in call.program]
        calls = [call for call in calls if call.words[:1] != ["-E"]]  # nvcc asks for the version first
        assert any("kernel" in " ".join(call.words) and "-c" in call.words for call in calls)
        for call in calls:
            assert call.program.startswith(windows_path(toolset))
            assert call.include.startswith(windows_path(toolset / "include")), call
            assert call.lib.startswith(windows_path(toolset / "lib/x64")), call
        return calls
