"""No kill, full disk or archive leaves something that looks whole and is not."""

import os
import random
import shutil
import tarfile
import time

import pytest

from support import toolkits
from support.machine import HELPER, snapshot, toolkit_files
from support.mirror import tar_bytes
from support.toolkits import Link

REQUEST = "--cuda 11.8 --cudnn 8.9"
KILLS = int(os.environ.get("CUDA_PROVISION_TEST_KILLS", "15"))


def start_afresh(machine):
    for path in (machine.store, machine.project / ".cuda"):
        shutil.rmtree(path, ignore_errors=True)
    machine.lock.unlink(missing_ok=True)


def test_kills_at_random_points(machine):
    began = time.monotonic()
    expected = toolkit_files(machine.install(REQUEST))
    span = time.monotonic() - began
    chance = random.Random(6)
    killed = 0
    while killed < KILLS:
        start_afresh(machine)
        process = machine.start(HELPER, "install", *REQUEST.split())
        time.sleep(chance.uniform(0, span))
        process.kill()
        process.communicate()
        killed += process.returncode != 0
        assert toolkit_files(machine.install(REQUEST)) == expected
        machine.helper("verify")


@pytest.mark.parametrize("place", ["store", "project"])
def test_full_disk_at_each_stage(machine, small_disk, place):
    if place == "store":
        machine.store = machine.env["CUDA_PROVISION_CACHE"] = small_disk / "store"
    else:
        machine.project = small_disk
    failures = 0
    for kilobytes in (4, 16, 48, 96, 160, 240, 320, 400, 480, 560):
        start_afresh(machine)
        machine.run("mount", "-o", f"remount,size={kilobytes}k", small_disk)
        result = machine.helper("install " + REQUEST, status=None)
        failures += result.returncode != 0
        assert result.returncode == 0 or "space" in result.stderr.partition("error:")[2], result.stderr
        machine.run("mount", "-o", "remount,size=64m", small_disk)
        machine.install(REQUEST)
        machine.helper("verify")
    assert failures >= 4


def test_space_is_checked_before_the_download(machine, server, mirror, small_disk):
    mirror.add_bytes("12.9.1", "libcurand", bytes(40 << 20))
    error = machine.refused("install --cuda 12.9 --components curand --cache", small_disk)
    assert "not enough disk space" in error and server.archive_requests() == []


def test_file_system_without_locks(machine, server):
    source = b'#include <errno.h>\nextern "C" int flock(int, int) { errno = ENOLCK; return -1; }'
    (machine.root / "nolock.so").write_bytes(toolkits.compiled(source, "-shared"))
    machine.env["LD_PRELOAD"] = machine.root / "nolock.so"
    sha256 = machine.json("lock --cuda 12.9")["entries"][0]["archives"][0]["sha256"]
    dead_holder = machine.store / f"v1/locks/{sha256}.held/its-mark"
    dead_holder.mkdir(parents=True)
    os.utime(dead_holder, (0, 0))
    processes = [machine.start(HELPER, "install") for _ in range(4)]
    said = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 4, said
    assert len(server.archive_requests()) == 3 and not list(machine.root.rglob("*.held"))


def test_read_only_store(machine):
    files = toolkit_files(machine.install())
    machine.run("chmod", "-R", "a-w", machine.store)
    before = snapshot(machine.store)
    assert (
        toolkit_files(machine.install("--cuda 12.9 --architectures 80", cwd=machine.another_project()))
        == files
    )
    assert "read-only" in machine.refused("install --cuda 13.0")
    assert snapshot(machine.store) == before


def entry(**fields):
    made = tarfile.TarInfo()
    for name, value in fields.items():
        setattr(made, name, value)
    return made


def add_raw(mirror, entries):
    mirror.add_bytes(
        "12.9.1", "cuda_cccl", tar_bytes(toolkits.below("top", toolkits.cccl("12.9.1")) | entries)
    )


@pytest.mark.parametrize("how", ["dots", "absolute", "backslash", "hard link"])
def test_entry_that_leads_outside_is_refused(machine, mirror, how):
    victim = machine.root / "victim"
    add_raw(
        mirror,
        {
            "dots": {"top/include/" + "../" * 30 + str(victim)[1:]: b"x"},
            "absolute": {str(victim): b"x"},
            "backslash": {"top\\..\\..\\victim": b"x"},
            "hard link": {"top/include/x.h": entry(type=tarfile.LNKTYPE, linkname=str(victim))},
        }[how],
    )
    assert "leads outside" in machine.refused("install --cuda 12.9")
    assert not victim.exists()


def test_links_never_lead_outside_and_special_modes_are_lost(machine, mirror):
    outside = machine.another_project("outside")
    links = {"top/include/out": Link(str(outside)), "top/include/up.h": Link("../../../../../etc/passwd")}
    special = {"top/bin/tool": entry(mode=0o6777), "top/include/pipe": entry(type=tarfile.FIFOTYPE)}
    add_raw(mirror, links | {"top/include/out/planted.h": b"x"} | special)
    prefix = machine.install()
    assert list(outside.iterdir()) == []
    assert all(path.resolve().is_relative_to(prefix) for path in prefix.rglob("*"))
    assert (prefix / "bin/tool").stat().st_mode & 0o7777 == 0o555 and not (prefix / "include/pipe").exists()


def test_archive_past_a_limit_is_refused(machine, mirror):
    mirror.add_bytes(
        "12.9.1",
        "cuda_cccl",
        entry(name="top/include/x", size=1 << 40).tobuf(tarfile.GNU_FORMAT) + bytes(4096),
    )
    assert "more than the limit of 64.0 GiB" in machine.refused("install --cuda 12.9")
    mirror.add_bytes("12.9.1", "cuda_cccl", entry(name="top/doc/x").tobuf() * 200_001)
    assert "more entries than the limit" in machine.refused("install --cuda 12.9")


def test_verify_finds_damage_that_keeps_size_and_time_and_repairs_it(machine):
    prefix = machine.install()
    header = prefix / "include/cuda.h"
    good, times = header.read_bytes(), header.stat()
    header.chmod(0o644)
    header.write_bytes(good[::-1])
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    (prefix / "lib").unlink()
    assert {str(header), str(prefix / "lib")} <= set(machine.json("verify", status=1)["damaged"])
    machine.helper("verify --repair")
    assert header.read_bytes() == good and machine.json("verify")["damaged"] == []


def trees(machine):
    return set(os.listdir(machine.store / "v1/trees"))


def test_gc_frees_only_what_no_project_uses(machine):
    machine.install()
    used = trees(machine)
    other = machine.another_project()
    machine.install("--cuda 12.9 --components curand", cwd=other)
    assert machine.json("gc")["removed"] == []
    shutil.rmtree(other)
    assert len(machine.json("gc --dry-run")["removed"]) == 1 and trees(machine) > used
    machine.helper("gc")
    assert trees(machine) == used


def test_gc_takes_old_prefixes_and_users_archives_only_when_told(machine, mirror):
    machine.install("--cuda 12.9 --archive", mirror.archive("libcurand", "12.9.1"))
    kept = machine.install("--cuda 13.0")
    machine.helper("lock --cuda 13.0 --prune")
    assert machine.json("gc")["removed"] == []
    machine.helper("gc --prefixes")
    assert machine.prefixes() == [kept]
    assert len(machine.json("gc --archives")["removed"]) == 1


def test_gc_beside_a_running_install(machine, server):
    server.fault = lambda handler: "-archive" in handler.path and time.sleep(0.2)
    process = machine.start(HELPER, "install", *REQUEST.split())
    rounds = 0
    while process.poll() is None:
        machine.helper("gc")
        rounds += 1
    assert process.returncode == 0 and rounds > 3
    assert len(server.archive_requests()) == len(trees(machine)) == 6
    machine.helper("verify")
