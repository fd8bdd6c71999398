import os
import shutil
import ssl
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import packages, toolkits, users
from support.machine import Machine
from support.mirror import Mirror
from support.server import Server

REAL_MIRROR = os.environ.get("CUDA_PROVISION_TEST_MIRROR")
# Without a mirror, real binaries come through this machine's package clients, as in "conda,apt".
REAL_SOURCES = os.environ.get("CUDA_PROVISION_TEST_SOURCES")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("slow_if_real") and item.get_closest_marker("real"):
            item.add_marker(pytest.mark.large)
        if item.get_closest_marker("needs_mirror") and not REAL_MIRROR:
            item.add_marker(pytest.mark.skip("needs NVIDIA's own archives: set CUDA_PROVISION_TEST_MIRROR"))


@pytest.fixture(scope="session")
def filled_mirror(tmp_path_factory):
    return Mirror(tmp_path_factory.mktemp("mirror")).fill()


@pytest.fixture
def mirror(filled_mirror, tmp_path):
    return Mirror(shutil.copytree(filled_mirror.root, tmp_path / "mirror"))


@pytest.fixture
def server(mirror):
    with Server(mirror.root) as running:
        yield running


@pytest.fixture
def tls_server(mirror, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=site"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with Server(mirror.root, context) as running:
        running.certificate = certificate
        yield running


@pytest.fixture
def machine(server, tmp_path):
    return Machine(tmp_path, server.url)


@pytest.fixture
def shared_machine(server):
    """One whose folder other users can reach, which pytest's own are not."""
    if not users.can_act_as_others():
        pytest.skip("only root can act as other users")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Machine(Path(folder), server.url)


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=64m", "none", folder], capture_output=True
    ).returncode:
        pytest.skip("cannot mount a small file system")
    yield folder
    subprocess.run(["umount", "-l", folder], check=True)


@pytest.fixture
def clients(machine, server):
    """No mirror, and a proxy that refuses: NVIDIA is out of reach, and nothing leaves loopback."""
    machine.only_programs(*filter(shutil.which, ["apt-get", "apt-cache", "apt-config", "dpkg", "g++"]))
    machine.env |= {"CUDA_PROVISION_MIRROR": None, "https_proxy": server.url, "http_proxy": server.url}
    packages.add_conda(machine)
    if shutil.which("apt-get"):
        packages.add_apt(machine)
    return machine


@pytest.fixture(scope="session")
def real_store(tmp_path_factory):
    if not REAL_MIRROR and not REAL_SOURCES:
        pytest.skip("no real binaries: set CUDA_PROVISION_TEST_MIRROR or CUDA_PROVISION_TEST_SOURCES")
    return Path(os.environ.get("CUDA_PROVISION_TEST_STORE") or tmp_path_factory.mktemp("store"))


@pytest.fixture
def real_machine(real_store, tmp_path):
    """It keeps this machine's variables, as the package clients need them."""
    made = Machine(tmp_path, "", keep_environment=True)
    made.store = real_store
    made.env["CUDA_PROVISION_CACHE"] = str(real_store)
    if REAL_MIRROR:
        with Server(REAL_MIRROR) as made.server:
            made.env["CUDA_PROVISION_MIRROR"] = made.server.url
            yield made
    else:
        made.env["CUDA_PROVISION_SOURCES"] = REAL_SOURCES
        yield made
    shutil.rmtree(tmp_path, ignore_errors=True)


@pytest.fixture(params=["standin", pytest.param("real", marks=pytest.mark.real)])
def builder(request, tmp_path):
    """A machine for a test that holds for both kinds of toolkit, with another toolkit in its way."""
    made = request.getfixturevalue("real_machine" if request.param == "real" else "machine")
    made.is_real = request.param == "real"
    system = Path("/usr/local/cuda")
    if made.is_real and system.exists():
        made.other = system
    else:
        made.other = toolkits.install_by_hand(tmp_path / "other", "11.8.0", "8.9.7")
    made.name_other_toolkit(made.other)
    return made
