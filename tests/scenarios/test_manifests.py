"""`lock` against copies of NVIDIA's real manifests, in the folder CUDA_PROVISION_TEST_MANIFESTS."""

import json
import os
from pathlib import Path

import pytest

MANIFESTS = Path(os.environ.get("CUDA_PROVISION_TEST_MANIFESTS", "/absent"))
CUDA_FOR = {"cuda10": ["10.2"], "cuda11": ["11.8"], "cuda12": ["12.9", "12.4"], "cuda13": ["13.0"]}
PRODUCTS = {"cudnn": "cudnn", "cutensor": "libcutensor", "cusparselt": "libcusparse_lt", "cudss": "libcudss"}
PRODUCTS |= {
    "nvcomp": "nvcomp",
    "cuquantum": "cuquantum",
    "nvjpeg2000": "libnvjpeg_2k",
    "nvtiff": "libnvtiff",
}
PRODUCTS |= {"cublasmp": "libcublasmp", "cusolvermp": "libcusolvermp", "tensorrt": "tensorrt", "nccl": "nccl"}
PRODUCTS |= {"nppplus": "libnpp_plus"}

pytestmark = pytest.mark.skipif(not MANIFESTS.is_dir(), reason="CUDA_PROVISION_TEST_MANIFESTS is not set")


@pytest.fixture
def lock(machine):
    for product in ("cuda", "nvpl", *PRODUCTS):
        (machine.root / "nvidia/compute" / product).mkdir(parents=True)
        (machine.root / "nvidia/compute" / product / "redist").symlink_to(MANIFESTS.resolve() / product)

    def locked(flags, platform):
        machine.lock.unlink(missing_ok=True)
        answer = machine.json(
            f"lock {flags} --platform {platform} --mirror", machine.root / "nvidia", status=None
        )
        return {a["name"]: a for a in answer["entries"][0]["archives"]} if "entries" in answer else None

    return locked


def manifests(product):
    for file in sorted(MANIFESTS.glob(f"{product}/*.json")):
        yield file.stem.removeprefix("redistrib_"), json.loads(file.read_text())


def facts(leaf):
    return leaf["relative_path"].removeprefix("compute/machine-learning/"), leaf["sha256"], int(leaf["size"])


def test_every_cuda_release_on_every_platform(lock, record_property):
    pairs = [
        (label, listing, p) for label, listing in manifests("cuda") for p in listing["cuda_nvcc"] if "-" in p
    ]
    assert len(pairs) > 100
    record_property("pairs", len(pairs))
    for label, listing, platform in pairs:
        core = {"cuda_nvcc", "cuda_cudart"} | ({"cuda_cccl", "cccl", "cuda_crt", "libnvvm"} & set(listing))
        core |= {"visual_studio_integration"} if platform.startswith("windows") else set()
        assert set(lock(f"--cuda {label}", platform)) == core, (label, platform)

        everything = lock(f"--cuda {label} --components all", platform)
        assert {"libcublas", "libcusolver", "cuda_nvrtc"} <= set(
            everything
        ) and "nvidia_driver" not in everything
        for name, archive in everything.items():
            assert facts(archive) == facts(listing[name][platform]), (label, platform, name)


def test_cuda_13_for_a_jetson_is_the_build_for_arm_servers(lock):
    for cuda, platform in (("12.6", "linux-aarch64"), ("13.0", "linux-sbsa")):
        archives = lock(f"--cuda {cuda} --components cufft", "linux-aarch64").values()
        assert {archive["relative_path"].split("/")[1] for archive in archives} == {platform}
    assert "linux-sbsa" in lock("--cuda 13.0 --components cutensor", "linux-aarch64")["libcutensor"]["file"]


@pytest.mark.parametrize(("cuda", "cudnn"), [("10.0", "7.6.5"), ("10.1", "8.0.5"), ("10.2", "8.7.0")])
def test_cudnn_for_cuda_10_is_built_for_that_minor(lock, cuda, cudnn):
    assert lock(f"--cuda {cuda} --cudnn auto", "linux-x86_64")["cudnn"]["version"].startswith(cudnn)


@pytest.mark.parametrize("product", PRODUCTS)
def test_every_build_of_a_product(lock, product):
    unresolved, count = [], 0
    for label, listing in manifests(product):
        entry = listing[PRODUCTS[product]]
        flags = ("--cudnn " if product == "cudnn" else f"--components {product}=") + entry["version"]
        for platform in (key for key in entry if "-" in key):
            plain = label.partition("-")[2][:6] or "any"  # NCCL's labels end in their CUDA
            builds = {plain: entry[platform]} if "relative_path" in entry[platform] else entry[platform]
            for variant, leaf in builds.items():
                cudas = [
                    cuda
                    for cuda in CUDA_FOR.get(variant, ["12.4", "11.8"])
                    if lock(f"--cuda {cuda}", platform)
                ]
                found = next(filter(None, (lock(f"--cuda {cuda} {flags}", platform) for cuda in cudas)), None)
                count += bool(cudas)
                if cudas and (not found or facts(found[PRODUCTS[product]]) != facts(leaf)):
                    unresolved.append((label, platform, variant))
    assert count > 3 and unresolved == []


def test_every_release_of_nvpl_has_all_its_libraries(lock):
    releases = list(manifests("nvpl"))
    assert len(releases) > 3
    for label, listing in releases:
        exact = label if label.count(".") == 2 else label + ".0"
        archives = lock(f"--cuda 12.9 --components nvpl={exact}", "linux-sbsa")
        expected = {name: facts(listing[name]["linux-sbsa"]) for name in listing if name.startswith("nvpl_")}
        assert {name: facts(archives[name]) for name in archives if name.startswith("nvpl_")} == expected
    assert lock("--cuda 12.9 --components nvpl", "linux-x86_64") is None


@pytest.mark.parametrize(("cuda", "platform"), [("13.3.0", "linux-x86_64"), ("12.6.2", "linux-aarch64")])
def test_compat_and_nsight_are_those_of_the_release(lock, cuda, platform):
    listing = dict(manifests("cuda"))[cuda]
    archives = lock(f"--cuda {cuda} --components compat,nsight_compute", platform)
    compat = listing["cuda_compat"][platform]
    assert facts(archives["cuda_compat"]) == facts(compat.get("cuda13.3", compat))
    assert facts(archives["nsight_compute"]) == facts(listing["nsight_compute"][platform])
