"""repair, list, env, exec, init, help and completions."""

import os
import shutil
from pathlib import Path

import pytest

from support import toolkits
from support.machine import HELPER, snapshot
from support.toolkits import Link, write_tree

COMMANDS = "install lock smoke doctor list env exec verify audit repair mirror gc init completions".split()


def copied_by_hand(machine, version="8.9.7"):
    """As `cp` without -P leaves it."""
    tree = write_tree(machine.root / f"cudnn-{version}", toolkits.cudnn(version))
    return shutil.copytree(tree, machine.root / "cuda", dirs_exist_ok=True)


def test_repair_turns_copies_into_links_once(machine):
    folder = copied_by_hand(machine)
    assert "libcudnn.so.8 is not a symbolic link" in machine.run("/sbin/ldconfig", "-n", folder / "lib").text
    (folder / "lib/libcudnn_ops.so").unlink()
    (folder / "lib/libcudnn_ops.so.8").unlink()
    (folder / "lib/libcudnn_ops.so.8").symlink_to("libcudnn_ops.so.8.0.0")
    (folder / "include/cudnn.h").chmod(0o600)

    before = snapshot(folder)
    planned = machine.json("repair --dry-run", folder)["changes"]
    assert snapshot(folder) == before
    assert machine.json("repair", folder) == {"changes": planned, "problems": [], "dry_run": False}
    assert len(planned) == 5 and (folder / "include/cudnn.h").stat().st_mode & 0o777 == 0o644

    after = snapshot(folder)
    assert machine.run("/sbin/ldconfig", "-n", folder / "lib").text == ""
    assert machine.json("repair", folder)["changes"] == [] and snapshot(folder) == after


def test_repair_keeps_every_byte_and_reports_what_it_cannot_mend(machine):
    copied_by_hand(machine, "8.9.7")
    folder = copied_by_hand(machine, "8.6.0")
    (folder / "include/cudnn_version.h").unlink()
    write_tree(folder, {"lib/libgone.so": Link("libgone.so.1")})
    contents = {path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    problems = "\n".join(machine.json("repair", folder)["problems"])
    assert {path.read_bytes() for path in folder.rglob("*") if path.is_file()} == contents
    assert os.readlink(folder / "lib/libcudnn.so.8") == "libcudnn.so.8.6.0"
    assert all(text in problems for text in ("missing: cudnn_version.h", "mixed: 8.6.0, 8.9.7", "libgone.so"))


def modes_and_links(folder):
    return {path: (path.lstat().st_mode, path.lstat().st_ino) for path in folder.rglob("*")}


def private_files(folder):
    library = toolkits.compiled(b"", "-shared", "-Wl,-soname,libmine.so.1")
    names = (
        "cuda-notes/.env bin/deploy lib/checkpoint.pt include/curl.h include/cuda/.env library/libcudnn.so.8"
    )
    write_tree(folder, dict.fromkeys(names.split(), b"secret") | {"lib/libmine.so.1.0": library})
    for path in folder.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)


def test_repair_refuses_a_folder_that_is_no_toolkit(machine):
    private_files(machine.root / "home")
    for name in ("include/cuda_utils.h", "lib/libcheckpoint.so", "nvvm/notes.txt"):
        write_tree(machine.root / "home", {name: b"secret"})
    before = modes_and_links(machine.root / "home")
    assert "holds no CUDA toolkit" in machine.refused("repair", machine.root / "home")
    assert modes_and_links(machine.root / "home") == before


@pytest.mark.parametrize("named", [".", "lib"])
def test_repair_touches_only_the_toolkits_own_files(machine, named):
    private_files(machine.root / "cuda")
    theirs = modes_and_links(machine.root / "cuda")
    folder = copied_by_hand(machine)
    for name in ("lib", "include"):
        (folder / name).chmod(0o700)
    (folder / "lib/libcudnn.so.8.9.7").chmod(0o600)
    assert "is closed to other users" in machine.helper("repair", folder / named).stdout
    assert (folder / "lib/libcudnn.so.8").is_symlink()
    assert (folder / "lib/libcudnn.so.8").stat().st_mode & 0o777 == 0o644
    assert theirs.items() <= modes_and_links(folder).items() and not (folder / "lib/libmine.so").exists()


@pytest.mark.real
def test_repair_opens_the_whole_of_a_real_toolkit(machine):
    """The names are those of the toolkit that this machine has installed; the files are empty."""
    real = Path("/usr/local/cuda").resolve()
    if not (real / "bin/nvcc").exists():
        pytest.skip("no toolkit in /usr/local/cuda")
    folders = [path for name in ("include", "lib64", "nvvm") for path in (real / name).rglob("*")]
    copy = machine.root / "cuda"
    names = [str(path.relative_to(real)) for path in folders if path.is_file()]
    write_tree(copy / "targets/x86_64-linux", dict.fromkeys([n for n in names if "nvvm/" not in n], b""))
    write_tree(copy, dict.fromkeys([name for name in names if "nvvm/" in name], b""))
    machine.run("chmod", "-R", "go=", copy)
    machine.helper("repair", copy)
    assert [path for path in copy.rglob("*") if not path.stat().st_mode & 0o004] == []


def test_list_shows_the_projects_the_stores_and_the_systems(machine):
    machine.install("--cuda 13.0", cwd=machine.another_project())
    machine.install()
    other = toolkits.install_by_hand(machine.root / "other", "11.8.0")
    machine.name_other_toolkit(other)
    listed = {(t["where"], t["cuda_version"], t["active"]) for t in machine.json("list")["toolkits"]}
    assert listed >= {("project", "12.9.1", False), ("store", "13.0.2", False), ("system", "11.8", True)}
    assert (
        "release 13.0"
        in machine.helper("exec --cuda 13.0 --mirror http://127.0.0.1:1 -- nvcc --version").stdout
    )
    assert "* project CUDA 12.9.1" in machine.helper("exec --cuda 12.9 --", HELPER, "list").stdout
    assert "CUDA 11.8.0    cuDNN 8.0.0 to 9.10.2" in machine.helper("list --available").stdout


def test_under_exec_the_pins_headers_are_not_taken_for_the_systems(machine, mirror):
    # A rare header of an absent component shows this even on a machine that has a CUDA of its own.
    mirror.add_cccl_with("12.9.1", {"include/cudla.h": b""})
    machine.install()
    before = snapshot(machine.project)
    machine.helper("exec --", HELPER, "install")
    assert snapshot(machine.project) == before


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_switching_twice_leaves_nothing_and_unset_restores(machine, shell):
    if not shutil.which(shell):
        pytest.skip(f"no {shell}")
    machine.project = machine.another_project("it's a (我的) project")
    first, second = machine.install("--cuda 12.9 --cudnn 9"), machine.install("--cuda 13.0")
    select = (
        f"{HELPER} env --shell {shell} %s | source"
        if shell == "fish"
        else f'eval "$({HELPER} env --shell {shell} %s)"'
    )
    steps = [
        "env > 0",
        select % "--cuda 12.9",
        "nvcc --version > 1",
        select % "--cuda 13.0",
        "env > 2",
        select % "--unset",
        "env > 3",
    ]
    machine.run(shell, "-c", "; ".join([*steps, "true"]), CUDA_HOME="/was here")
    before, version, switched, after = ((machine.project / str(n)).read_text() for n in range(4))
    assert "release 12.9" in version
    assert first.name not in switched and f"CUDA_PATH={second}\n" in switched
    assert sorted(after.splitlines()) == sorted(before.splitlines())


def test_exec_runs_one_command_and_leaves_the_lock_alone(machine):
    other = toolkits.install_by_hand(machine.root / "other", "11.8.0")
    assert "release 13.0" in machine.helper("exec --cuda 13.0 -- nvcc --version").stdout
    assert (
        machine.helper("exec --use", other, "--", "sh", "-c", 'echo "$CUDA_HOME"; exit 7', status=7).stdout
        == f"{other}\n"
    )
    assert not machine.lock.exists()
    assert "$env:CUDA_PATH = '" in machine.helper("env --shell powershell").stdout


def test_init_prints_lines_writes_a_lock_and_overwrites_nothing(machine):
    (machine.project / "meson.build").write_text("mine")
    assert "default_options: ['cuda=13.0']" in machine.helper("init").stdout
    lock = machine.lock.read_text()
    assert "cuda_provision(VERSION 13.0)" in machine.helper("init --build-system cmake").stdout
    assert machine.lock.read_text() == lock and (machine.project / "meson.build").read_text() == "mine"
    machine.install("--cuda 13.0 --locked")


def test_every_command_has_help_with_examples(machine):
    for command in COMMANDS:
        assert f"Examples:\n  cuda-provision {command}" in machine.helper(f"{command} --help").stdout
    assert "did you mean install?" in machine.refused("instal", status=2)
    assert machine.json("install --cuda x", status=2)["error"]["hint"]


def test_quiet_verbose_and_timings(machine):
    assert machine.helper("install --cuda 12.9 --quiet").stderr == ""
    assert "running " in machine.helper("install --verbose").stderr
    assert "Fetching cuda_nvcc" in machine.helper("install --cuda 13.0 --timings").stderr


def test_completions(machine):
    script = f'eval "$({HELPER} completions bash)"; '
    script += "COMP_WORDS=(x gc --dr); COMP_CWORD=2; _cuda_provision; echo $COMPREPLY"
    assert machine.run("bash", "-c", script).stdout == "--dry-run\n"
    if shutil.which("fish"):
        script = f"{HELPER} completions fish | source; complete -C 'cuda-provision gc --dr'"
        assert (
            "--dry-run"
            in machine.run(
                "fish", "-c", script, PATH=f"{os.path.dirname(HELPER)}:{os.environ['PATH']}"
            ).stdout
        )
    if shutil.which("zsh"):
        machine.run("zsh", "-n", "-c", machine.helper("completions zsh").stdout)
