"""Random commands, some killed, by several users in two projects that share one store.

CUDA_PROVISION_TEST_STEPS sets the length of each run, and CUDA_PROVISION_TEST_SEED the first seed.
"""

import collections
import os
import random
import shutil
import time

import pytest

from support import toolkits, users
from support.machine import overwrite
from support.toolkits import Link, Program

STEPS = int(os.environ.get("CUDA_PROVISION_TEST_STEPS", "60"))
SEED = int(os.environ.get("CUDA_PROVISION_TEST_SEED", "1"))

CORE = ("cuda_nvcc", "cuda_crt", "libnvvm", "cuda_cudart", "cuda_cccl")
# Each request, with the release, the cuDNN and the further archives that it must give.
REQUESTS = {
    "--cuda 11.8 --cudnn 8.9": ("11.8.0", "8.9.7.29", ["libcublas"]),
    "--cuda 12.9": ("12.9.1", None, []),
    "--cuda 12": ("12.9.1", None, []),
    "--cuda 12.9 --components curand,cublas": ("12.9.1", None, ["libcurand", "libcublas"]),
    "--cuda 12.9 --components curand": ("12.9.1", None, ["libcurand"]),
    "--cuda 13.0 --archive ../curand.tar.xz": ("13.0.2", None, ["libcurand"]),
}
COMMANDS = """install REQUEST; install REQUEST --architectures 80; install; install REQUEST --locked --offline
    lock REQUEST; lock; lock --update REQUEST; lock --prune; lock --prune REQUEST
    exec REQUEST -- nvcc --version; exec -- true; env; smoke; init; list; doctor; mirror ../carried/USER
    verify; verify --repair; verify --repair --offline; repair ../by-hand; repair .
    gc; gc --prefixes; gc --prefixes; gc --prefixes --archives; gc --prefixes --dry-run"""
# Refusals that a sound state can lead to.
FAIR_REFUSALS = (
    "which toolkit?",
    "no CUDA version",
    "LOCKED",
    "OFFLINE",
    "ARCHIVES",
    "holds no CUDA toolkit",
    "run `cuda-provision verify --repair`",
)


def right_files(request):
    release, cudnn, more = REQUESTS[request]
    trees = [tree for name, tree in toolkits.components(release).items() if name in (*CORE, *more)]
    for tree in trees + ([toolkits.cudnn(cudnn)] if cudnn else []):
        for name, data in tree.items():
            if not isinstance(data, Link) and not name.endswith(
                (".profile", "cublas_static.a", "Lt_static.a")
            ):
                yield name, data.data if isinstance(data, Program) else data


class World:
    def __init__(self, machine, mirror, chance, shares_prefixes):
        self.machine, self.chance = machine, chance
        self.users = [users.as_user(machine, user) for user in (users.ALICE, users.BOB)] * 5
        self.users.append(users.as_user(machine, users.ROOT, umask=0o077))
        root = machine.root
        for name in (
            "project",
            "second",
            "store",
            "locks",
            "shared",
            "carried",
            "project/.cuda",
            "second/.cuda",
        ):
            users.folder_of_the_group(root / name)
        prefix_flag = f"--prefix {root}/shared" if shares_prefixes else ""
        self.projects = {
            root / "project": prefix_flag,
            root / "second": f"{prefix_flag} --lock-file {root}/locks/b",
        }
        self.prefix_folders = [root / "shared"] if shares_prefixes else [p / ".cuda" for p in self.projects]
        toolkits.install_by_hand(root / "by-hand", "11.8.0")
        shutil.copy(mirror.archive("libcurand", "13.0.2"), root / "curand.tar.xz")
        for project, flags in self.projects.items():
            prefix = self.users[0].install(f"--cuda 12.9 {flags}", cwd=project)
        copy = shutil.copytree(prefix, prefix.with_name("12.9.1-0123456789ab"), symlinks=True)

        own = ["notes.txt", "cuda-11.8.cmake", "gcc-11-mine/bin/g++", "old-data/x"]
        for folder in (*self.projects, *self.prefix_folders, machine.store, root / "locks"):
            toolkits.write_tree(folder, {name: str(folder / name).encode() for name in own})
        files = [*(p for name in own for p in root.rglob(name)), *copy.rglob("*"), root / "curand.tar.xz"]
        self.own_files = {path: self.state_of(path) for path in files if path.is_file()}
        self.handiwork = {}  # what was written into prefixes, and where it was last seen
        self.durations = collections.defaultdict(lambda: 0.05)
        self.counts = collections.Counter()

    @staticmethod
    def state_of(path):
        return path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns

    def some_prefix(self):
        prefixes = [
            p
            for folder in self.prefix_folders
            for p in sorted(folder.glob("1*"))
            if "0123456789ab" not in p.name
        ]
        return self.chance.choice(prefixes) if prefixes else None

    def meddle(self, step):
        """What people do by hand."""
        prefix, store = self.some_prefix(), self.machine.store / "v1"
        action = self.chance.choice(
            ["add", "patch", "delete", "unlink", "facts", "spoil the store", "empty the store"]
        )
        text = f"// by hand, in step {step}\n".encode()
        if action in ("add", "patch") and prefix:
            file = prefix / "include" / (f"mine{step}.h" if action == "add" else "cuda.h")
            if file not in self.handiwork.values():
                file.touch()
                overwrite(file, text)
                self.handiwork[text] = file
        elif action in ("delete", "unlink") and prefix:
            (prefix / ("bin/ptxas" if action == "delete" else "lib")).unlink(missing_ok=True)
        elif action == "facts":
            for fact in store.glob("facts/[hps]*.json"):
                fact.unlink()
        elif action == "spoil the store":
            for header in sorted(store.glob("trees/*/files/*/include/cuda.h"))[:1]:
                overwrite(header, b"spoiled")
        elif action == "empty the store":
            shutil.rmtree(store / "trees", ignore_errors=True)
        return action

    def run_a_command(self):
        command = self.chance.choice([c.strip() for line in COMMANDS.splitlines() for c in line.split(";")])
        user, project = self.chance.choice(self.users), self.chance.choice(list(self.projects))
        line = command.replace("REQUEST", self.chance.choice(list(REQUESTS))).replace(
            "USER", str(user.identity["user"])
        )
        is_killed, moment = self.chance.random() < 0.35, self.chance.random()
        had_users_file = self.store_has_users_file()
        began = time.monotonic()
        process = user.start(user.helper_program, *line.split(), cwd=project)
        if is_killed:
            time.sleep(moment * self.durations[command])
            process.kill()
        said = "".join(process.communicate(timeout=120))
        if not is_killed:
            self.durations[command] = time.monotonic() - began
        self.counts[{0: "done", -9: "killed"}.get(process.returncode, "refused")] += 1
        assert process.returncode in (0, -9) or any(text in said for text in FAIR_REFUSALS), f"{line}: {said}"
        assert self.store_has_users_file() or not had_users_file or "--archives" in line, line
        return line

    def store_has_users_file(self):
        return any(self.machine.store.glob("v1/trees/[0-9a-f]*/files/*/lib/libcurand.so.13*"))

    def check_users_files(self):
        assert {path: self.state_of(path) for path in self.own_files} == self.own_files
        for text, path in self.handiwork.items():
            if not (path.is_file() and path.read_bytes() == text):
                moved = (
                    p
                    for folder in self.prefix_folders
                    for p in folder.glob(f"set-aside/*/*/include/{path.name}")
                )
                self.handiwork[text] = next((p for p in moved if p.read_bytes() == text), None)
                assert self.handiwork[text], f"{path} is lost"

    def check_next_install(self):
        user, project = self.chance.choice(self.users), self.chance.choice(list(self.projects))
        request = self.chance.choice(list(REQUESTS))
        prefix = user.install(f"{request} --smoke off", cwd=project)
        assert prefix.parent in self.prefix_folders
        assert [name for name, data in right_files(request) if (prefix / name).read_bytes() != data] == []


@pytest.mark.parametrize("shares_prefixes", [False, True])
def test_users_files_stay_and_the_next_install_is_right(shared_machine, mirror, shares_prefixes):
    chance = random.Random(SEED + shares_prefixes)
    world = World(shared_machine, mirror, chance, shares_prefixes)
    for step in range(STEPS):
        print(step, world.meddle(step) if chance.random() < 0.2 else "", world.run_a_command())
        world.check_users_files()
        world.check_next_install()
        world.check_users_files()
    print(world.counts)
    assert world.counts["done"] > STEPS / 3 and world.counts["killed"] > 0
    assert not (shared_machine.root / "second/cuda-provision.lock").exists()
