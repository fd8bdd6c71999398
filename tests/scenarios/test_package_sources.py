"""conda, pip and apt, the order among sources, and the fallback."""

import json
import os
import shutil

import pytest

from support import packages, toolkits
from support.machine import toolkit_files

needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="no apt")


def sources_in(lock):
    return {archive["source"] for archive in json.loads(lock.read_text())["archives"].values()}


def test_conda_takes_one_release_and_leaves_the_home_folder_alone(clients, server):
    prefix = clients.install("--cuda 12.9 --sources conda")
    assert (prefix / "lib64/libcudart.so").exists() and (prefix / "licenses/cuda-nvcc-tools/LICENSE").exists()
    assert "12.9.99" not in clients.lock.read_text()
    assert list((clients.root / "home").iterdir()) == [] and server.requests == []


def test_conda_refuses_a_component_that_it_lacks_unless_that_is_part_of_the_core(clients):
    parts = toolkits.components("13.0.2")
    packages.add_conda(
        clients,
        [
            ("cuda-nvcc-tools", "13.0.88", "h0", parts["cuda_nvcc"], []),
            ("cuda-crt-dev_linux-64", "13.0.88", "h0", parts["cuda_crt"], []),
            ("cuda-crt-tools", "13.0.88", "h0", {}, []),
            ("cuda-nvvm-tools", "13.0.88", "h0", parts["libnvvm"], []),
            ("cuda-nvvm-impl", "13.0.88", "h0", {}, []),
            ("cuda-cudart_linux-64", "13.0.96", "h0", parts["cuda_cudart"], []),
            ("cuda-cudart-dev_linux-64", "13.0.96", "h0", {}, []),
            ("cuda-cudart-static_linux-64", "13.0.96", "h0", {}, []),
            ("cuda-cccl_linux-64", "13.0.85", "h0", parts["cuda_cccl"], []),
        ],
    )
    assert "conda has no culibos for CUDA 13.0.2" in clients.refused(
        "lock --cuda 13.0.2 --components culibos --sources conda"
    )
    clients.helper("lock --cuda 13.0.2 --components all --sources conda")
    assert "culibos" not in clients.lock.read_text()
    clients.helper("lock --cuda 12.9 --components culibos --sources conda")


@needs_apt
def test_apt_toolkit_with_condas_cudnn_has_only_what_was_asked_for(clients, server):
    result = clients.helper("install --cuda 11.8 --cudnn 8.9 --sources conda,apt")
    assert "Trying apt for CUDA 11.8" in result.stderr and server.requests == []
    prefix = clients.prefixes()[0]
    assert (prefix / "lib64/libcublas.so").exists()
    assert not any(
        (prefix / name).exists() for name in ("include/curand.h", "bin/cuobjdump", "lib64/libcublas_static.a")
    )
    assert sources_in(clients.lock) == {"apt", "conda"} and '"distribution"' in clients.lock.read_text()
    error = clients.refused("install --sources conda")
    assert "excludes" in error and "lock --update --cuda 11.8 --cudnn 8.9 --sources conda`" in error


def test_pip_makes_the_links_that_wheels_lack_and_has_add_ons(clients):
    packages.add_pip(clients)
    clients.env["CUDA_PROVISION_SOURCES"] = "pip"
    clients.copy_project("cxx_only")
    lists = clients.project / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("CUDA::cuda_driver", "CUDNN::cudnn NCCL::nccl"))
    clients.env["PATH"] += ":" + os.environ["PATH"]
    clients.configure("VERSION 13.0 CUDNN 9 COMPONENTS nccl=2.27")
    clients.build()
    clients.check_program("app", "13.0")
    assert "2.27.7" in clients.lock.read_text()


@pytest.mark.parametrize(
    "setting",
    [
        "user = true",
        "require-virtualenv = true",
        "require-venv = true",
        "require-hashes = true",
        "quiet = 2",
        "verbose = 2",
        "no-binary = :all:",
        "prefix = {root}/elsewhere",
        "target = {root}/elsewhere",
        "constraint = {root}/constraints.txt",
    ],
)
def test_pips_settings_for_installing_do_not_matter(clients, setting):
    packages.add_pip(clients)
    (clients.root / "constraints.txt").write_text("nvidia-cuda-nvcc==12.0\n")
    (clients.root / "pip.conf").write_text(f"[global]\n{setting.format(root=clients.root)}\n")
    clients.helper("lock --cuda 13.0 --sources pip", PIP_CONFIG_FILE=clients.root / "pip.conf")
    assert sources_in(clients.lock) == {"pip"} and not (clients.root / "elsewhere").exists()


@pytest.mark.parametrize("exception", ["PackagesNotFoundError", "PackagesNotFoundInChannelsError"])
def test_condas_word_for_no_such_package_is_no_outage(clients, exception):
    clients.add_program("micromamba", f"""echo '{{"exception_name": "{exception}"}}'; exit 1""")
    error = clients.refused("install --cuda 12.9 --sources conda")
    assert "conda has no CUDA 12.9" in error and "reaches conda-forge" not in error


@needs_apt
def test_fallback_is_locked_outside_the_projects_lock(clients, server):
    result = clients.helper("install --cuda 11.8 --cudnn 8.9")
    assert {path for path, _ in server.requests} == {"developer.download.nvidia.com:443"}
    assert "add SOURCES apt conda" in result.stderr and not clients.lock.exists()
    assert sources_in(clients.project / ".cuda/fallback.lock") == {"apt", "conda"}

    server.requests.clear()
    assert "out of reach" in clients.helper("install").stderr and server.requests == []
    assert "LOCKED" in clients.refused("install --cuda 11.8 --cudnn 8.9 --locked")


def test_locked_nvidia_entry_never_falls_back(clients, server):
    clients.helper("lock --cuda 12.9 --mirror", server.url)
    assert "proxy answered HTTP 403" in clients.refused("install")
    assert "outage" in clients.refused("lock --update")


def test_during_an_outage_a_shell_takes_the_stores_toolkit_and_no_fallback(clients, server):
    prefix = clients.install("--cuda 12.9 --mirror", server.url)
    result = clients.helper("env --cuda 12.9 --shell bash", cwd=clients.another_project())
    assert prefix.name in result.stdout and "Using the store's CUDA 12.9.1" in result.stderr
    assert "Trying conda" not in result.stderr


def test_with_a_mirror_there_is_no_fallback(clients):
    assert "no such folder" in clients.refused("install --cuda 12.9 --mirror /absent")


def test_wrong_hash_is_an_error_and_not_the_next_sources_turn(clients, mirror):
    mirror.archive("cuda_cccl", "12.9.1").write_bytes(b"other bytes")
    assert "expected hash" in clients.refused(
        "install --cuda 12.9 --sources nvidia,conda --mirror", mirror.root
    )


@needs_apt
def test_supplied_compiler_travels_in_a_mirror_with_packages_of_any_source(clients):
    (clients.root / "bin/g++").unlink()
    clients.add_program("g++", 'exec /usr/bin/g++ -DSTANDIN_TOO_NEW "$@"')
    answer = clients.json("install --cuda 11.8 --cudnn 8.9 --sources conda,apt")
    assert answer["host_compiler"].startswith(f"{clients.project}/.cuda/gcc-11-")
    assert "g++" not in clients.lock.read_text()
    assert next(clients.project.glob(".cuda/gcc-11-*/**/libstdc++.so")).exists()
    files = toolkit_files(clients.prefixes()[0])

    clients.helper("mirror", clients.root / "carried")
    for path in (clients.store, clients.project / ".cuda", clients.root / "apt", clients.root / "conda"):
        shutil.rmtree(path)
    assert toolkit_files(clients.install("--offline --mirror", clients.root / "carried")) == files
