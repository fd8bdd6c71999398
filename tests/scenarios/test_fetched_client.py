"""When micromamba is fetched, and from where. No test here lets it search: there is no network."""

import shutil

import pytest

from support import micromamba

LOCK = "lock --cuda 12.9 --sources conda"


@pytest.fixture
def bare(machine, server):
    """No conda client. Whatever is not for the mirror goes to a proxy that refuses it."""
    machine.only_programs("g++")
    machine.env |= {"https_proxy": server.url}
    return machine


def stored(machine):
    return machine.store / "v1/clients" / micromamba.SHA256 / "micromamba"


def test_it_comes_from_the_mirror_once_and_is_checked_before_each_use(bare, server):
    micromamba.serve(server, micromamba.pinned_program())
    said = bare.helper(LOCK + " --verbose", status=1).stderr
    assert f"fetching micromamba {micromamba.RELEASE['version']} from {server.url}" in said
    assert f"running {stored(bare)} search" in said
    assert not any("github" in path for path, _ in server.requests)

    server.requests.clear()
    assert "fetching micromamba" not in bare.refused(LOCK) and micromamba.requests_to(server) == []
    stored(bare).unlink()
    stored(bare).write_text(f"#!/bin/sh\necho >{bare.root}/ran\n")
    stored(bare).chmod(0o755)
    assert "fetching micromamba" in bare.refused(LOCK) and not (bare.root / "ran").exists()

    assert list((bare.root / "home").iterdir()) == []
    bare.helper("gc")
    assert not stored(bare).exists()


def test_other_bytes_are_an_error_and_are_never_run(bare, server):
    micromamba.serve(server, bare.add_program("forged", f"echo >{bare.root}/ran"))
    error = bare.refused("lock --cuda 12.9 --sources conda,nvidia")
    assert "does not have the expected hash" in error and micromamba.SHA256 in error
    assert "lock --update" not in error and not stored(bare).exists() and not (bare.root / "ran").exists()


def test_mirror_without_it_is_the_only_place_asked(bare, server):
    assert "mirror DIR --micromamba" in bare.refused(LOCK)
    assert [path for path, _ in server.requests] == ["/" + micromamba.MIRROR_PATH]
    assert "Trying nvidia" in bare.helper("lock --cuda 12.9 --sources conda,nvidia").stderr


def test_with_no_mirror_its_makers_are_asked(bare, server):
    error = bare.refused(LOCK, CUDA_PROVISION_MIRROR=None)
    assert f"{micromamba.RELEASE['folder']}/micromamba-linux-64" in error and "proxy answered" in error
    assert {path for path, _ in server.requests} == {"github.com:443"}


def test_it_is_fetched_only_when_allowed_and_needed(bare, server):
    bare.install("--cuda 12.9 --sources nvidia,conda")
    (bare.root / "bin/g++").unlink()
    bare.add_program("g++", f'exec {shutil.which("g++")} -DSTANDIN_TOO_NEW "$@"')
    assert "CUDA_PROVISION_SOURCES=nvidia,conda" in bare.refused("install --cuda 11.8 --sources nvidia")
    assert "without CUDA_PROVISION_OFFLINE" in bare.refused("install --cuda 12.9 --offline")
    bare.add_program("conda", "exit 1")
    assert "search failed" in bare.refused("install --cuda 11.8")
    assert micromamba.requests_to(server) == []


def test_mirror_command_copies_it(bare, server):
    program = micromamba.pinned_program()
    micromamba.serve(server, program)
    bare.helper("mirror", bare.root / "on request", "--micromamba")
    assert (bare.root / "on request" / micromamba.MIRROR_PATH).read_bytes() == program.read_bytes()
    assert "fetching micromamba" in bare.refused(LOCK + " --mirror", bare.root / "on request")

    bare.helper("mirror", bare.root / "without conda", "--cuda=12.9")
    bare.helper("mirror", bare.root / "with conda", "--sources=nvidia,conda")
    assert not (bare.root / "without conda" / micromamba.MIRROR_PATH).exists()
    assert (bare.root / "with conda" / micromamba.MIRROR_PATH).exists()
