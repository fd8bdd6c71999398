"""The user's line on machines that have only a compiler and CMake. scripts/test-distros runs these."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import micromamba
from support.machine import REPOSITORY
from support.roots import Root
from support.server import Server

DEBIANS = os.environ.get("CUDA_PROVISION_TEST_DEBIANS", "").split()
MIRROR = os.environ.get("CUDA_PROVISION_TEST_MIRROR")
PINS = {"11.8": "VERSION 11.8 CUDNN 8.9", "12.9": "VERSION 12.9", "13.0": "VERSION 13.0"}
# Debian 12 needs no older headers, and tests/real covers its GCC from conda.
ROUTES = [
    (debian, client)
    for debian in DEBIANS
    for client in ("apt", "conda")
    if (debian, client) != ("12", "conda")
]

pytestmark = pytest.mark.skipif(not DEBIANS, reason="no roots: run scripts/test-distros")


@pytest.fixture(scope="module", params=ROUTES, ids=["-".join(route) for route in ROUTES])
def root(request):
    """With apt there is no conda client, and none to fetch. With conda there is no apt, as on Fedora."""
    debian, client = request.param
    with Root(debian) as made, Server(MIRROR) as made.server:
        made.client = client
        if client == "conda":
            micromamba.serve(made.server, micromamba.pinned_program())
            (made.folder / "usr/bin/apt-get").rename(made.folder / "usr/sbin/apt-get")  # off the user's PATH
        elif debian == "11":
            made.add_released_helper()
        yield made


def build_and_start(root, project, series, **env):
    machine = root.machine(root.server.url, project)
    machine.env |= env
    said = machine.configure(PINS[series], f"-DCMAKE_MODULE_PATH={root.module}").text
    print(said)
    machine.helper_program = helper_of(root)  # for the audit, which runs inside the root
    said += machine.build().text
    assert not re.search(r"(?i)\bwarning\b", said)
    output = machine.check_program(
        "app", series, loads=["cudart", "cudnn"] if series == "11.8" else ["cudart"]
    )
    assert re.search(r"^/(usr/)?lib/.*/libc[-.]", output, re.M)
    assert list((machine.root / "home").iterdir()) == []
    return machine, output


def supplied_from(machine):
    record = (Path(machine.cached("CUDA_PROVISION_ROOT")) / "provision.json").read_text()
    return set(re.findall(r'"source": "(\w+)"', record)) - {"nvidia"}


def helper_of(root):
    return shutil.which("cuda-provision", path=root.path[0]) or next(
        root.shared.glob("store/v1/helpers/*/cuda-provision")
    )


@pytest.mark.parametrize("series", PINS)
def test_configures_with_no_warning_builds_and_starts(root, series):
    assert not (root.folder / "usr/include/zlib.h").exists()
    machine, _ = build_and_start(root, "bare", series)
    assert supplied_from(machine) <= {root.client}
    assert bool(micromamba.requests_to(root.server)) == (root.client == "conda")


@pytest.mark.parametrize("series", ["11.8", "12.9"])
def test_mixed_target_uses_the_systems_libraries(root, series):
    if not (root.folder / "usr/include/zlib.h").exists():
        root.add_zlib_headers()
    _, output = build_and_start(root, "mixed", series)
    assert "crc 891568578" in output
    for library in ("libz", r"libstdc\+\+"):
        assert re.search(rf"^/(usr/)?lib/.*/{library}\.so", output, re.M)


def test_mirror_made_before_any_install_serves_a_machine_with_no_network(root):
    machine, _ = build_and_start(root, "bare", "13.0")  # for the helper
    machine = root.machine(root.server.url, "bare")
    machine.run(helper_of(root), "mirror", "../carried", "--cuda=11.8")
    shutil.rmtree(machine.project / ".cuda")
    machine.launcher = ["unshare", "--net", *machine.launcher]
    said = machine.run(
        helper_of(root), "install", "--verbose", "--mirror=../carried", "--cache=../empty"
    ).text
    assert "CUDA 11.8.0" in said and not re.search(r"running \S*(apt-|micromamba)", said)


def test_condas_gcc_links_where_the_c_library_is_in_lib64(root):
    """As on Fedora and SUSE. Debian's own g++ cannot link meanwhile, so only the smoke test does."""
    if root.client != "conda" or root.debian == "11":
        pytest.skip("no GCC is supplied through conda here")
    build_and_start(root, "bare", "13.0")  # for the helper
    machine = root.machine(root.server.url, "bare")
    multiarch, lib64 = root.folder / "usr/lib/x86_64-linux-gnu", root.folder / "usr/lib64"
    linked_in = [*multiarch.glob("*crt*.o"), multiarch / "libc.so", multiarch / "libc.a"]
    moved = [path.rename(lib64 / path.name) for path in linked_in]
    try:
        said = machine.run(helper_of(root), "install", "--cuda=11.8", "--architectures=86").text
    finally:
        for path in moved:
            path.rename(multiarch / path.name)
    assert "Supplying GCC 11" in said and "no NVIDIA driver" in said


@pytest.mark.large
def test_toolkit_from_the_package_client(root):
    """conda's 12.9, with a client that the helper fetches; apt's 11.8, from Debian 12's suite."""
    if root.debian == "11" and root.client == "apt":
        pytest.skip("Debian 11 has no older suite")
    build_and_start(root, "bare", "13.0")  # for the helper
    series = "12.9" if root.client == "conda" else "11.8"
    machine = root.machine(root.server.url, "bare")
    machine.env |= {
        "CUDA_PROVISION_EXECUTABLE": helper_of(root),
        "CUDA_PROVISION_CACHE": machine.root / "store",
    }
    said = machine.configure(
        f"VERSION {series} SOURCES {root.client}", f"-DCMAKE_MODULE_PATH={root.module}"
    ).text
    assert ("fetching micromamba" in said) == (root.client == "conda")
    assert ('"debian-12"' in machine.lock.read_text()) == (root.client == "apt")
    machine.helper_program = helper_of(root)
    machine.build()
    machine.check_program("app", series)


@pytest.mark.large
@pytest.mark.skipif("13" not in DEBIANS, reason="no root of Debian 13")
def test_readme_commands_in_a_fresh_root():
    with Root("13") as fresh, Server(MIRROR) as server:
        files = subprocess.check_output(
            ["git", "ls-files", "-co", "--exclude-standard"], cwd=REPOSITORY, text=True
        )
        for name in files.splitlines():
            (fresh.shared / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, fresh.shared / "clone" / name)
        said = fresh.as_root("clone/scripts/demo", CUDA_PROVISION_MIRROR=server.url)
        assert "CUDA 11.8 and cuDNN 8.9" in said
        assert "100% tests passed" in fresh.as_root("clone/scripts/test")
