"""Downloads of only the byte ranges that a lock names."""

import hashlib
import json
import random
import shutil
import subprocess
import time

import pytest

from support import toolkits
from support.machine import overwrite, toolkit_files
from support.mirror import tar_bytes
from support.packages import zip_bytes

REQUEST = "--cuda 12.9 --components curand --smoke off"
FAILING_RENAME = b"""
#include <cerrno>
#include <cstring>
#include <dlfcn.h>
extern "C" int rename(const char* from, const char* to) {
  if (std::strstr(to, "/v1/trees/") == nullptr)
    return reinterpret_cast<int (*)(const char*, const char*)>(dlsym(RTLD_NEXT, "rename"))(from, to);
  errno = EACCES;
  return -1;
}
"""


def curand_tree(shared_size=300_000):
    """Two static libraries lie between files that are wanted. Random bytes do not compress."""
    noise = random.Random(1).randbytes
    files = {"include/curand_first.h": noise(shared_size), "lib/libcurand_static.a": noise(1_500_000)}
    files |= toolkits.plain("curand", "curand.h", "12.9.1") | {"include/curand_middle.h": noise(200_000)}
    files |= {"lib/libcurand_more_static.a": noise(1_000_000), "include/curand_last.h": noise(100_000)}
    return toolkits.below("top", files)


def xz(tree, *options):
    options = options or ("-T2", "--block-size=64KiB")
    return subprocess.check_output(["xz", "-0", *options], input=tar_bytes(tree))


class Team:
    """The first machine has written the lock. Each further install is on an empty machine."""

    def __init__(self, machine, mirror, server, data, request=REQUEST):
        self.machine, self.server, self.request = machine, server, request
        self.file = mirror.add_bytes("12.9.1", "libcurand", data)
        self.files = toolkit_files(machine.install(request))
        self.lock = machine.lock.read_text()
        self.become_new_machine()

    def become_new_machine(self):
        shutil.rmtree(self.machine.project / ".cuda", ignore_errors=True)
        shutil.rmtree(self.machine.store, ignore_errors=True)

    def edit_partial(self, change):
        lock = json.loads(self.lock)
        change(next(archive for archive in lock["archives"].values() if archive["name"] == "libcurand"))
        self.machine.lock.write_text(json.dumps(lock))

    @property
    def partial(self):
        return next(
            (a["partial"] for a in json.loads(self.lock)["archives"].values() if "partial" in a), None
        )

    def install(self, *flags, **options):
        """It has the first machine's files. Returns the share of the archive that was sent, and stderr."""
        sent = self.server.sent_of[self.file.name]
        result = self.machine.helper(f"install --json {self.request}", *flags, **options)
        assert toolkit_files(self.machine.project / json.loads(result.stdout)["prefix"]) == self.files
        return (self.server.sent_of[self.file.name] - sent) / self.file.stat().st_size, result.stderr

    def partial_entries(self):
        return list(self.machine.store.glob("v1/trees/*-*"))


@pytest.fixture
def team(machine, mirror, server):
    return Team(machine, mirror, server, xz(curand_tree()))


def test_later_machines_fetch_only_the_ranges(team, machine):
    assert len(team.partial["ranges"]) == 3 and len(json.dumps(team.partial)) < 300
    share, said = team.install("--locked")
    assert 0.15 < share < 0.3 and "warning" not in said and len(team.partial_entries()) == 1
    machine.helper("verify")
    shutil.rmtree(machine.project / ".cuda")
    assert team.install("--offline")[0] == 0 and machine.lock.read_text() == team.lock
    machine.helper("gc")

    overwrite(next(team.partial_entries()[0].rglob("curand_last.h")), b"spoiled")
    shutil.rmtree(machine.project / ".cuda")
    machine.helper("verify --repair")
    machine.helper("verify")


def test_zip_is_fetched_in_part(machine, mirror, server):
    team = Team(machine, mirror, server, zip_bytes(curand_tree()))
    assert 0.15 < team.install()[0] < 0.55


def test_wheel_in_a_mirror_is_fetched_in_part(machine, mirror, server):
    team = Team(machine, mirror, server, zip_bytes(curand_tree()))

    def make_it_a_wheel(archive):
        archive.update(source="pip", build="linux-x86_64")
        folder = mirror.root / "cuda-provision/archives" / archive["sha256"]
        folder.mkdir(parents=True)
        team.file = team.file.rename(folder / team.file.name)

    team.edit_partial(make_it_a_wheel)
    assert 0.15 < team.install()[0] < 0.55


def test_lock_gets_the_same_ranges_whenever_it_may_change(team, machine):
    machine.lock.unlink()
    machine.helper("lock --cuda 12.9 --components curand")
    without = machine.lock.read_text()
    assert team.install("--locked")[0] == 1 and machine.lock.read_text() == without != team.lock
    share, said = team.install()
    assert share == 0 and "now has the byte ranges" in said and machine.lock.read_text() == team.lock
    machine.helper("lock --update")
    assert machine.lock.read_text() == team.lock


def test_lock_of_format_1_is_not_rewritten_for_them(team, machine):
    lock = json.loads(team.lock)
    entry = lock["entries"][0]
    entry["archives"] = [lock["archives"][key] for key in entry["archives"]]
    for archive in entry["archives"]:
        archive.pop("partial", None)
    machine.lock.write_text(old := json.dumps({"format": 1, "entries": [entry]}))
    assert team.install()[0] == 1 and machine.lock.read_text() == old


def test_single_block_has_no_ranges(machine, mirror, server):
    team = Team(machine, mirror, server, xz(curand_tree(), "-T1"))
    assert team.partial is None and team.install()[0] == 1


def test_server_with_no_ranges_gives_the_whole(team, server):
    server.ranges = False
    share, said = team.install()
    assert share >= 1 and "does not send those ranges" in said and team.partial_entries() == []


def test_static_component_and_mirror_get_the_whole(team, machine, server):
    team.install()
    mirror_copy = machine.root / "carried"
    machine.helper("mirror", mirror_copy)
    assert next(mirror_copy.rglob(team.file.name)).read_bytes() == team.file.read_bytes()
    sent = server.sent_of[team.file.name]
    prefix = machine.install("--cuda 12.9 --components curand_static --smoke off")
    assert (prefix / "lib64/libcurand_static.a").stat().st_size == 1_500_000
    assert server.sent_of[team.file.name] - sent == team.file.stat().st_size


def test_cut_transfers_are_resumed(team, server):
    server.cut_after = 50_000
    assert team.install()[0] < 0.3


def test_killed_transfer_is_resumed(machine, mirror, server):
    team = Team(machine, mirror, server, xz(curand_tree(3_000_000)))
    server.rate = 2e6
    process = machine.start(machine.helper_program, "install", *REQUEST.split())
    while sum(f.stat().st_size for f in machine.store.glob("v1/downloads/*/ranges-*/*")) < 1_500_000:
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.communicate()
    assert team.partial_entries() == []
    server.rate = None
    server.requests.clear()
    team.install()
    first_range = next(headers["Range"] for path, headers in server.requests if team.file.name in path)
    assert int(first_range.removeprefix("bytes=").split("-")[0]) >= 1_500_000


def test_spoiled_transfer_gets_the_whole_before_it_is_an_error(team, machine, server):
    good = team.file.read_bytes()
    spoiled = good[:1000] + b"spoiled" + good[1007:]

    def mend_for_whole_downloads(handler):
        if handler.path.endswith(team.file.name):
            team.file.write_bytes(spoiled if "Range" in handler.headers else good)

    server.fault = mend_for_whole_downloads
    share, said = team.install()
    assert share > 1 and "does not have their hash" in said and machine.lock.read_text() == team.lock

    server.fault = None
    team.file.write_bytes(spoiled)
    team.become_new_machine()
    assert "does not have the expected hash" in machine.refused("install " + REQUEST)
    assert not list(machine.store.glob(f"v1/trees/{hashlib.sha256(good).hexdigest()}*"))


def rehash(partial, data):
    partial["sha256"] = hashlib.sha256(b"".join(data[a:b] for a, b in partial["ranges"])).hexdigest()


def without_the_middle(partial, data):
    del partial["ranges"][1]
    partial["decoded_between"] = [sum(partial["decoded_between"])]
    rehash(partial, data)


FORGERIES = {
    "another hash": lambda partial, _: partial.update(sha256="0" * 64),
    "a range left out": without_the_middle,
    "another gap": lambda partial, _: partial.update(decoded_between=[512, 2**62]),
    "out of order": lambda partial, _: partial["ranges"].reverse(),
    "past the end": lambda partial, _: partial["ranges"][-1].__setitem__(1, 2**63),
    "negative": lambda partial, _: partial["ranges"][1].__setitem__(0, -5),
    "too many": lambda partial, _: partial.update(ranges=[[2 * i, 2 * i + 1] for i in range(9999)]),
    "no list": lambda partial, _: partial.update(ranges="all"),
}


@pytest.mark.parametrize("forge", FORGERIES.values(), ids=FORGERIES)
def test_forged_ranges_are_refused_and_replaced(team, machine, forge):
    team.edit_partial(lambda archive: forge(archive["partial"], team.file.read_bytes()))
    share, said = team.install()
    assert share >= 1 and "refusing the lock's byte ranges" in said
    assert team.partial_entries() == [] and machine.lock.read_text() == team.lock


def install_forged(team, *flags):
    """With a lock whose ranges' hash is that of other bytes, and a server that sends those."""
    good = team.file.read_bytes()
    evil = xz(curand_tree() | {"top/include/curand_last.h": b"poison"}).ljust(len(good), b"\0")

    def forge(archive):
        archive["partial"].update(ranges=[[0, len(good)]], decoded_between=[])
        rehash(archive["partial"], evil)

    team.edit_partial(forge)
    team.file.write_bytes(evil)
    team.machine.helper("install " + REQUEST, *flags, status=None)
    team.file.write_bytes(good)


def is_poisoned(prefix_folder):
    return next(prefix_folder.glob("12*/include/curand_last.h")).read_bytes() == b"poison"


@pytest.mark.parametrize("forged_first", [True, False])
def test_forged_lock_and_server_poison_no_other_project(team, machine, forged_first):
    shared = machine.root / "shared"
    other = machine.another_project()
    (other / "cuda-provision.lock").write_text(team.lock)
    if forged_first:
        install_forged(team, "--prefix", shared)
        assert is_poisoned(shared)
    machine.install(REQUEST, "--prefix", shared, cwd=other)
    if not forged_first:
        install_forged(team, "--prefix", shared)
    assert not is_poisoned(shared)


def test_forged_ranges_reach_no_shell_and_do_not_outlive_an_update(team, machine):
    install_forged(team)
    assert is_poisoned(machine.project / ".cuda")
    machine.helper("lock --update")
    assert "partial" not in machine.lock.read_text()
    shell = machine.another_project("shell")
    machine.helper("exec --cuda 12.9 --components curand -- true", cwd=shell)
    assert not is_poisoned(shell / ".cuda")
    team.install()
    assert machine.lock.read_text() == team.lock
    machine.helper("gc")
    assert team.partial_entries() == []


def test_server_that_answers_ranges_with_an_error_gives_the_whole(team, server):
    server.fault = lambda handler: "Range" in handler.headers and handler.reply(400)
    assert team.install()[0] == 1


def test_entry_with_a_spoiled_inventory_is_repaired(team, machine):
    team.install()
    machine.install("--cuda 12.9 --components curand_static --smoke off", cwd=machine.another_project())
    entry = next(entry for entry in team.partial_entries() if not entry.name.endswith("static"))
    (entry / "inventory").write_text("spoiled")
    machine.helper("verify --repair")
    machine.helper("verify")


def test_offline_error_says_why_a_part_in_the_store_does_not_serve(team, machine):
    team.install()
    error = machine.helper(f"install {REQUEST} --offline", cwd=machine.another_project(), status=1).stderr
    assert "serves only a lock with the same byte ranges" in error


@pytest.mark.parametrize("in_part", [True, False])
def test_a_download_outlives_a_failure_to_publish_it(team, machine, in_part):
    if not in_part:
        team.edit_partial(lambda archive: archive.pop("partial"))
    machine.helper("install --cuda 12.9 --smoke off")
    trees = machine.store / "v1/trees"
    # The last step of unpacking is a rename into this folder.
    blocker = toolkits.compiled(FAILING_RENAME, "-shared", "-ldl")
    (machine.root / "blocker.so").write_bytes(blocker)
    before = set(trees.iterdir())
    error = machine.helper(f"install {REQUEST}", status=1, LD_PRELOAD=machine.root / "blocker.so").stderr
    assert "Permission denied" in error and set(trees.iterdir()) == before
    assert team.install()[0] == 0
