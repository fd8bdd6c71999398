"""What an install does at the same time, and how often it starts a compiler or a client."""

import random
import shutil
import time

import pytest

from support import packages, toolkits
from support.mirror import tar_bytes

REQUEST = "--cuda 12.9 --components curand"


@pytest.fixture
def large_archive(mirror):
    tree = toolkits.plain("curand", "curand.h", "12.9.1")
    tree["include/curand_large.h"] = random.Random(1).randbytes(6_000_000)
    return mirror.add_bytes("12.9.1", "libcurand", tar_bytes(toolkits.below("top", tree)))


def test_large_download_runs_beside_the_compilers_trial(machine, large_archive):
    # This compiler works only once the large archive is in the store.
    is_there = f'ls "{machine.store}"/v1/trees/*/files/top >/dev/null 2>&1'
    wait = f'for i in $(seq 200); do {is_there} && exec g++ "$@"; sleep 0.05; done'
    compiler = machine.add_program(
        "patient-g++", f'case "$*" in *trial.cu*) {wait}; exit 1;; esac; exec g++ "$@"'
    )
    assert (machine.install(REQUEST, "--host-compiler", compiler) / "include/curand_large.h").exists()


@pytest.mark.parametrize("stalls", [False, True])
def test_refusal_stops_the_large_download_and_keeps_what_has_arrived(machine, server, large_archive, stalls):
    def slow_down(handler):
        if "libcurand" in handler.path:
            server.connection_rate = 500_000
            time.sleep(20 if stalls else 0)

    server.fault = slow_down
    too_new = 'case "$*" in *trial.cu*) sleep 1;; esac; exec g++ -DSTANDIN_TOO_NEW "$@"'
    started = time.monotonic()
    error = machine.refused(f"install {REQUEST} --host-compiler", machine.add_program("new-g++", too_new))
    assert "does not accept the host compiler" in error and "cancelled" not in error
    assert time.monotonic() - started < 8 and server.sent_of[large_archive.name] < 5_000_000
    assert any("libcurand" in path for path in server.archive_requests())
    assert stalls or list(machine.store.glob("v1/downloads/*/pieces/0"))


def test_failure_of_the_large_download_is_the_error(machine, large_archive):
    large_archive.write_bytes(large_archive.read_bytes()[::-1])
    assert "does not have the expected hash" in machine.refused("install " + REQUEST)


def test_trial_compiles_the_smoke_tests_kernel(machine):
    def kernel_compiles():
        return (machine.root / "nvcc.log").read_text().count("-c trial.cu -o trial.o")

    machine.install("--cuda 12.9 --architectures 80,90a")
    assert kernel_compiles() == 1
    machine.install(REQUEST + " --architectures 80,90a")
    assert kernel_compiles() == 1
    machine.install("--cuda 12.9 --architectures 86")
    assert kernel_compiles() == 2


@pytest.mark.parametrize(
    ("source", "cuda", "verb"),
    [("conda", "12.9", "create"), ("pip", "13.0", "download"), ("apt", "11.8", "download")],
)
def test_package_client_is_asked_once_for_all_its_packages(clients, source, cuda, verb):
    if source == "pip":
        packages.add_pip(clients)
    if source == "apt" and not shutil.which("apt-get"):
        pytest.skip("no apt-get")
    for run in ("with no lock", "from the lock"):
        said = clients.helper(f"install --cuda {cuda} --sources {source} --smoke off --verbose").stderr
        assert len([line for line in said.splitlines() if "running " in line and f" {verb} " in line]) == 1, (
            run
        )
        shutil.rmtree(clients.store)
        shutil.rmtree(clients.project / ".cuda")


def watch_conda(machine, line):
    """Has the stand-in client run that line of shell first."""
    client = (machine.root / "bin/micromamba").rename(machine.root / "micromamba")
    machine.add_program("micromamba", f'{line}\nexec {client} "$@"')


def test_installs_at_once_download_each_package_once(clients):
    clients.helper("lock --cuda 12.9 --sources conda")
    log = clients.root / "downloads.log"
    watch_conda(clients, f'[ "$1" = create ] && echo "$@" >>{log} && /bin/sleep 0.3')
    projects = [clients.another_project(name) for name in "abc"]
    for project in projects:
        shutil.copy(clients.lock, project)
    installs = [clients.start(clients.helper_program, "install", "--smoke=off", cwd=p) for p in projects]
    assert [(install.communicate(), install.returncode)[1] for install in installs] == [0, 0, 0]
    assert log.read_text().count("==") == clients.lock.read_text().count('"sha256"')


def test_refusal_does_not_wait_for_a_clients_download(clients):
    tree = toolkits.components("12.9.1")["libcurand"]
    more = [("libcurand", "10.3.10.19", "h0", tree, []), ("libcurand-dev", "10.3.10.19", "h0", {}, [])]
    (clients.root / "bin/micromamba").unlink()
    packages.add_conda(clients, more)
    watch_conda(clients, 'case "$*" in create*curand*) exec /bin/sleep 30;; esac')
    for name in ("g++", "apt-get"):
        (clients.root / "bin" / name).unlink(missing_ok=True)
    clients.add_program("g++", f'exec {shutil.which("g++")} -DSTANDIN_TOO_NEW "$@"')
    started = time.monotonic()
    assert "found no host compiler" in clients.refused(f"install {REQUEST} --sources conda")
    assert time.monotonic() - started < 15
