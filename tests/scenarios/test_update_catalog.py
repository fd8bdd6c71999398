"""scripts/update-catalog, on a copy of the catalog."""

import json
import os
import shutil

import pytest

from support.machine import REPOSITORY

SCRIPT = REPOSITORY / "scripts/update-catalog"
DATA = REPOSITORY / "provider/catalog/data"


def test_new_releases_on_a_server_are_added_and_none_is_lost(machine, mirror, server):
    data = shutil.copytree(DATA, machine.root / "data")
    for name, version in (("cuda_nvcc", "14.0.20"), ("libcublas", "14.1.0.3")):
        mirror.add_bytes("14.0.0", name, b"", version=version)
    mirror.add_bytes("10.0.0", "cudnn", b"", product="cudnn", variant="cuda14")
    for manifest in mirror.root.glob("compute/cuda/redist/redistrib_1[123].*"):
        manifest.unlink()  # the stand-ins' versions are not NVIDIA's
    said = machine.run(SCRIPT, mirror.root, "--data", data, "--check", status=1).stdout
    assert "releases.json is out of date" in said
    # This server has no index.
    labels = ["--label=cuda=14.0.0", "--label=cuda=14.0.1", "--label=cudnn=10.0.0"]
    machine.run(SCRIPT, server.url, "--data", data, *labels)

    before, after = (json.loads((folder / "releases.json").read_text()) for folder in (DATA, data))
    assert after == before | {"14.0.0": {"nvcc": "14.0.20", "cublas": "14.1.0.3"}, "14.0.1": {}}
    cudnn = json.loads((data / "products.json").read_text())["cudnn"]
    assert cudnn["labels"][-2:] == ["9.29.0", "10.0.0"] and cudnn["cuda"]["14"] == ["10.0.0", ""]
    machine.run(SCRIPT, mirror.root, "--data", data, "--check")


@pytest.mark.skipif("CUDA_PROVISION_TEST_MANIFESTS" not in os.environ, reason="no manifests")
def test_catalog_is_as_the_manifests_give_it(machine):
    machine.run(SCRIPT, os.environ["CUDA_PROVISION_TEST_MANIFESTS"], "--check")
