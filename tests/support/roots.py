"""A user's machine inside a bare root of a distribution, which scripts/test-distros has made."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from .machine import CMAKE, REPOSITORY, Machine, copy_of_checkout

ROOTS = os.environ.get("CUDA_PROVISION_TEST_ROOTS")
RELEASE = os.environ.get("CUDA_PROVISION_TEST_RELEASE")


class Root:
    """A copy of a root, with one folder that both sides see. Its users share a store and a module."""

    def __init__(self, debian):
        self.debian = debian
        self.folder = Path(tempfile.mkdtemp(dir=ROOTS, prefix="copy-"))
        subprocess.run(["cp", "--archive", f"{ROOTS}/{debian}/.", self.folder], check=True)
        self.shared = Path(tempfile.mkdtemp(dir="/var/tmp", prefix="cuda-provision-"))
        self.module = copy_of_checkout(self.shared / "cuda-provision") / "cmake"
        self.path = ["/usr/bin", "/bin"]
        if debian == "11":
            self.path.insert(0, shutil.copytree(Path(CMAKE).parents[1], self.shared / "cmake") / "bin")
        shutil.chown(self.shared, "nobody")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.folder)
        shutil.rmtree(self.shared)

    def launcher(self, user):
        return ["unshare", "--mount", REPOSITORY / "tests/distros/enter-root", self.folder, self.shared, user]

    def as_root(self, script, **env):
        env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", **proxies(), **env}
        command = [*self.launcher("root:root"), "sh", "-ec", script]
        result = subprocess.run(command, cwd=self.shared, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout[-5000:] + result.stderr[-5000:]
        return result.stdout

    def add_released_helper(self):
        (tarball,) = Path(RELEASE).glob(
            f"*-{(REPOSITORY / 'VERSION').read_text().strip()}-linux-x86_64.tar.gz"
        )
        with tarfile.open(tarball) as tar:
            tar.extractall(self.shared)
        self.path.insert(0, self.shared / tarball.name.removesuffix(".tar.gz") / "bin")

    def add_zlib_headers(self):
        """Unpacked by hand, so that it works with and without apt-get."""
        self.as_root(
            "apt-get update -qq; apt-get download -qq zlib1g-dev; dpkg-deb --fsys-tarfile zlib1g-dev* |"
            " tar -x --keep-directory-symlink -C /; find /var/lib/apt/lists -type f -delete"
        )

    def machine(self, mirror, project):
        machine = Machine(Path(tempfile.mkdtemp(dir=self.shared)), mirror)
        machine.copy_project(project, "my project")
        subprocess.run(["chown", "-R", "nobody", machine.root], check=True)
        machine.store, machine.cmake = self.shared / "store", "cmake"
        machine.launcher = self.launcher("nobody:nogroup")
        machine.env |= proxies() | {
            "PATH": ":".join(map(str, self.path)),
            "CUDA_PROVISION_CACHE": machine.store,
            "CUDA_PROVISION_EXECUTABLE": None,
        }
        return machine


def proxies():
    return {name: value for name, value in os.environ.items() if re.fullmatch(r"(?i)\w+_proxy", name)}
