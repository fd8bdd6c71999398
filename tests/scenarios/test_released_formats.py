"""Locks and stores that a release wrote open whole. tests/samples/README.md describes the samples."""

import hashlib
import json
import platform
import shutil

import pytest

from support.machine import REPOSITORY, snapshot, toolkit_files

SAMPLE = REPOSITORY / "tests/samples/0.1.0"
PREFIXES = json.loads((SAMPLE / "prefixes.json").read_text())

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the samples are for x86-64")


@pytest.fixture
def released(machine):
    """The old lock and store, with no network."""
    shutil.copy(SAMPLE / "cuda-provision.lock", machine.lock)
    machine.run("tar", "xf", SAMPLE / "store.tar.xz", "-C", machine.root)
    machine.add_program("aarch64-linux-gnu-g++", 'exec g++ -D__aarch64__ "$@"')
    machine.env |= {"CUDA_PROVISION_OFFLINE": 1, "CUDA_PROVISION_MIRROR": "http://127.0.0.1:1"}
    return machine


def check_installs(machine, flags=""):
    for request, inventory in PREFIXES.items():
        prefix = machine.install(f"{request} {flags} --smoke {'off' if 'sbsa' in request else 'auto'}")
        assert hashlib.sha256(toolkit_files(prefix).encode()).hexdigest() == inventory, request


@pytest.mark.parametrize("flags", ["", "--locked"])
def test_old_lock_and_store_give_the_same_prefixes_and_stay_as_they_are(released, flags):
    before = snapshot(released.store / "v1/trees")
    check_installs(released, flags)
    released.helper(f"lock {flags}")
    released.helper("verify")
    assert released.lock.read_bytes() == (SAMPLE / "cuda-provision.lock").read_bytes()
    assert snapshot(released.store / "v1/trees") == before


def test_first_change_moves_the_whole_lock_to_the_new_format(released):
    def pins(entries):
        keys = (
            "source",
            "name",
            "version",
            "sha256",
            "size",
            "file",
            "relative_path",
            "build",
            "distribution",
        )
        return sorted(
            repr(
                (
                    e["platform"],
                    e["cuda_version"],
                    e["cudnn_version"],
                    e["components"],
                    [[a.get(k) for k in keys] for a in e["archives"]],
                )
            )
            for e in entries
        )

    old = pins(json.loads(released.lock.read_text())["entries"])
    added = pins(released.json("lock --cuda 11.8")["entries"])
    assert json.loads(released.lock.read_text())["format"] == 2
    assert pins(released.json("lock --locked")["entries"]) == sorted(old + added)
    check_installs(released, "--locked")


def test_pruning_keeps_the_tools_of_a_cross_build(released):
    released.helper("lock --cuda 12.9 --platform linux-sbsa --prune")
    released.install("--platform linux-sbsa --locked --smoke off")


def test_old_store_serves_a_project_with_no_lock(released):
    released.lock.unlink()
    assert released.json("install --cuda 11.8 --cudnn 8.9")["cudnn_version"] == "8.9.7.29"


@pytest.mark.parametrize("has_facts", [True, False])
def test_gc_keeps_the_old_stores_copy_of_a_users_file(released, has_facts):
    if not has_facts:
        shutil.rmtree(released.store / "v1/facts")
    assert bool(released.json("gc")["removed"]) == has_facts
    assert list(released.store.rglob("libcurand.so.13*"))
