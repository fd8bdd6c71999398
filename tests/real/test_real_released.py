"""What the helper of a released commit wrote, with real binaries in it, opens with no network."""

import shutil
import subprocess

import pytest

from support.machine import REPOSITORY, snapshot, toolkit_files

pytestmark = [pytest.mark.real, pytest.mark.large, pytest.mark.needs_mirror]

RELEASE = "9dac428"


@pytest.fixture(scope="module")
def released_helper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    sources = subprocess.run(["git", "-C", REPOSITORY, "archive", RELEASE], capture_output=True)
    if sources.returncode:
        pytest.skip(f"this checkout does not have the commit {RELEASE}")
    subprocess.run(["tar", "x"], input=sources.stdout, cwd=folder, check=True)
    subprocess.run("cmake -B build -G Ninja && cmake --build build", shell=True, cwd=folder, check=True)
    return folder / "build/bin/cuda-provision"


def test_released_lock_and_store_build_a_program_offline(real_machine, released_helper):
    machine = real_machine
    machine.env["CUDA_PROVISION_CACHE"] = machine.store = machine.root / "store"
    cudnn = shutil.copy(next(machine.server.root.rglob("cudnn-*8.9*.tar.xz")), machine.root / "cudnn.tar.xz")
    todays_helper, machine.helper_program = machine.helper_program, released_helper
    requests = [f"--cuda 11.8 --cudnn 8.9 --archive {cudnn}", "--cuda 12.9", "--cuda 13.0"]
    old_files = [toolkit_files(machine.install(request)) for request in requests]
    lock = machine.lock.read_bytes()
    cudnn.unlink()

    machine.helper_program = todays_helper
    machine.env["CUDA_PROVISION_OFFLINE"] = "1"
    machine.server.requests.clear()
    before = snapshot(machine.store / "v1/trees")
    machine.copy_project("basic")
    machine.lock.write_bytes(lock)
    assert [toolkit_files(machine.install(request)) for request in requests] == old_files
    machine.configure(f"VERSION 11.8 CUDNN 8.9 ARCHIVES {cudnn}", CUDA_PROVISION_LOCKED=1)
    machine.build()
    machine.check_program("app", "11.8", loads=("cudart", "cudnn"))
    machine.helper("verify")
    assert machine.lock.read_bytes() == lock and snapshot(machine.store / "v1/trees") == before
    assert machine.server.requests == []
