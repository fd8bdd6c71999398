"""The real micromamba that the catalog pins, and a mirror's answer to a request for it."""

import functools
import hashlib
import json
import shutil
from pathlib import Path

import pytest

from .machine import REPOSITORY

RELEASE = json.loads((REPOSITORY / "provider/catalog/data/micromamba.json").read_text())
SHA256 = RELEASE["builds"]["linux-64"]["sha256"]
MIRROR_PATH = f"cuda-provision/archives/{SHA256}/micromamba-linux-64"


@functools.cache
def installed_program():
    """Its makers publish the very file that conda-forge packs."""
    found = shutil.which("micromamba")
    return Path(found) if found and hashlib.sha256(Path(found).read_bytes()).hexdigest() == SHA256 else None


def pinned_program():
    return installed_program() or pytest.skip(f"micromamba {RELEASE['version']} is not on PATH")


def serve(server, file):
    def send(handler):
        if handler.path == "/" + MIRROR_PATH:
            handler.send_file(file)
            return True

    server.fault = send


def requests_to(server):
    return [path for path, _ in server.requests if "micromamba" in path]
