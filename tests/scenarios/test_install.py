"""Resolving, locking and the prefix, through the command."""

import json
import os
import re
import shutil
import subprocess

import pytest

from support import toolkits
from support.machine import HELPER, snapshot, toolkit_files
from support.toolkits import Link, Program


def test_install_answers_with_the_contract(machine):
    result = machine.helper("install --cuda 11.8 --cudnn 8.9 --json")
    answer = json.loads(result.stdout)
    assert (answer["cuda_version"], answer["cudnn_version"]) == ("11.8.0", "8.9.7.29")
    assert answer["smoke"]["result"] == "skipped"
    for key in ("prefix", "nvcc", "host_compiler", "cmake_toolchain", "meson_native_file"):
        assert os.path.exists(answer[key])
    assert "accepting" in result.stderr and "cuDNN" in result.stderr
    assert (machine.project / ".cuda/.gitignore").read_text() == "*\n"
    assert list((machine.root / "home").iterdir()) == []

    lock = machine.lock.read_text()
    assert "127.0.0.1" not in lock and str(machine.root) not in lock
    archives = list(json.loads(lock)["archives"].values())
    assert {a["name"] for a in archives} == {
        "cuda_nvcc",
        "cuda_cudart",
        "cuda_cccl",
        "libcublas",
        "cuda_nvrtc",
        "cudnn",
    }
    assert all({"source", "version", "size", "sha256", "relative_path"} <= set(a) for a in archives)
    assert any(a["relative_path"].endswith("_cuda11-archive.tar.xz") for a in archives)


@pytest.mark.parametrize(
    ("flags", "cuda", "cudnn"),
    [
        ("--cuda latest", "13.0.2", None),
        ("--cuda 12", "12.9.1", None),
        ("--cuda 12.9 --cudnn 9.1", "12.9.1", "9.1.1.17"),
        ("--cuda 11.8 --cudnn 9", "11.8.0", "9.10.2.21"),
        ("--cuda 13 --cudnn auto", "13.0.2", "9.14.0.64"),
        ("--cuda latest --cudnn 8.9", "12.9.1", "8.9.7.29"),
    ],
)
def test_partial_versions(machine, flags, cuda, cudnn):
    answer = machine.json("lock " + flags)
    assert (answer["cuda_version"], answer["cudnn_version"]) == (cuda, cudnn)
    assert machine.prefixes() == []


def test_release_that_the_catalog_has_never_heard_of(machine, mirror):
    for name, tree in toolkits.components("14.1.0").items():
        mirror.add("14.1.0", name, tree)
    mirror.add("14.1.0", "libcunew", {"include/cunew.h": b""})
    assert (machine.install("--cuda 14.1 --components libcunew") / "include/cunew.h").exists()
    assert machine.json("lock --cuda latest --mirror", mirror.root)["cuda_version"] == "14.1.0"


def test_lock_wins_over_a_newer_release_until_updated(machine, mirror):
    machine.helper("lock --cuda 12")
    for name, tree in toolkits.components("12.9.2").items():
        mirror.add("12.9.2", name, tree)
    assert machine.install("").name.startswith("12.9.1-")
    assert machine.install("--cuda 12 --components curand").name.startswith("12.9.1-")
    assert "CUDA 12.9.1 -> CUDA 12.9.2" in machine.helper("lock --update").stdout
    assert machine.install("--cuda 12").name.startswith("12.9.2-")


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--cuda 12.7", 1, "did you mean 12.8?"),
        ("--cuda 11.9", 1, "did you mean 11.8?"),
        ("--cuda 12.9 --cudnn 9.99", 1, "there is no cuDNN 9.99"),
        ("--cuda 12.9 --components cublass", 1, "did you mean cublas?"),
        ("--cuda 12.9 --components nvidia_driver", 1, "unknown component"),
        ("--cuda 13.0 --cudnn 8.9", 1, "cuDNN 8.9.7 has no build for CUDA 13.0"),
        ("--cuda 13.0 --cudnn 8.9", 1, "use CUDNN 9, or VERSION 12.9"),
        ("--cuda 12.9 --smoke required", 1, "cannot pass here"),
        ("--cuda auto", 1, "cannot choose"),
        ("--cuda 12.9 --locked", 1, "LOCKED"),
        ("--cuda 12.9 --offline", 1, "OFFLINE"),
        ("--cuda twelve", 2, "is not a CUDA version"),
        ("--cuda 12.9 --cudn 9", 2, "did you mean --cudnn?"),
        ("--cuda 12.9 --sources nvida", 2, "did you mean nvidia?"),
        ("--cuda 12.9 --smoke of", 2, "did you mean off?"),
        ("--cuda 12.9 --architectures sm_80", 2, "not an architecture"),
        ("--cuda 12.9 --platform linux-x64", 2, "did you mean linux-"),
        ("", 2, "no CUDA version"),
    ],
)
def test_bad_request_is_refused_before_any_download(machine, server, flags, status, message):
    assert message in machine.refused("install " + flags, status=status)
    assert server.archive_requests() == []


@pytest.mark.parametrize("character", ["$", ":", ","])
def test_path_that_would_break_nvcc_is_refused_by_name(machine, character):
    error = machine.refused("install --cuda 12.9 --project", machine.another_project(f"a{character}b"))
    assert f"'{character}'" in error and "PREFIX" in error


def test_with_several_requests_a_command_asks_which(machine):
    machine.helper("lock --cuda 12.9")
    machine.helper("lock --cuda 13.0")
    assert "--cuda 13.0" in machine.refused("install", status=2)
    machine.helper("lock --cuda 13.0 --prune")
    assert machine.install("").name.startswith("13.0")


def test_second_project_downloads_and_compiles_nothing(machine, server):
    first = machine.install("--cuda 11.8 --cudnn 8.9")
    server.requests.clear()
    (machine.root / "nvcc.log").unlink()
    second = machine.install("--cuda 11.8 --cudnn 8.9 --project", machine.another_project())
    assert server.archive_requests() == [] and not (machine.root / "nvcc.log").exists()
    assert first.name == second.name and toolkit_files(first) == toolkit_files(second)

    server.requests.clear()
    before = snapshot(machine.project, machine.store / "v1/trees")
    machine.install("")
    assert server.requests == [] and snapshot(machine.project, machine.store / "v1/trees") == before
    machine.install("--cuda 11.8 --cudnn 8.9 --offline --project", machine.another_project("third"))


def test_prefix_outlives_the_store(machine):
    prefix = machine.install()
    shutil.rmtree(machine.store)
    assert machine.install("--offline") == prefix


def test_layout_and_links(machine, mirror):
    cudnn = {name: data for name, data in toolkits.cudnn("9.14.0").items() if not isinstance(data, Link)}
    copies = {name.replace(".9.14.0", ".9").replace("n.h", "n_v9.h"): data for name, data in cudnn.items()}
    copies["lib/libcudnn.so"] = copies["lib/libcudnn.so.9"]
    mirror.add("9.14.0", "cudnn", copies, product="cudnn", version="9.14.0.64", variant="cuda13")
    prefix = machine.install("--cuda 13.0 --cudnn 9.14")

    for spelling in ("lib", "targets/x86_64-linux/lib"):
        assert (prefix / spelling).samefile(prefix / "lib64") and not os.readlink(
            prefix / spelling
        ).startswith("/")
    for name in ("libcudnn.so", "libcudnn.so.9", "libcudnn.so.9.14", "libcudnn_ops.so.9"):
        assert (prefix / "lib64" / name).resolve().name.endswith(".so.9.14.0")
    assert os.listdir(prefix / "lib64/stubs") == ["libcuda.so"]
    assert (prefix / "include/cudnn.h").exists() and (prefix / "include/thrust/version.h").exists()
    assert "/somewhere/else" not in (prefix / "bin/nvcc.profile").read_text()
    assert (prefix / "licenses/cudnn/LICENSE").read_text() == "The licence of cudnn"

    copy = shutil.copytree(prefix / "lib64", machine.root / "copy", symlinks=True)
    before = snapshot(copy)
    assert machine.run("/sbin/ldconfig", "-n", copy).text == "" and snapshot(copy) == before


def test_static_libraries_are_written_only_when_asked_for(machine):
    prefix = machine.install("--cuda 12.9 --components cublas")
    assert not list(machine.root.glob("store/**/libcublas_static.a"))
    assert (
        not (prefix / "lib64/libcublas_static.a").exists() and (prefix / "lib64/libcudart_static.a").exists()
    )
    later = machine.install("--cuda 12.9 --components cublas_static")
    assert later != prefix and (later / "lib64/libcublasLt_static.a").exists()


def test_all_components(machine):
    prefix = machine.install("--cuda 12.9 --components all")
    assert all((prefix / name).exists() for name in ("bin/cuobjdump", "include/curand.h", "lib/libnvrtc.so"))


def test_missing_tool_is_named_and_not_borrowed(machine, mirror):
    tree = dict(toolkits.components("12.9.1")["cuda_nvcc"])
    del tree["bin/ptxas"]
    mirror.add("12.9.1", "cuda_nvcc", tree)
    assert "lacks bin/ptxas" in machine.refused("install --cuda 12.9")


def test_broken_ptxas_fails_under_auto(machine, mirror):
    broken = {"bin/ptxas": Program(b"#!/bin/sh\nexit 1\n")}
    mirror.add("12.9.1", "cuda_nvcc", toolkits.components("12.9.1")["cuda_nvcc"] | broken)
    assert "its ptxas fails" in machine.refused("install --cuda 12.9")


def test_lost_links_and_modes_and_a_move_are_mended_without_network_or_store(machine):
    name = machine.install("--cuda 12.9 --cudnn 9").name
    moved = shutil.copytree(machine.project, machine.root / "moved", copy_function=shutil.copyfile)
    shutil.rmtree(machine.project)
    shutil.rmtree(machine.store)
    machine.project = moved
    prefix = machine.install("--offline")
    assert prefix == moved / ".cuda" / name
    assert (prefix / "lib").is_symlink() and (prefix / "lib64/libcudnn.so.9").is_symlink()
    assert str(moved) in (moved / ".cuda/cuda-12.9.ini").read_text()
    machine.helper("exec -- nvcc -c -x cu /dev/null -o /dev/null")


def test_write_through_a_hard_link_is_not_trusted(machine):
    header = machine.install() / "include/cuda.h"
    good = header.read_bytes()
    header.chmod(0o644)
    header.write_bytes(b"x" * len(good))
    second = machine.install("--cuda 12.9 --project", machine.another_project())
    assert (second / "include/cuda.h").read_bytes() == good
    assert (machine.install() / "include/cuda.h").read_bytes() == good


def test_only_the_install_command_moves_a_stable_name(machine):
    first = machine.install()
    stable = machine.project / ".cuda/cuda-12.9.cmake"
    machine.copy_project("cxx_only")
    machine.configure(f"VERSION 12.9 ARCHITECTURES 80 PREFIX {first.parent}")
    assert first.name in stable.read_text()
    assert machine.install("--cuda 12.9 --architectures 80 --prefix", first.parent).name in stable.read_text()


@pytest.mark.parametrize("change", [lambda t: t.replace(b"\n", b"\r\n"), lambda t: b"\xef\xbb\xbf" + t])
def test_lock_as_editors_save_it_reads_the_same_and_is_left_alone(machine, change):
    machine.helper("lock --cuda 12.9")
    saved = change(machine.lock.read_bytes())
    machine.lock.write_bytes(saved)
    machine.install("--locked")
    assert machine.lock.read_bytes() == saved


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: b"<<<<<<< ours\n" + t + b"=======\n>>>>>>> theirs\n", "merge-conflict"),
        (lambda t: t.replace(b'"format": 2', b'"format": 3'), "newer format"),
        (lambda t: t.decode().encode("utf-16"), "UTF-16"),
        (lambda t: t[:200], "not valid JSON"),
        (lambda t: t.replace(b'"cuda_nvcc/', b'"../../../../cuda_nvcc/'), "outside"),
        (lambda t: t.replace(b'"name": "cuda_nvcc"', b'"name": "../x"'), "not a valid name"),
    ],
)
def test_unreadable_lock_is_explained_and_not_overwritten(machine, change, message):
    machine.helper("lock --cuda 12.9")
    machine.lock.write_bytes(change(machine.lock.read_bytes()))
    assert message in machine.refused("install --cuda 13.0")
    assert message in machine.refused("lock --update --cuda 12.9")


def test_writers_of_one_lock_lose_no_entry(machine):
    requests = [
        f"--cuda {cuda} --components {c}"
        for cuda in ("11.8", "12.9", "13.0")
        for c in ("cublas", "curand", "nvrtc")
    ]
    writers = [
        machine.start(HELPER, "lock", *r.split(), CUDA_PROVISION_CACHE=machine.root / r) for r in requests
    ]
    assert [writer.wait() for writer in writers] == [0] * len(requests)
    assert len(json.loads(machine.lock.read_text())["entries"]) == len(requests)


def test_lock_for_several_platforms(machine, mirror):
    for name, tree in toolkits.components("12.9.1").items():
        mirror.add("12.9.1", name, tree, platform="linux-sbsa")
    assert "windows-x86_64" in machine.refused("lock --cuda 12.9 --platform linux-sbsa,windows-x86_64")
    entries = machine.json("lock --cuda 12.9 --platform linux-x86_64,linux-sbsa")["entries"]
    assert [entry["archives"][0]["relative_path"].split("/")[1] for entry in entries] == [
        "linux-x86_64",
        "linux-sbsa",
    ]


def test_progress_is_a_bar_on_a_terminal_and_a_few_lines_elsewhere(machine, server, mirror):
    mirror.add_cccl_with("12.9.1", {"include/ballast.h": os.urandom(9 << 20)})
    server.rate = 2 << 20
    lines = machine.helper("install --cuda 12.9").stderr.splitlines()
    total = re.fullmatch(r"Downloading (9.\d MiB) in 3 archives", lines[0])[1]
    progress = [re.match(r" *(\d+)% .* of (\S+ MiB)", line) for line in lines if "%" in line]
    percents = [int(line[1]) for line in progress]
    assert percents == sorted(set(percents)) and percents[-1] == 100 and len(lines) < 10
    assert {line[2] for line in progress} == {total} and "iB/s, " in progress[0].string
    shutil.rmtree(machine.store)
    shutil.rmtree(machine.project / ".cuda")
    server.rate = 6 << 20
    ours, theirs = os.openpty()
    subprocess.run([HELPER, "install"], cwd=machine.project, env=machine.env, stderr=theirs, check=True)
    assert re.search(rb"cuda_cccl +\[#+-*\]", os.read(ours, 1 << 16))
