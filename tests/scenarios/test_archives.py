"""ARCHIVES, and the releases from before the manifests."""

import json
import os

import pytest

from support import installers, packages, toolkits
from support.mirror import tar_xz
from support.toolkits import below, write_tree

CUDNN_FORMS = ["x (1).tgz", "x.solitairetheme8", "x.tar", "x.tar.xz", "x.zip", "debs", "local-repo", "folder"]


def flags(*files):
    return [f"--archive={file}" for file in files]


def run_file(machine, layout="11", release="11.8.0"):
    work = machine.root / "packing"
    trees = {name: write_tree(work / name, tree) for name, tree in toolkits.components(release).items()}
    return installers.run_file(layout, trees, work)


def cudnn_files(machine, form="x.tar", version="8.9.7"):
    work = machine.root / f"cudnn-{version}"
    return installers.cudnn_files(form, write_tree(work / "tree", toolkits.cudnn(version)), work)


@pytest.mark.parametrize(("layout", "release"), [("9", "9.0.176"), ("10", "10.2.89"), ("11", "11.8.0")])
def test_run_installer_is_unpacked_and_never_run(machine, server, layout, release):
    file = run_file(machine, layout, release)
    answer = machine.json("install --components cublas", *flags(file))
    prefix = machine.prefixes()[0]
    assert answer["cuda_version"] == release and server.requests == []
    assert (prefix / "lib64/libcublas.so").exists() and not (prefix / "include/curand.h").exists()
    assert not list(machine.root.rglob("*.was-run")) and str(file.parent) not in machine.lock.read_text()
    machine.run("grep", "-r", "^unwanted", machine.store, status=1)

    file.unlink()
    assert machine.install("--prefix", machine.root / "elsewhere").name == prefix.name


def test_patch_replaces_the_installers_library_in_any_order(machine):
    patched = toolkits.library("cublas", "10.1.3", b'extern "C" int cublasGetProperty() { return 0; }')
    patch = installers.makeself(
        write_tree(machine.root / "patch", below("builds/cublas", patched)), machine.root / "patch.run"
    )
    prefix = machine.install(
        "--cuda 10.2 --components cublas", *flags(patch, run_file(machine, "10", "10.2.89"))
    )
    assert [path.name for path in prefix.glob("lib64/libcublas.so.*.*")] == ["libcublas.so.10.1.3"]
    assert (prefix / "lib64/libcublas.so").resolve().name == "libcublas.so.10.1.3"


@pytest.mark.parametrize("form", CUDNN_FORMS)
def test_cudnn_in_every_form_with_the_rest_from_the_source(machine, form):
    answer = machine.json("install --cuda 11.8 --cudnn 8.9", *flags(*cudnn_files(machine, form)))
    assert (answer["cudnn_version"], answer["source"]) == ("8.9.7", "nvidia, files")
    assert os.readlink(f"{answer['prefix']}/lib64/libcudnn.so.8") == "libcudnn.so.8.9.7"


def test_redist_archive_wheel_and_folder(machine, mirror):
    wheel = packages.wheel(machine.root / "wheels", "nvidia-cudnn-cu12", "9.1.1.17", toolkits.cudnn("9.1.1"))
    answer = machine.json("install", *flags(mirror.archive("cuda_nvcc", "12.9.1"), wheel))
    assert (answer["cuda_version"], answer["cudnn_version"]) == ("12.9.1", "9.1.1")
    folder = toolkits.install_by_hand(machine.root / "by hand", "11.8.0", "8.9.7")
    answer = machine.json("install --cuda 11.8 --offline", *flags(folder))
    assert answer["cudnn_version"] is None and not os.path.exists(f"{answer['prefix']}/include/cudnn.h")


def test_windows_installer(machine):
    tools = ("nvcc", "ptxas", "nvlink", "fatbinary", "cudafe++")
    tree = {
        f"cuda_nvcc/nvcc/bin/{tool}.exe": b"MZ Cuda compilation tools, release 11.8, V11.8.89"
        for tool in tools
    }
    tree |= below(
        "cuda_nvcc/nvcc", toolkits.CRT | {"nvvm/bin/cicc.exe": b"", "nvvm/libdevice/libdevice.10.bc": b""}
    )
    tree |= below(
        "cuda_cudart/cudart",
        {"include/cuda_runtime.h": b"", "bin/cudart64_110.dll": b"", "lib/x64/cudart.lib": b""},
    )
    tree |= {
        "cuda_cccl/thrust/include/thrust/version.h": b"",
        "Display.Driver/bin/nvcuda.dll": b"",
        "cuda_nvcc/nvcc.nvi": b"",
    }
    rules = "extras/visual_studio_integration/MSBuildExtensions/CUDA 11.8.props"
    tree[f"visual_studio_integration/CUDAVisualStudioIntegration/{rules}"] = b""
    file = installers.exe_file(write_tree(machine.root / "exe", tree), machine.root / "installer")
    prefix = machine.install("--cuda 11.8 --platform windows-x86_64", *flags(file))
    assert all((prefix / name).exists() for name in ("bin/cudart64_110.dll", "lib/x64/cudart.lib", rules))
    assert not (prefix / "bin/nvcuda.dll").exists() and not any(
        path.is_symlink() for path in prefix.rglob("*")
    )
    assert "for another platform" in machine.refused("install --cuda 11.8", *flags(file))


@pytest.mark.parametrize("form", ["run", "x.tgz", "x.tar", "x.tar.xz", "x.zip", "local-repo"])
def test_cut_off_download_is_named(machine, form):
    file = run_file(machine) if form == "run" else cudnn_files(machine, form)[0]
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    assert "cut off" in machine.refused("install --cuda 11.8", *flags(file))


def test_other_bad_files_are_named(machine):
    def error(line, *files):
        return machine.refused("install " + line, *flags(*files))

    page = machine.root / "cudnn.tgz"
    page.write_text("<!DOCTYPE html><title>Log in</title>")
    assert "web page" in error("--cuda 11.8", page)
    assert "no such file" in error("--cuda 11.8", machine.root / "absent.tgz")
    runtime, headers = cudnn_files(machine, "debs")
    assert "add the matching -dev package" in error("--cuda 11.8 --cudnn 8.9", runtime)
    assert "add the matching run-time package" in error("--cuda 11.8 --cudnn 8.9", headers)
    assert "it holds cuDNN 8.9.7" in error("--cuda 11.8 --cudnn 9", runtime, headers)
    assert "it holds CUDA 11.8" in error("--cuda 12.9", run_file(machine))
    page.write_bytes(tar_xz(below("cudnn-linux-x86_64-8.9.7.29_cuda12-archive", toolkits.cudnn("8.9.7"))))
    assert "a cuDNN for another CUDA" in error("--cuda 11.8", page)


def test_locked_file_is_never_swapped(machine):
    machine.helper("lock --cuda 11.8 --cudnn 8", *flags(*cudnn_files(machine)))
    other = flags(*cudnn_files(machine, version="8.6.0"))
    assert "not the file that the lock pins" in machine.refused("install --cuda 11.8 --cudnn 8", *other)
    assert "cuDNN 8.6.0" in machine.helper("lock --update", *other).stdout


@pytest.mark.parametrize(
    ("request_flags", "files"),
    [
        ("--cuda 9.0 --cudnn 7.6.5", ["cuda_9.0.176_384.81_linux-run", "cudnn-9.0-linux-x64-v7.6.5.32.tgz"]),
        ("--cuda 9.2", ["cuda_9.2.148_396.37_linux", "cuda_9.2.148.1_linux"]),
        ("--cuda 10.1", ["cuda_10.1.243_418.87.00_linux.run"]),
        (
            "--cuda 10.2 --cudnn 8.1.0",
            ["cuda_10.2.89_440.33.01_linux.run", "cudnn-10.2-linux-x64-v8.1.0.77.tgz"],
        ),
        (
            "--cuda 10.2 --cudnn 8.2.0",
            ["cuda_10.2.89_440.33.01_linux.run", "cudnn-10.2-linux-x64-v8.2.0.53.tgz"],
        ),
        (
            "--cuda 11.2 --cudnn 8.2.0",
            ["cuda_11.2.2_460.32.03_linux.run", "cudnn-11.3-linux-x64-v8.2.0.53.tgz"],
        ),
    ],
)
def test_old_release_resolves_by_version_alone(machine, request_flags, files):
    assert [a["file"] for a in machine.json("lock " + request_flags)["entries"][0]["archives"]] == files


def test_old_release_installs_from_a_mirror_and_a_dead_link_names_the_file(machine, mirror):
    machine.helper("lock --cuda 9.0")
    assert "ARCHIVES path/to/cuda_9.0.176_384.81_linux-run" in machine.refused("install")

    # The stand-in cannot have NVIDIA's hash, so the lock is given the stand-in's.
    lock = json.loads(machine.lock.read_text())
    archive = lock["archives"][lock["entries"][0]["archives"][0]]
    file = mirror.root / archive["relative_path"]
    file.parent.mkdir(parents=True)
    run_file(machine, "9", "9.0.176").rename(file)
    assert "expected hash" in machine.refused("install")
    archive["sha256"] = machine.run("sha256sum", file).stdout.split()[0]
    machine.lock.write_text(json.dumps(lock))
    assert machine.install("").name.startswith("9.0.176-")


def test_installer_with_only_an_md5_is_checked_before_it_is_locked(machine, mirror):
    write_tree(mirror.root, {"compute/cuda/9.1/Prod/local_installers/cuda_9.1.85_win10": b"other bytes"})
    assert "expected md5 2665de62" in machine.refused("lock --cuda 9.1 --platform windows-x86_64")
