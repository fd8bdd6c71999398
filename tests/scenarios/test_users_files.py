"""We delete or change only what we made and can make again, and only with its replacement at hand."""

import os
import shutil

import pytest

from support import toolkits
from support.machine import overwrite, set_aside_files, snapshot

PATCHED = "include/crt/host_config.h"


def names(paths):
    return {os.path.basename(path) for path in paths}


@pytest.mark.parametrize("sharing", ["PREFIX", "link"])
def test_gc_takes_only_this_projects_own_prefixes(machine, sharing):
    shared, other = machine.another_project("shared"), machine.another_project()
    flag = f"--prefix {shared}" if sharing == "PREFIX" else ""
    for project in (machine.project, other) if sharing == "link" else ():
        (project / ".cuda").symlink_to(shared)
    machine.install(f"--cuda 11.8 {flag}", cwd=other)
    both = machine.install(f"--cuda 12.9 {flag}", cwd=other)
    machine.install(f"--cuda 12.9 {flag}")
    old = machine.install(f"--cuda 12.9 --components curand {flag}")
    for name in ("backup", f"{old.name}.bak", "12.9.1-0123456789ab"):
        shutil.copytree(old, shared / name, symlinks=True)
    machine.install(f"--cuda 13.0 {flag}")
    machine.helper("lock --prune")
    before = names(shared.iterdir())
    machine.helper("gc --prefixes")
    assert before - names(shared.iterdir()) == {old.name, "cuda-12.9.cmake", "cuda-12.9.ini"}
    machine.helper("lock --cuda 11.8 --prune", cwd=other)
    assert both.name in names(machine.json("gc --prefixes", cwd=other)["removed"])


def test_each_prefix_is_judged_by_its_own_lock(machine):
    first = machine.install("--cuda 12.9 --lock-file a.lock")
    second = machine.install("--cuda 13.0 --lock-file b.lock")
    assert machine.json("gc --prefixes")["removed"] == []
    (machine.project / "b.lock").unlink()
    assert machine.json("gc --prefixes")["removed"] == []
    overwrite(first / PATCHED, b"patched")
    machine.helper("verify --repair")
    assert (first / PATCHED).read_bytes() == toolkits.HOST_CONFIG and machine.prefixes() == [first, second]


def install_from_a_file(machine, mirror):
    file = shutil.copy(mirror.archive("libcurand", "12.9.1"), machine.root / "curand.tar.xz")
    return machine.install("--cuda 12.9 --archive", file), file


@pytest.mark.parametrize("lacking", ["original", "network"])
def test_repair_takes_nothing_before_it_has_the_replacement(machine, mirror, lacking):
    prefix, file = install_from_a_file(machine, mirror)
    overwrite(
        (prefix / ("lib64/libcurand.so" if lacking == "original" else "lib64/libcudart.so")).resolve(), b"x"
    )
    file.rename(machine.root / "away")
    before = snapshot(machine.store / "v1/trees", prefix)
    assert "stays as it is" in machine.refused("verify --repair --offline")
    assert snapshot(machine.store / "v1/trees", prefix) == before
    (machine.root / "away").rename(file)
    machine.helper("verify --repair")
    machine.helper("verify")


@pytest.mark.parametrize("where", ["store", "project"])
def test_repair_needs_no_archive_while_one_copy_is_sound(machine, mirror, where):
    _, file = install_from_a_file(machine, mirror)
    file.unlink()
    overwrite(next((machine.root / where).rglob("curand.h")), b"x")
    assert machine.json("verify --repair --offline")["repaired"]
    machine.helper("verify")


def test_repair_fetches_another_projects_entry_again(machine):
    prefix = machine.install(cwd=machine.another_project())
    overwrite(next(machine.store.rglob("host_config.h")), b"x")
    machine.helper("verify --repair")
    assert next(machine.store.rglob("host_config.h")).read_bytes() == (prefix / PATCHED).read_bytes()


@pytest.mark.parametrize("deleted", ["facts", "origins"])
def test_gc_keeps_the_only_copy_of_a_users_file(machine, mirror, deleted):
    install_from_a_file(machine, mirror)
    shutil.rmtree(machine.project / ".cuda")
    shutil.rmtree(machine.store / "v1" / deleted)
    assert "--archives" in machine.helper("gc").stderr
    assert list(machine.store.rglob("curand.h"))
    machine.helper("gc --archives")
    assert os.listdir(machine.store / "v1/trees") == []


def test_gc_leaves_what_others_put_in_the_store(machine):
    machine.install()
    theirs = {f"v1/{area}/notes/a": b"mine" for area in ("trees", "downloads", "clients", "tmp")}
    toolkits.write_tree(machine.store, theirs | {"v1/projects/notes": b"mine"})
    machine.helper("verify --repair")
    machine.helper("gc --archives --prefixes")
    assert len(list(machine.store.rglob("notes"))) == 5


def test_mending_keeps_what_was_added_and_names_what_was_changed(machine):
    prefix = machine.install()
    (prefix / "include/mine.h").write_bytes(b"added")
    overwrite(prefix / PATCHED, b"patched")
    (prefix / "lib").unlink()
    toolkits.write_tree(prefix, {"lib/libmine.a": b"in the place of a link"})
    said = machine.helper("install").stderr
    assert (prefix / "include/mine.h").read_bytes() == b"added" and (prefix / "lib").is_symlink()
    kept = {"host_config.h": b"patched", "libmine.a": b"in the place of a link"}
    assert set_aside_files(prefix.parent) == kept and f"set-aside/1/{prefix.name}/{PATCHED}" in said

    machine.helper("lock --cuda 13.0 --prune")
    assert "mine.h" in machine.helper("gc --prefixes").stderr
    assert not prefix.exists() and set_aside_files(prefix.parent) == kept | {"mine.h": b"added"}


def test_edits_of_generated_files_are_set_aside(machine):
    prefix = machine.install()
    profile = (prefix / "bin/nvcc.profile").read_bytes()
    overwrite(prefix / "bin/nvcc.profile", b"edited")
    machine.install()
    assert (prefix / "bin/nvcc.profile").read_bytes() == profile
    toolkits.write_tree(prefix, {"toolchain.cmake": b"edited too", "bin/g++": b"mine"})
    machine.helper("lock --cuda 13.0 --prune")
    machine.helper("gc --prefixes")
    assert set(set_aside_files(prefix.parent).values()) == {b"edited", b"edited too", b"mine"}


def test_users_own_state_folder_is_not_taken_over(machine):
    toolkits.write_tree(machine.project, {".state/old-runs/log": b"mine"})
    assert ".state that is not ours" in machine.refused("install --cuda 12.9 --prefix .")
    machine.helper("gc --prefixes --prefix .")
    assert (machine.project / ".state/old-runs/log").exists()


def test_verify_reads_a_prefix_whose_record_is_damaged(machine):
    prefix = machine.install()
    overwrite(prefix / PATCHED, b"patched")
    (prefix / "provision.json").write_text("")
    assert machine.json("verify", status=1)["damaged"] == [str(prefix / PATCHED)]
    machine.helper("verify --repair")
    assert (prefix / PATCHED).read_bytes() == toolkits.HOST_CONFIG


def test_mending_writes_through_no_link_of_the_users(machine):
    prefix = machine.install()
    theirs = shutil.move(prefix / "include/crt", machine.root / "my-crt")
    overwrite(theirs / "host_config.h", b"patched")
    (prefix / "include/crt").symlink_to(theirs)
    before = snapshot(theirs)
    machine.install("")
    assert snapshot(theirs) == before and (prefix / PATCHED).read_bytes() == toolkits.HOST_CONFIG


def test_untouched_prefix_leaves_nothing_behind(machine):
    machine.install("--cuda 11.8 --cudnn 8.9")
    machine.helper("lock --cuda 13.0 --prune")
    machine.helper("gc --prefixes")
    assert names((machine.project / ".cuda").iterdir()) == {".gitignore", ".state"}


def test_stable_name_never_takes_the_place_of_a_users_file(machine):
    own = machine.project / "cuda-11.8.cmake"
    own.write_text("mine")
    assert "is not ours" in machine.helper("install --cuda 11.8 --prefix .").stderr
    edited = (machine.project / "cuda-11.8.ini").read_bytes() + b"cpp_std = 'c++17'\n"
    (machine.project / "cuda-11.8.ini").write_bytes(edited)
    machine.install("--cuda 11.8 --prefix . --architectures 80")
    assert own.read_text() == "mine" and set_aside_files(machine.project) == {"cuda-11.8.ini": edited}


@pytest.mark.parametrize("kind", ["link", "folder"])
def test_git_goes_on_seeing_the_users_files(machine, kind):
    if not shutil.which("git"):
        pytest.skip("no git")
    data = "data" if kind == "link" else ".cuda"
    toolkits.write_tree(machine.project, {f"{data}/weights": b"mine"})
    if kind == "link":
        (machine.project / ".cuda").symlink_to("data")
    machine.install()
    machine.run("git", "init", "-q")
    seen = machine.run("git", "ls-files", "--others", "--exclude-standard", data).stdout.split()
    assert names(seen) == {"weights", "cuda-12.9.cmake", "cuda-12.9.ini", "current", "clangd"}


@pytest.mark.parametrize("name", [PATCHED, "bin/nvcc"])
def test_patch_in_one_project_reaches_no_other(machine, name):
    first, second = machine.install(), machine.install(cwd=machine.another_project())
    good = (second / name).read_bytes()
    overwrite(first / name, b"patched")
    assert (second / name).read_bytes() == good
    machine.helper("verify", cwd=second.parent.parent)
    assert (first / name).stat().st_nlink == 1


def test_prefix_whose_headers_are_hard_links_gets_its_own(machine):
    """Release 0.1.0 made them so."""
    header, stored = machine.install() / PATCHED, next(machine.store.rglob("host_config.h"))
    header.unlink()
    os.link(stored, header)
    machine.install("--offline")
    assert not header.samefile(stored) and header.read_bytes() == toolkits.HOST_CONFIG


@pytest.mark.parametrize("cure", ["configure", "verify", "undo", "delete"])
@pytest.mark.parametrize("generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.large)])
def test_what_was_built_from_a_patched_header_is_built_again(builder, cure, generator):
    builder.copy_project("cxx_only")
    builder.configure("VERSION 12.9", generator=generator)
    header = builder.prefixes()[0] / "include/cuda_runtime_api.h"
    good = header.read_bytes()
    overwrite(header, good + b'\n__asm__(".pushsection .rodata; .ascii \\"A PATCH\\"; .popsection");\n')
    builder.build()
    assert b"A PATCH" in (builder.build_folder / "app").read_bytes()
    if cure == "verify":
        builder.helper("verify --repair")
    elif cure == "undo":
        overwrite(header, good)
    elif cure == "delete":
        shutil.rmtree(builder.project / ".cuda")
    builder.configure("VERSION 12.9", generator=generator)
    builder.build()
    assert b"A PATCH" not in (builder.build_folder / "app").read_bytes()
    builder.configure("VERSION 12.9", generator=generator)
    assert "host.cpp.o -c" not in builder.build().stdout
