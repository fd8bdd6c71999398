"""Small stand-in toolkits with real ELF libraries, as trees of files in the redist layout."""

import functools
import hashlib
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

STANDINS = Path(__file__).parent / "standins"
# CTest runs each file of tests in a process of its own, and they share what has been compiled.
COMPILED = Path(tempfile.gettempdir(), f"cuda-provision-standins-{os.getuid()}")
NVCC_OF = {"11.8.0": "11.8.89", "12.9.1": "12.9.86", "13.0.2": "13.0.88"}


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Program:
    data: bytes


def standin(name):
    return (STANDINS / name).read_bytes()


def compiled(source, *flags, headers=()):
    kept = COMPILED / hashlib.sha256(repr((source, flags, headers)).encode()).hexdigest()
    if kept.exists():
        return kept.read_bytes()
    COMPILED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=COMPILED) as scratch:
        for name, data in headers:
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(data)
        command = ["g++", "-fPIC", "-I.", "-x", "c++", "-", "-x", "none", "-o", "out", *flags]
        subprocess.run(command, input=source, cwd=scratch, check=True)
        return Path(scratch, "out").replace(kept).read_bytes()


def static_library(source, headers=()):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "part.o").write_bytes(compiled(source, "-c", headers=headers))
        subprocess.run(["ar", "rcsD", "out.a", "part.o"], cwd=scratch, check=True)
        return Path(scratch, "out.a").read_bytes()


def library(name, version, source=b"", needs=None, headers=()):
    """Like NVIDIA's, it has a DT_RUNPATH, so LD_LIBRARY_PATH decides what it loads."""
    soname = f"lib{name}.so.{version.split('.')[0]}"
    flags = ["-shared", f"-Wl,-soname,{soname},--enable-new-dtags,-rpath,$ORIGIN"]
    if needs:
        headers += (("needed.so", next(iter(needs.values()))),)
        flags += ["-Wl,--no-as-needed", "needed.so"]
    real = f"lib{name}.so.{version}"
    files = {f"lib/{real}": compiled(source, *flags, headers=headers)}
    return files | {f"lib/{soname}": Link(real), f"lib/lib{name}.so": Link(soname)}


def nvcc(release):
    version = NVCC_OF.get(release, release)
    script = standin("nvcc.py").decode().replace("@VERSION@", version)
    script = f"#!{sys.executable} -IS\n" + script.replace("@SERIES@", version.rpartition(".")[0])
    tools = ("bin/ptxas", "bin/nvlink", "bin/fatbinary", "bin/cudafe++")
    return dict.fromkeys(tools, Program(b'#!/bin/sh\n[ "$1" != --version ] || echo V1\n')) | {
        "bin/nvcc": Program(script.encode()),
        "bin/nvcc.profile": b"TOP = /somewhere/else\n",
    }


# A compiler whose name says that it is new is refused, as by the real check of __GNUC__.
HOST_CONFIG = b"""#if defined(STANDIN_TOO_NEW) && !defined(__NV_NO_HOST_COMPILER_CHECK)
#error -- unsupported GNU version!
#endif
"""
CRT = {"include/crt/host_config.h": HOST_CONFIG}
NVVM = {"nvvm/bin/cicc": Program(b"#!/bin/sh\n"), "nvvm/libdevice/libdevice.10.bc": b"bitcode"}


def cudart(release):
    major, minor = map(int, release.split(".")[:2])
    headers = {
        "cuda_runtime.h": standin("cuda_runtime.h"),
        "cuda_runtime_api.h": f"#define CUDART_VERSION {major * 1000 + minor * 10}\n".encode(),
    }
    seen = (*headers.items(), ("crt/host_config.h", b""))
    stub = compiled(b'extern "C" int cuInit(unsigned) { return 34; }', "-shared", "-Wl,-soname,libcuda.so.1")
    return (
        {f"include/{name}": data for name, data in headers.items()}
        | library("cudart", f"{major}.{minor}.1", standin("cudart.cpp"), headers=seen)
        | {
            "include/cuda.h": b'extern "C" int cuInit(unsigned);\n',
            "include/device_functions.h": b"",
            "lib/libcudart_static.a": static_library(standin("cudart.cpp"), seen),
            "lib/libcudadevrt.a": static_library(b""),
            "lib/stubs/libcuda.so": stub,
            "lib/stubs/libcuda.so.1": Link("libcuda.so"),
        }
        | ({"lib/libculibos.a": static_library(b"")} if int(major) < 13 else {})
    )


def cccl(release):
    folder = "include/cccl" if release >= "13" else "include"
    return {
        f"{folder}/thrust/version.h": b"#define THRUST_VERSION 200000\n",
        f"{folder}/cub/cub.cuh": b"",
        "lib/cmake/cub/cub-config.cmake": b"",
    }


def cublas(release):
    version = release.split(".")[0] + ".1.2"
    source = b'extern "C" int cublasGetProperty(int, int* value) { *value = 1; return 0; }'
    # The real one does this too, in CUDA 11.
    loads_nvrtc = b'#include <dlfcn.h>\nvoid* nvrtc = dlopen("libnvrtc.so", RTLD_NOW);'
    light = library("cublasLt", version, loads_nvrtc if release.startswith("11.") else b"")
    return (
        library("cublas", version, source, needs=light)
        | light
        | {
            "include/cublas_v2.h": standin("cublas_v2.h"),
            "lib/libcublas_static.a": static_library(source),
            "lib/libcublasLt_static.a": static_library(b""),
        }
    )


def plain(name, header, release):
    return library(name, release.split(".")[0] + ".1.2") | {f"include/{header}": b""}


def cudnn(version):
    major, minor, patch = map(int, version.split(".")[:3])
    number = major * (10000 if major >= 9 else 1000) + minor * 100 + patch
    source = f"""#include <dlfcn.h>
        extern "C" unsigned long cudnnGetVersion() {{
          return dlopen("libcudnn_ops.so.{major}", RTLD_NOW) ? {number} : 0;
        }}"""
    numbers = {"MAJOR": major, "MINOR": minor, "PATCHLEVEL": patch}
    return (
        library("cudnn", f"{major}.{minor}.{patch}", source.encode())
        | library("cudnn_ops", f"{major}.{minor}.{patch}")
        | {
            "include/cudnn.h": standin("cudnn.h"),
            "include/cudnn_version.h": "".join(
                f"#define CUDNN_{k} {v}\n" for k, v in numbers.items()
            ).encode(),
        }
    )


@functools.cache
def components(release):
    """A release's trees, under NVIDIA's names."""
    split = release >= "13" and not release.startswith("9.")
    trees = {"cuda_nvcc": nvcc(release) | ({} if split else CRT | NVVM)}
    if split:
        trees |= {"cuda_crt": CRT, "libnvvm": NVVM, "cuda_culibos": {"lib/libculibos.a": static_library(b"")}}
    return trees | {
        "cuda_cudart": cudart(release),
        "cuda_cccl": cccl(release),
        "libcublas": cublas(release),
        "cuda_nvrtc": plain("nvrtc", "nvrtc.h", release) | library("nvrtc-builtins", "1.2.3"),
        "libcurand": plain("curand", "curand.h", release),
        "cuda_cuobjdump": {"bin/cuobjdump": Program(b"#!/bin/sh\n")},
    }


def whole(release):
    return {name: data for tree in components(release).values() for name, data in tree.items()}


def below(folder, tree):
    return {f"{folder}/{name}": data for name, data in tree.items()}


def write_tree(folder, tree):
    for name, data in tree.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, Link):
            path.symlink_to(data.target)
        elif isinstance(data, Program):
            path.write_bytes(data.data)
            path.chmod(0o755)
        else:
            path.write_bytes(data)
    return Path(folder)


def install_by_hand(folder, release, cudnn_version=None):
    tree = whole(release) | (cudnn(cudnn_version) if cudnn_version else {})
    del tree["lib/stubs/libcuda.so.1"]
    write_tree(folder, {name.replace("lib/", "lib64/", 1): data for name, data in tree.items()})
    write_tree(folder, {"host/g++": Program(b'#!/bin/sh\nexec "${NVCC_CCBIN:-g++}" "$@"\n')})
    return Path(folder)
