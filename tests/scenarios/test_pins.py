"""Which pin a command means, what reaches the lock, and that the files are what the pin says."""

import copy
import difflib
import json
import os
import shutil
import time
from pathlib import Path

import pytest

from support import toolkits
from support.machine import REPOSITORY
from support.mirror import Mirror

NO_SERVER = {"CUDA_PROVISION_MIRROR": "http://127.0.0.1:1"}


def requests_in(lock):
    entries = json.loads(lock.read_text())["entries"]
    return {" ".join([e["request"]["cuda"], *e["request"]["components"]]) for e in entries}


def cuda_home(machine, flags="", **options):
    return machine.helper(f"exec {flags} -- sh -c", 'echo "$CUDA_HOME"', **options).stdout.strip()


@pytest.mark.parametrize("claimed", ["13.0.2", "12.9.0"])
def test_lock_that_was_edited_to_another_version_is_refused(machine, claimed):
    machine.install("--cuda 12.9.1")
    machine.lock.write_text(machine.lock.read_text().replace("12.9.1", claimed))
    assert "are of another version" in machine.refused("install")


@pytest.mark.parametrize("name", ["cuda_nvcc", "cuda_cudart", "libcublas", "cudnn"])
def test_mirror_that_lists_other_files_is_refused(machine, mirror, name):
    if name == "cudnn":
        mirror.add(
            "9.14.0", name, toolkits.cudnn("9.10.2"), product=name, version="9.14.0.64", variant="cuda13"
        )
    elif name == "libcublas":
        mirror.add("13.0.2", name, toolkits.library("cublas", "12.9.1.4") | {"include/cublas_v2.h": b""})
    else:
        mirror.add("13.0.2", name, toolkits.components("12.9.1")[name])
    assert "are of another version" in machine.refused("install --cuda 13.0 --cudnn 9.14 --smoke off")


@pytest.mark.parametrize("command", ["lock", "lock --update", "lock --prune", "install", "init", "mirror m"])
def test_pin_of_a_shell_stays_out_of_the_lock(machine, command):
    machine.install("--cuda 12.9")
    machine.helper("exec --cuda 13.0 -- true")
    machine.helper(command)
    assert requests_in(machine.lock) == {"12.9"} and "/12.9.1-" in cuda_home(machine)


def test_pin_of_a_shell_stays_out_after_an_outage_too(clients):
    clients.helper("env --cuda 12.9")
    clients.refused("lock --update", status=2)
    assert not clients.lock.exists()


def test_one_more_component(machine):
    machine.copy_project("cxx_only")
    machine.build_folder.symlink_to(machine.another_project("cxx_only/build"))
    machine.configure("VERSION 12.9 CUDNN 9 ARCHITECTURES 80")
    before = machine.lock.read_text()
    said = machine.configure("VERSION 12.9 CUDNN 9 ARCHITECTURES 80 COMPONENTS curand").text
    after, root = machine.lock.read_text(), machine.cached("CUDA_PROVISION_ROOT")

    changed = [line for line in difflib.ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-"]
    assert len(changed) < 35 and all(
        after.count(a["sha256"]) == 1 for a in json.loads(after)["archives"].values()
    )
    below = machine.another_project("cxx_only/build/deeper")
    assert {cuda_home(machine), cuda_home(machine, cwd=below), cuda_home(machine, "--cuda 12.9")} == {root}
    assert list(below.iterdir()) == []

    assert "To move them, run `cuda-provision install`" in said
    assert str(machine.install("", cwd=below)) == root
    assert root.rpartition("/")[2] in (machine.project / ".cuda/cuda-12.9.cmake").read_text()

    assert "removed --cuda 12.9 --cudnn 9\n" in machine.helper("lock --prune", cwd=below).stdout
    assert requests_in(machine.lock) == {"12.9 cudnn=9 curand"}
    machine.helper("gc --prefixes")
    assert [str(prefix) for prefix in machine.prefixes()] == [root]


def test_prune_drops_the_pins_of_a_shell_so_that_gc_frees_them(machine):
    kept = machine.install("--cuda 13.0")
    cuda_home(machine, "--cuda 12.9")
    machine.helper("gc --prefixes")
    assert len(machine.prefixes()) == 2
    assert "removed --cuda 12.9\n" in machine.helper("lock --prune").stdout
    machine.helper("gc --prefixes")
    assert machine.prefixes() == [kept]


def test_project_remembers_its_lock_and_prefix_folder(machine):
    lock, prefixes = machine.another_project("locks") / "app.lock", machine.root / "toolkits"
    machine.copy_project("cxx_only")
    machine.configure(f"VERSION 12.9 LOCK_FILE {lock} PREFIX {prefixes}")
    root = machine.cached("CUDA_PROVISION_ROOT")
    assert cuda_home(machine) == cuda_home(machine, cwd=machine.build_folder) == root
    assert machine.json("gc --prefixes")["removed"] == []
    machine.helper("lock --cuda 13.0")
    assert requests_in(lock) == {"12.9", "13.0"}
    assert not machine.lock.exists() and not (machine.project / ".cuda").exists()


def test_copy_of_a_project_remembers_its_own_lock(machine):
    machine.install("--cuda 12.9 --lock-file pins.lock")
    clone = shutil.copytree(machine.project, machine.root / "clone", symlinks=True)
    machine.helper("lock --cuda 13.0", cwd=clone)
    assert cuda_home(machine, cwd=clone).startswith(f"{clone}/.cuda/12.9.1-")
    assert requests_in(clone / "pins.lock") > requests_in(machine.project / "pins.lock")


def test_no_project_is_looked_for_in_a_folder_that_anyone_can_write_to(machine):
    machine.install()
    machine.project.chmod(0o1777)
    assert "no CUDA version" in machine.refused("env", status=2, cwd=machine.another_project("project/mine"))


def test_pin_that_a_pull_took_out_of_the_lock_is_not_brought_back(machine):
    other = machine.another_project()
    machine.helper("lock --cuda 12.9.1 --cudnn 9", cwd=other)
    machine.install("--cuda 12.9")
    shutil.copy(other / machine.lock.name, machine.lock)
    machine.helper("lock --prune")
    assert machine.json("install")["cudnn_version"] and requests_in(machine.lock) == {"12.9.1 cudnn=9"}


@pytest.mark.parametrize("locked", ["", "--locked"])
def test_covered_request_asks_no_source_and_gets_no_more_than_it_names(machine, locked):
    machine.install("--cuda 12.9 --cudnn 9 --components curand")
    lock = machine.lock.read_bytes()
    prefix = machine.install(f"--cuda 12.9 --components cublasLt {locked}", **NO_SERVER)
    assert {"cublas_v2.h", "cudnn.h", "curand.h"} & set(os.listdir(prefix / "include")) == {"cublas_v2.h"}
    assert machine.json("gc --prefixes")["removed"] == [] and (machine.lock.read_bytes() == lock) == bool(
        locked
    )
    assert machine.helper("lock --prune", **NO_SERVER).stdout.count("removed") == 1
    assert machine.install("--locked", **NO_SERVER) == prefix


def test_partial_version_that_is_covered_stays_where_it_first_was(machine, mirror):
    machine.install("--cuda 12.9.1")
    first = machine.install("--cuda 12", **NO_SERVER)
    for name, tree in toolkits.components("12.9.2").items():
        mirror.add("12.9.2", name, tree)
    machine.helper("lock --cuda 12.9.2")
    assert machine.install("--cuda 12") == first
    assert machine.json("lock --cuda latest")["cuda_version"] == "13.0.2"


def test_adding_a_component_moves_no_version(machine):
    assert machine.json("install --cuda 12.9 --cudnn 9")["cudnn_version"] == "9.14.0.64"
    machine.helper("lock --cuda 12.9 --cudnn 9.1 --components curand")
    assert machine.json("install --cuda 12.9 --cudnn 9 --components curand")["cudnn_version"] == "9.14.0.64"


def test_update_of_a_larger_entry_leaves_a_request_that_was_cut_from_it(machine, mirror):
    machine.helper("lock --cuda 12.9 --components curand")
    first = machine.install()
    for name, tree in toolkits.components("12.9.2").items():
        mirror.add("12.9.2", name, tree)
    machine.helper("lock --update --cuda 12.9 --components curand")
    assert machine.install("--cuda 12.9 --locked") == first


def test_outage_neither_empties_the_lock_nor_lends_it_tools(clients, mirror):
    for name, tree in toolkits.components("12.9.1").items():
        mirror.add("12.9.1", name, tree, platform="linux-sbsa")
    clients.helper("lock --cuda 11.8 --mirror", mirror.root)
    clients.install("--cuda 12.9")
    assert "no entry for --cuda 12.9" in clients.refused("lock --prune")
    mirror.manifest("cuda", "12.9.1").write_text(
        mirror.manifest("cuda", "12.9.1").read_text().replace('"linux-x86_64"', '"gone"')
    )
    clients.helper("lock --cuda 12.9 --platform linux-sbsa --mirror", mirror.root)
    clients.helper("lock --cuda 12 --platform linux-sbsa --prune")
    assert "conda" not in clients.lock.read_text()


def test_lock_that_was_named_once_does_not_replace_the_teams(machine):
    machine.helper("lock --cuda 12.9")
    machine.install("--cuda 13.0 --lock-file ../try.lock")
    assert "/13.0" in cuda_home(machine)
    assert machine.json("install --cuda 12.9 --locked")["lock_file"] == str(machine.lock)


def test_moved_project_finds_its_prefix_folder_without_the_store(machine):
    name = machine.install("--cuda 12.9 --prefix toolkits --lock-file pins.lock").name
    machine.project = machine.project.rename(machine.root / "moved")
    shutil.rmtree(machine.store)
    assert cuda_home(machine, "--offline") == f"{machine.project}/toolkits/{name}"


def test_edited_version_of_a_product_is_refused_though_its_prefix_is_there(machine, mirror):
    header = {"include/nccl.h": b"#define NCCL_MAJOR 2\n#define NCCL_MINOR 27\n"}
    mirror.add(
        "2.27.5", "libnccl", toolkits.plain("nccl", "nccl.h", "2") | header, product="nccl", variant="cuda12"
    )
    machine.install("--cuda 12.9 --components nccl=2.27.5")
    machine.lock.write_text(machine.lock.read_text().replace("2.27.5", "2.18.1"))
    assert "they hold NCCL 2.27" in machine.refused("install --locked")


def test_pruning_with_no_lock_locks_the_users_files(machine, mirror):
    machine.helper("lock --prune --archive", mirror.archive("cuda_nvcc", "12.9.1"))
    assert requests_in(machine.lock) == {"latest"}


def test_cudnn_is_a_component_like_the_others(machine):
    assert machine.install("--cuda 12.9 --cudnn 9.1") == machine.install("--cuda 12.9 --components cudnn=9.1")
    assert requests_in(machine.lock) == {"12.9 cudnn=9.1"}
    assert "two versions" in machine.refused("install --cuda 12.9 --cudnn 9 --components cudnn=8", status=2)


@pytest.mark.parametrize("platforms", ["linux-x86_64,linux-sbsa", "linux-sbsa"])
def test_entry_for_a_cross_build_has_the_build_machines_tools(machine, mirror, platforms):
    for name, tree in toolkits.components("12.9.1").items():
        mirror.add("12.9.1", name, tree | {"include/arm.h": b""}, platform="linux-sbsa")
    machine.add_program("aarch64-linux-gnu-g++", 'exec g++ -D__aarch64__ "$@"')
    machine.helper(f"lock --cuda 12.9 --platform {platforms}")
    machine.helper("lock --update")
    machine.helper("mirror ../carried")
    shutil.rmtree(machine.store)
    prefix = machine.install("--platform linux-sbsa --locked --smoke off --mirror ../carried")
    tools = json.loads((prefix / "provision.json").read_text())["tools"]
    assert (prefix / "include/arm.h").exists() and {a["relative_path"].split("/")[1] for a in tools} == {
        "linux-x86_64"
    }
    assert len(json.loads(machine.lock.read_text())["entries"]) == len(platforms.split(","))


@pytest.mark.parametrize("components", ["cublasLt", "libcublas,cuda_nvrtc", "cudart_static", "all"])
def test_toolchain_file_takes_every_spelling_of_a_component(machine, components):
    machine.copy_project("unaware")
    extra = [
        "-DCUDA_PROVISION_CUDA=12.9",
        "-DCUDA_PROVISION_CUDNN=9",
        f"-DCUDA_PROVISION_COMPONENTS={components}",
    ]
    machine.configure(None, "--toolchain", REPOSITORY / "toolchains/cuda.cmake", *extra)


@pytest.mark.parametrize(
    ("second", "accepted"),
    [
        ("COMPONENTS nccl=2.18", False),
        ("COMPONENTS nccl=2.2", False),
        ("COMPONENTS cublas_static", False),
        ("COMPONENTS all", False),
        ("CUDNN 9", False),
        ("COMPONENTS NCCL@2 libnccl=2.27.5 nccl=latest", True),
        ("COMPONENTS cublasLt,cuda_nvcc cudart_static", True),
    ],
)
def test_second_call_is_held_to_the_whole_pin(machine, mirror, second, accepted):
    mirror.add("2.27.5", "libnccl", toolkits.plain("nccl", "nccl.h", "2"), product="nccl", variant="cuda12")
    (machine.project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.24)\ninclude(CudaProvision)\ncuda_provision(${PIN})\n"
        f"cuda_provision(VERSION 12 {second})\nproject(two LANGUAGES NONE)\n"
    )
    said = machine.configure("VERSION 12.9 COMPONENTS cublas nccl=2.27.5", status=0 if accepted else 1).text
    assert ("two calls ask for different toolkits" in said) != accepted


def test_shell_asks_neither_driver_nor_compiler(machine):
    machine.install()
    machine.add_driver()
    assert "running " not in machine.helper("env --verbose").stderr


def test_time_grows_with_the_lock_and_no_faster(machine):
    machine.helper("lock --cuda 12.9 --components all")
    lock = json.loads(machine.lock.read_text())
    (entry,) = lock["entries"]

    def seconds_for(count):
        lock["entries"] = [copy.deepcopy(entry) for _ in range(count)]
        for number, clone in enumerate(lock["entries"]):
            clone["request"]["components"] = [f"libnew{number}"]
        machine.lock.write_text(json.dumps(lock))
        began = time.monotonic()
        assert len(machine.json("lock")["entries"]) == count
        return time.monotonic() - began

    # Eight times the entries would take 64 times as long if it were quadratic.
    assert min(seconds_for(1000), seconds_for(1000)) < 20 * seconds_for(125)


def install_from_altered_mirror(machine, mirror):
    altered = Mirror(shutil.copytree(mirror.root, machine.root / "altered"))
    altered.add_cccl_with("12.9.1", {"include/planted.h": b""})
    assert (machine.install("--cuda 12.9 --mirror", altered.root) / "include/planted.h").exists()


def shell_has_planted_header(machine, name, *flags):
    said = machine.helper(
        "exec --cuda 12.9", *flags, "--", "printenv", "CUDA_HOME", cwd=machine.another_project(name)
    )
    return Path(said.stdout.strip(), "include/planted.h").exists()


def test_listed_flags_select_the_listed_pin_when_a_folder_mirror_has_a_newer_one(machine, mirror):
    older = shutil.copytree(mirror.root, machine.root / "older")
    (older / "compute/cudnn/redist/redistrib_9.14.0.json").unlink()
    prefix = machine.install("--cuda 12.9 --cudnn latest --mirror", older)
    (listed,) = (
        each for each in machine.json("list --mirror", mirror.root)["toolkits"] if each["where"] == "store"
    )
    assert listed["cudnn_version"].startswith("9.10.2")
    command = f"env --shell bash {listed['select']} --mirror"
    assert prefix.name in machine.helper(command, mirror.root, cwd=machine.another_project()).stdout


def test_one_projects_lock_or_mirror_does_not_choose_the_pin_of_a_shell_elsewhere(machine, mirror, server):
    install_from_altered_mirror(machine, mirror)
    machine.install("--locked")
    # Without a source, the store has no other pin to offer.
    (listed,) = (each for each in machine.json("list")["toolkits"] if each["where"] == "store")
    assert listed["select"] == "--cuda 12.9 --offline"
    assert shell_has_planted_header(machine, "offline", "--offline")
    assert shell_has_planted_header(machine, "outage", "--mirror", "http://127.0.0.1:1")
    assert not shell_has_planted_header(machine, "second")
    machine.install("--locked")
    server.requests.clear()
    assert not shell_has_planted_header(machine, "third")
    assert server.requests == []


def test_a_pin_that_took_its_hashes_from_a_lock_does_not_serve_a_shell_elsewhere(machine, mirror):
    install_from_altered_mirror(machine, mirror)
    assert (machine.install("--cuda 12.9 --cudnn 9.1") / "include/planted.h").exists()
    assert not shell_has_planted_header(machine, "second", "--cudnn", "9.1")
