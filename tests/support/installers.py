"""Packs trees of files as NVIDIA's installers, with the tools that NVIDIA uses."""

import shutil
import subprocess
from pathlib import Path

import pytest


def pack(*command, cwd=None):
    if not shutil.which(command[0]):
        pytest.skip(f"no {command[0]}")
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


def makeself(folder, file):
    """Its script would leave a trace if it were ever run."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    pack(
        "makeself",
        "--complevel",
        "1",
        "--nomd5",
        "--nocrc",
        folder,
        file,
        "installer",
        "touch",
        f"{file}.was-run",
    )
    return Path(file)


def run_file(layout, components, work):
    """`components` maps NVIDIA's names to folders in the redist layout."""

    def copy(name, to, targets=False):
        for part in Path(components[name]).iterdir():
            place = "lib64" if part.name == "lib" and not targets else part.name
            inside = "targets/x86_64-linux" if targets and part.name in ("lib", "include") else ""
            if part.is_dir():
                shutil.copytree(part, work / to / inside / place, symlinks=True, dirs_exist_ok=True)

    for name in components:
        if layout == "9":
            copy(name, "inner")
        elif layout == "10":
            copy(name, "outer/builds/cublas" if name == "libcublas" else "outer/builds/cuda-toolkit")
        else:
            copy(name, f"outer/builds/{name}", targets=True)
            (work / f"outer/builds/{name}/lib64").symlink_to("targets/x86_64-linux/lib")
            (work / f"outer/builds/{name}/include").symlink_to("targets/x86_64-linux/include")
    if layout == "9":
        makeself(work / "inner", work / "outer/run_files/cuda-linux.9.0.176-22781540.run")
    if layout == "11":
        (work / "outer/builds/cuda_cudart/targets/x86_64-linux/include/include").symlink_to(
            "targets/x86_64-linux/include"
        )
    for unwanted in (
        "builds/NVIDIA-Linux-x86_64-520.61.05.run",
        "builds/cuda_samples/bin/sample",
        "builds/nsight_compute/bin/ncu",
    ):
        (work / "outer" / unwanted).parent.mkdir(parents=True, exist_ok=True)
        (work / "outer" / unwanted).write_text("unwanted")
    return makeself(work / "outer", work / "installer")


def exe_file(folder, file):
    pack("7z", "a", "-mx1", f"{file}.7z", ".", cwd=folder)
    extractor = b"MZ" + bytes(1000) + b"7z\xbc\xaf\x27\x1c" + bytes(700_000)
    Path(file).write_bytes(extractor + Path(f"{file}.7z").read_bytes())
    return Path(file)


def deb_file(root, file):
    (root / "DEBIAN").mkdir(parents=True)
    (root / "DEBIAN/control").write_text(
        "Package: x1\nVersion: 1\nArchitecture: amd64\nMaintainer: t\nDescription: x\n"
    )
    pack("dpkg-deb", "-Zzstd" if file.name.endswith("repo.deb") else "-Zgzip", "-z1", "--build", root, file)
    return file


def cudnn_files(form, cudnn, work):
    """`cudnn` is a folder with include/ and lib/. Returns the files that a user would have."""
    major = next(cudnn.glob("lib/libcudnn.so.*")).name.split(".")[2]
    if form in ("debs", "local-repo"):
        libraries, headers = work / "run/usr/lib/x86_64-linux-gnu", work / "dev/usr/include/x86_64-linux-gnu"
        shutil.copytree(cudnn / "lib", libraries, symlinks=True, ignore=shutil.ignore_patterns("*.so", "*.a"))
        headers.mkdir(parents=True)
        for header in cudnn.glob("include/*.h"):
            shutil.copy(header, headers / f"{header.stem}_v{major}.h")
        repository = work / "repo/var/cudnn-local-repo"
        repository.mkdir(parents=True)
        debs = [deb_file(work / "run", repository / f"libcudnn{major}_1_amd64.deb")]
        debs.append(deb_file(work / "dev", repository / f"libcudnn{major}-dev_1_amd64.deb"))
        return debs if form == "debs" else [deb_file(work / "repo", work / "cudnn-local-repo.deb")]

    top = work / "cuda"
    shutil.copytree(cudnn / "include", top / "include")
    shutil.copytree(cudnn / "lib", top / "lib64", symlinks=True)
    if form == "folder":
        return [top]
    if form == "x.zip":
        pack("zip", "-1ry", form, "cuda", cwd=work)
    else:
        compressor = {"x.tar": "cat", "x.tar.xz": "xz -0 -T0"}.get(form, "gzip -1")
        pack("tar", "-I", compressor, "-cf", form, "cuda", cwd=work)
    return [work / form]
