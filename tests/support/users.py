"""Several users of one machine. Only root can act as them."""

import copy
import os
import shutil
import subprocess
import sys

from .machine import HELPER

GROUP = 64000
ALICE, BOB, ROOT = 64001, 64002, 0


def can_act_as_others():
    if os.geteuid() != 0:
        return False
    try:
        # The stand-in nvcc runs on this Python.
        return subprocess.run([sys.executable, "-IS", "-c", ""], user=ALICE).returncode == 0
    except PermissionError:
        return False


def as_user(machine, user, umask=0o007):
    """The same machine, as that user sees it."""
    seen = copy.copy(machine)
    seen.env = machine.env | {"STANDIN_NVCC_LOG": None}
    seen.identity = {"user": user, "group": user, "extra_groups": [GROUP] if user else [], "umask": umask}
    seen.helper_program = machine.root / "cuda-provision"
    if not seen.helper_program.exists():
        shutil.copy(HELPER, seen.helper_program)
    return seen


def folder_of_the_group(path):
    path.mkdir(exist_ok=True)
    os.chown(path, -1, GROUP)
    path.chmod(0o2770)
    return path


def folder_of(user, path, mode=0o700):
    path.mkdir(exist_ok=True)
    os.chown(path, user, user)
    path.chmod(mode)
    return path
