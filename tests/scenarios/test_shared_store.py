"""One store, with several users, commands and releases at work in it."""

import json
import os
import shutil
import time

import pytest

from support import toolkits
from support.machine import HELPER, toolkit_files
from support.users import ALICE, BOB, ROOT, as_user, folder_of, folder_of_the_group


def user_with_a_project(machine, user, umask=0o007):
    seen = as_user(machine, user, umask)
    seen.project = folder_of(user, machine.root / f"project-{user}")
    return seen


@pytest.mark.parametrize("umask", [0o007, 0o022, 0o077])
def test_store_of_a_group(shared_machine, server, umask):
    folder_of_the_group(shared_machine.store)
    alice, bob = (user_with_a_project(shared_machine, user, umask) for user in (ALICE, BOB))
    files = toolkit_files(alice.install("--cuda 12.9 --components curand"))
    server.requests.clear()
    assert toolkit_files(bob.install("--cuda 12.9 --components curand")) == files
    assert server.archive_requests() == []
    bob.install("--cuda 13.0")
    bob.helper("verify")
    shutil.rmtree(bob.project / ".cuda")
    bob.helper("gc")
    assert [path.name for path in shared_machine.store.rglob("libcudart.so.*")] == ["libcudart.so.12.9.1"]
    shutil.rmtree(alice.project / ".cuda")
    alice.helper("gc")
    assert os.listdir(shared_machine.store / "v1/trees") == []


@pytest.mark.parametrize("umask", [0o022, 0o077])
def test_one_run_as_root_leaves_store_and_project_to_their_owner(shared_machine, umask):
    alice = user_with_a_project(shared_machine, ALICE, 0o022)
    alice.env["CUDA_PROVISION_CACHE"] = store = folder_of(ALICE, shared_machine.root / "cache") / "store"
    root = as_user(alice, ROOT, umask)
    prefix = root.install("--cuda 12.9")
    (prefix / "include/cuda.h").unlink()
    assert (alice.install("--cuda 12.9") / "include/cuda.h").exists()
    alice.install("--cuda 13.0")
    alice.helper("lock --prune")
    assert prefix.name in alice.helper("gc --prefixes").stdout
    assert not list(store.rglob("libcudart.so.12*")) and not list(alice.project.rglob("libcudart.so.12*"))


def test_root_gives_away_no_file_behind_a_link(shared_machine):
    folder_of(ALICE, shared_machine.store)
    alice = user_with_a_project(shared_machine, ALICE)
    alice.install()
    secret = shared_machine.root / "secret"
    secret.touch(0o600)
    lock = alice.project / ".cuda/.state/locks/stable"
    lock.unlink()
    lock.symlink_to(secret)
    as_user(alice, ROOT).install()
    assert (secret.stat().st_uid, secret.stat().st_mode & 0o777) == (0, 0o600)


def test_gc_beside_an_install_takes_no_new_prefix(machine):
    machine.helper("lock --cuda 13.0")
    process = machine.start(HELPER, "install", "--cuda=12.9")
    rounds_with_a_prefix = 0
    while process.poll() is None:
        rounds_with_a_prefix += bool(machine.prefixes())
        assert machine.json("gc --prefixes")["removed"] == []
    assert process.returncode == 0 and rounds_with_a_prefix > 0 and len(machine.prefixes()) == 1


def test_verify_beside_gc_sees_no_damage(machine, mirror):
    mirror.add_cccl_with("12.9.1", {f"include/many/{n}.h": b"%d" % n for n in range(1500)})
    for _ in range(4):
        machine.install("--cuda 12.9 --smoke off")
        machine.helper("lock --cuda 13.0 --prune")
        collector = machine.start(HELPER, "gc", "--prefixes")
        while collector.poll() is None:
            machine.helper("verify")
        machine.helper("gc --prefixes")


def test_killed_gc_leaves_no_heap(machine, mirror):
    mirror.add_cccl_with("12.9.1", {f"include/many/{n}.h": b"%d" % n for n in range(1500)})
    for watched in (".cuda/12.9*", "../store/v1/trees/*/files/cuda_cccl-archive"):
        machine.install("--cuda 12.9 --smoke off")
        machine.helper("lock --cuda 13.0 --prune")
        (folder,) = machine.project.glob(watched)
        collector = machine.start(HELPER, "gc", "--prefixes")
        while folder.exists():
            assert collector.poll() is None or not folder.exists()
        collector.kill()
        collector.communicate()
        machine.helper("gc --prefixes")
        assert list(machine.root.glob("[ps]*/**/many")) == []


def test_gc_removes_the_state_of_a_prefix_that_is_gone(machine):
    gone, kept = machine.install("--cuda 12.9"), machine.install("--cuda 13.0")
    assert (machine.project / ".cuda/.state/views" / gone.name).exists()
    shutil.rmtree(gone)
    machine.helper("gc --prefixes")
    for area in ("clangd", "stubs", "views"):
        assert os.listdir(machine.project / ".cuda/.state" / area) == [kept.name]


SLOW_AND_WITHOUT_LOCKS = b"""#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
extern "C" int flock(int, int) { errno = ENOLCK; return -1; }
extern "C" int remove(const char* path) {
  static bool first = true;
  if (strstr(path, ".held") && first) { first = false; usleep(atoi(getenv("PAUSE"))); }
  return reinterpret_cast<int (*)(const char*)>(dlsym(RTLD_NEXT, "remove"))(path);
}"""


def test_late_waiter_on_a_stale_lock_does_not_take_it_from_the_early_one(machine, server):
    """Both have seen that the holder is dead. One clears that away only when the other holds it."""
    archives = machine.json("lock --cuda 12.9")["entries"][0]["archives"]
    sha256 = next(archive["sha256"] for archive in archives if archive["name"] == "cuda_cccl")
    dead = machine.store / f"v1/locks/{sha256}.held/its-mark"
    dead.mkdir(parents=True)
    for path in (dead, dead.parent):
        os.utime(path, (0, 0))
    server.fault = lambda handler: "cuda_cccl" in handler.path and time.sleep(2)
    nfs = {"LD_PRELOAD": machine.root / "nfs.so"}
    source = SLOW_AND_WITHOUT_LOCKS.replace(b'".held"', f'"{sha256}.held"'.encode())
    (machine.root / "nfs.so").write_bytes(toolkits.compiled(source, "-shared"))
    waiters = [
        machine.start(
            HELPER, "install", "--cuda=12.9", cwd=machine.another_project(pause), PAUSE=pause, **nfs
        )
        for pause in ("500000", "1500000")
    ]
    assert [waiter.wait() for waiter in waiters] == [0, 0]
    assert sum("cuda_cccl" in path for path in server.archive_requests()) == 1


def leave_out_by_other_rules(machine, name):
    """Makes the store and the prefixes look as if a release that did not keep that file filled them."""
    for inventory in [
        *machine.store.glob("v1/trees/*/inventory"),
        *machine.project.glob(".cuda/*/.inventory"),
    ]:
        head, *lines = inventory.read_text().splitlines(keepends=True)
        if any(name in line for line in lines):
            inventory.write_text(
                "".join(["cuda-provision inventory 0\n", *(x for x in lines if name not in x)])
            )
            next(inventory.parent.rglob(name)).unlink()


@pytest.mark.parametrize("command", ["install", "verify --repair"])
def test_entry_of_other_rules_is_filled_again(machine, command):
    prefix = machine.install()
    leave_out_by_other_rules(machine, "device_functions.h")
    machine.helper("verify", status=1)
    assert "refreshing it failed" in machine.helper("install --offline").stderr
    machine.helper(command)
    assert (prefix / "include/device_functions.h").exists()
    machine.helper("verify")


def locked_installer(machine, mirror, size):
    machine.helper("lock --cuda 9.0")
    (archive, *_) = json.loads(machine.lock.read_text())["archives"].values()
    assert archive["size"] is None
    file = mirror.root / archive["relative_path"]
    file.parent.mkdir(parents=True)
    with file.open("wb") as sparse:
        sparse.truncate(size)


def test_installer_with_no_size_is_checked_against_the_disk(machine, server, mirror, small_disk):
    locked_installer(machine, mirror, 50 << 20)
    server.rate = 1 << 20
    assert "not enough disk space" in machine.refused("install --cache", small_disk)
    assert shutil.disk_usage(small_disk).used < 10 << 20


def test_installer_with_no_size_comes_over_several_connections(machine, server, mirror):
    locked_installer(machine, mirror, 80 << 20)
    ports = set()
    server.fault = lambda handler: "linux-run" in handler.path and ports.add(handler.client_address[1])
    server.rate = 200 << 20
    assert "expected hash" in machine.refused("install")
    assert len(ports) > 1


def test_gc_counts_only_the_bytes_that_come_free(machine, mirror):
    size = 8 << 20
    mirror.add_cccl_with("12.9.1", {"lib/libbig.a": bytes(size)})
    machine.install("--cuda 12.9", cwd=machine.another_project())
    prefix = machine.install("--cuda 12.9")
    if (prefix / "lib64/libbig.a").stat().st_nlink == 1:
        pytest.skip("this file system has reflinks, whose sharing does not show")
    machine.helper("lock --cuda 13.0 --prune")
    guard = (prefix / "share/cuda-provision/guard").stat().st_size  # large in a sanitized build
    assert 0 < machine.json("gc --prefixes --dry-run")["bytes"] - guard < size / 4
    shutil.rmtree(machine.root / "second")
    foreseen = machine.json("gc --prefixes --dry-run")["bytes"]
    assert size < foreseen - guard < size * 1.25 and machine.json("gc --prefixes")["bytes"] == foreseen
