"""A Windows machine under Wine: the released helper, CMake, Ninja, and stand-ins for Visual Studio."""

import json
import os
import shutil
import subprocess
import zipfile
from collections import namedtuple
from pathlib import Path

WORK = Path(os.environ.get("CUDA_PROVISION_TEST_WINE", ""))
Call = namedtuple("Call", "program include lib words")

# As Microsoft's: it adds to what is there, and takes the default toolset unless it is told another.
VCVARSALL = r"""@echo off
echo vcvarsall %*>>"%STANDIN_LOG%"
set "VCToolsVersion={default}"
if "%2"=="-vcvars_ver" set "VCToolsVersion=%3"
set "VCToolsInstallDir={instance}\VC\Tools\MSVC\%VCToolsVersion%"
set "INCLUDE=%VCToolsInstallDir%\include;%INCLUDE%"
set "LIB=%VCToolsInstallDir%\lib\x64;%LIB%"
set "PATH=%VCToolsInstallDir%\bin\Hostx64\x64;%PATH%"
{afterwards}
echo [vcvarsall.bat] Environment initialized for: 'x64'
"""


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
        self.instances.append(
            {
                "installationPath": windows_path(instance),
                "installationVersion": release,
                "isPrerelease": preview,
            }
        )
        shutil.copy(WORK / "standin.exe", self.installer / "vswhere.exe")
        (self.installer / "all.json").write_text(json.dumps(self.instances))
        released = [each for each in self.instances if not each["isPrerelease"]]
        (self.installer / "released.json").write_text(json.dumps(released))
        return folders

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
