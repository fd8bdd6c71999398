"""NVIDIA's other products, from stand-in archives in their layouts."""

import gzip
import hashlib
import json
import shutil

import pytest

from support import toolkits
from support.machine import MESON, REPOSITORY
from support.mirror import tar_bytes, tar_xz
from support.toolkits import Link

CATALOG = json.loads((REPOSITORY / "provider/catalog/data/components.json").read_text())
NCCL_TARBALL = "compute/redist/nccl/v{0}/nccl_{0}-1+cuda{1}_x86_64.txz"


def product_tree(name, version):
    """Its header and its library, which has the function probe()."""
    row = CATALOG[name]
    headers = {row["required"][0]: b""}
    macros = zip(row.get("version_macros", []), version.split("."), strict=False)
    for header in row.get("version_headers", [])[:1]:
        headers[f"include/{header}"] = "".join(f"#define {m} {int(n)}\n" for m, n in macros).encode()
    return headers | toolkits.library(row["library"], version, b'extern "C" int probe() { return 7; }')


def write_user_of(machine, name):
    machine.write_project(
        f"project(p CXX)\nadd_executable(app app.cpp)\ntarget_link_libraries(app {name.upper()}::{name})"
    )
    header = CATALOG[name]["required"][0].removeprefix("include/")
    (machine.project / "app.cpp").write_text(
        f'#include <{header}>\nextern "C" int probe();\nint main() {{ return probe() - 7; }}'
    )


def put(mirror, path, data):
    toolkits.write_tree(mirror.root, {path: data})
    return hashlib.sha256(data).hexdigest()


def archive_of(answer, product):
    return next(archive for archive in answer["entries"][0]["archives"] if archive["product"] == product)


@pytest.mark.parametrize(
    ("name", "label"),
    [("nvshmem", "3.4.5"), ("nvcomp", "5.0.0.6"), ("nvjpeg2000", "0.9.0"), ("cublasmp", "0.6.0")],
)
def test_product_has_its_target_its_licence_and_its_pkg_config_file(machine, mirror, name, label):
    tree = product_tree(name, label)
    mirror.add(label, CATALOG[name]["nvidia"][0], tree, product=name, variant="cuda12")
    write_user_of(machine, name)
    assert f"add {name} to COMPONENTS" in machine.configure("VERSION 12.9", status=1).stderr
    assert CATALOG[name]["licence"] in machine.configure("VERSION 12.9 COMPONENTS auto").stderr
    machine.build()
    machine.run(machine.build_folder / "app")
    assert f"-l{CATALOG[name]['library']}" in machine.helper(f"exec -- pkg-config --libs {name}").stdout


def tensorrt_archive(version):
    """As 10.x, whose lib is a link, and whose version macros name others."""
    tree = product_tree("tensorrt", version) | toolkits.library("nvonnxparser", version)
    numbers = dict(zip(("MAJOR", "MINOR", "PATCH"), version.split("."), strict=False))
    tree["include/NvInferVersion.h"] = "".join(
        f"#define TRT_{part}_ENTERPRISE {n}\n#define NV_TENSORRT_{part} TRT_{part}_ENTERPRISE\n"
        for part, n in numbers.items()
    ).encode()
    tree = {name.replace("lib/", "targets/x86_64-linux-gnu/lib/", 1): data for name, data in tree.items()}
    tree |= {
        "lib": Link("targets/x86_64-linux-gnu/lib"),
        "python/tensorrt.whl": b"",
        "samples/include/a.h": b"",
    }
    return gzip.compress(tar_bytes(toolkits.below(f"TensorRT-{version}", tree)))


def test_tensorrt_from_the_users_file_has_its_version_and_both_build_systems_link_it(machine):
    file = toolkits.write_tree(machine.root, {"download": tensorrt_archive("10.14.1.48")}) / "download"
    write_user_of(machine, "tensorrt")
    error = machine.refused(f"install --cuda 12.9 --components tensorrt=10.13 --archive {file}")
    assert "it holds TensorRT 10.14.1" in error
    machine.configure(f"VERSION 12.9 COMPONENTS tensorrt=10.14 ARCHIVES {file}")
    assert "libnvonnxparser.so" in machine.build().stdout
    machine.run(machine.build_folder / "app")
    if not shutil.which(MESON):
        pytest.skip("no meson")
    (machine.project / "subprojects").mkdir()
    (machine.project / "subprojects/cuda-provision").symlink_to(REPOSITORY)
    (machine.project / "meson.build").write_text(
        "project('p', 'cpp')\n"
        f"subproject('cuda-provision', default_options: ['cuda=12.9', 'archives={file}'])\n"
        "executable('app', 'app.cpp', dependencies: dependency('tensorrt', version: '>=10.14'))"
    )
    machine.run(MESON, "setup", "built")
    machine.run("ninja", "-C", "built")
    machine.run(machine.project / "built/app")


def test_project_that_does_not_pin_tensorrt_keeps_its_own(machine):
    own = toolkits.write_tree(machine.root / "own", product_tree("tensorrt", "10.9.0"))
    write_user_of(machine, "tensorrt")
    machine.write_project(
        """project(p CXX)
        find_path(HEADERS NvInfer.h HINTS $ENV{TENSORRT_ROOT}/include)
        find_library(LIBRARY nvinfer HINTS $ENV{TENSORRT_ROOT}/lib)
        add_executable(app ../written/app.cpp)
        target_include_directories(app PRIVATE ${HEADERS})
        target_link_libraries(app ${LIBRARY})""",
        "second",
    )
    machine.configure("VERSION 12.9", TENSORRT_ROOT=own)
    assert str(own / "lib/libnvinfer.so") in machine.build().stdout
    machine.run(machine.build_folder / "app")


def test_file_with_no_published_hash_is_fixed_by_its_first_download(machine, mirror):
    path = "compute/machine-learning/tensorrt/11.4.0/tars/"
    path += "TensorRT-Enterprise-11.4.0.106-Linux-x86_64-cuda-13.4-Release-external.tar.zst"
    put(mirror, path, b"<html>Log in</html>")
    assert "is a web page" in machine.refused("lock --cuda 13.0 --components tensorrt=11")
    sha256 = put(mirror, path, tensorrt_archive("11.4.0.106"))
    said = machine.helper("install --cuda 13.0 --components tensorrt=11").stderr
    assert "publishes no hash" in said and sha256 in said and sha256 in machine.lock.read_text()

    put(mirror, path, tensorrt_archive("11.4.0.107"))
    shutil.rmtree(machine.project / ".cuda")
    assert "does not have the expected hash" in machine.refused("install --cache", machine.root / "second")


def test_nccl_comes_by_the_manifest_whose_file_the_server_has_or_else_as_a_tarball(machine, mirror):
    for cuda, ballast in (("12.9", b""), ("13.5", bytes(range(256)))):
        tree = product_tree("nccl", "2.32.6") | {"include/ballast.h": ballast}
        file = mirror.add(f"2.32.6-cuda{cuda}", "nccl", tree, product="nccl", version="2.32.6")
    archive = archive_of(machine.json("lock --cuda 13.0 --components nccl"), "nccl")
    assert archive["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()

    tarball = NCCL_TARBALL.format("2.26.5", "12.9")
    put(mirror, tarball, tar_xz(toolkits.below("nccl", product_tree("nccl", "2.26.5"))))
    assert archive_of(machine.json("lock --cuda 12.9 --components nccl"), "nccl")["relative_path"] == tarball
    unlisted = NCCL_TARBALL.format("2.23.4", "12.6")
    put(mirror, unlisted, tar_xz(toolkits.below("nccl", product_tree("nccl", "2.23.4"))))
    assert (machine.install("--cuda 12.9 --components nccl=2.23.4") / "lib64/libnccl.so.2").exists()

    machine.helper("mirror ../carried --cuda 13.0 --components nccl")
    other = machine.another_project()
    machine.helper("install --cuda 13.0 --components nccl --mirror ../carried --cache ../empty", cwd=other)


def test_product_with_no_build_is_refused_with_the_versions_that_fit(machine, server):
    error = machine.refused("lock --cuda 11.8 --components tensorrt=10.14")
    assert "TensorRT 10.14.1 has no build for CUDA 11.8" in error and "use tensorrt=10.13" in error
    error = machine.refused("lock --cuda 12.9 --components nvshmem --platform windows-x86_64")
    assert "only for Linux" in error and server.requests == []


def test_cudnn_asks_for_no_newer_driver_than_its_toolkit_unless_it_is_named(machine, mirror):
    mirror.add("9.28.1", "cudnn", toolkits.cudnn("9.28.1"), product="cudnn", variant="cuda13")
    for wanted, version in (("9", "9.14"), ("auto", "9.14"), ("9.28", "9.28"), ("latest", "9.28")):
        machine.lock.unlink(missing_ok=True)
        assert machine.json(f"lock --cuda 13.0 --cudnn {wanted}")["cudnn_version"].startswith(version)


def test_static_cudnn_in_parts_links(machine, mirror):
    parts = {
        "lib/libcudnn_graph_static_v9.a": toolkits.static_library(
            b"int ops(); int graph() { return ops(); }"
        ),
        "lib/libcudnn_ops_static_v9.a": toolkits.static_library(
            b'extern "C" int cublasGetProperty(int, int*);'
            b"int ops() { int x; return cublasGetProperty(0, &x); }"
        ),
    }
    mirror.add("9.15.0", "cudnn", toolkits.cudnn("9.15.0") | parts, product="cudnn", variant="cuda12")
    static = {"lib/libnvrtc_static.a": toolkits.static_library(b"")}
    mirror.add("12.9.1", "cuda_nvrtc", toolkits.components("12.9.1")["cuda_nvrtc"] | static)
    machine.write_project(
        "project(p CXX)\nadd_executable(app a.cpp)\ntarget_link_libraries(app CUDNN::cudnn_static)"
    )
    (machine.project / "a.cpp").write_text("int graph(); int main() { return graph(); }")
    machine.configure("VERSION 12.9 COMPONENTS cudnn_static=9.15")
    machine.build()
    machine.run(machine.build_folder / "app")
    assert not any(
        "libcu" in name for name in machine.dynamic_section(machine.build_folder / "app", "NEEDED")
    )


def test_other_spellings_are_understood_and_all_names_what_it_goes_without(machine):
    for cuda in ("118", "cu118"):
        assert machine.json(f"lock --cuda {cuda} --components thrust,cub")["cuda_version"] == "11.8.0"
    assert len(json.loads(machine.lock.read_text())["entries"]) == 1
    assert "`all` omits cudla, cufft," in machine.helper("lock --cuda 12.9 --components all").stderr


def test_nppplus_links_and_brings_npp(machine, mirror):
    mirror.add("12.9.1", "libnpp", toolkits.plain("nppc", "npp.h", "12.9.1"))
    mirror.add(
        "0.10.0", "libnpp_plus", product_tree("nppplus", "0.10.0"), product="nppplus", variant="cuda12"
    )
    write_user_of(machine, "nppplus")
    machine.configure("VERSION 12.9 COMPONENTS auto")
    machine.build()
    machine.run(machine.build_folder / "app")
    assert (machine.prefixes()[-1] / "include/npp.h").exists()
