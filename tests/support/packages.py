"""Stand-in toolkits in the formats of conda, pip and apt, with the clients' own sources for them."""

import bz2
import hashlib
import io
import json
import platform
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from . import toolkits
from .mirror import tar_bytes
from .toolkits import Link, Program, below, write_tree

TRIPLET = "usr/lib/x86_64-linux-gnu"
DISTRIBUTION = platform.freedesktop_os_release()
OWN_SUITE = DISTRIBUTION.get("VERSION_CODENAME")
NON_FREE = "multiverse" if DISTRIBUTION["ID"] == "ubuntu" else "non-free"


def zip_bytes(tree):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in tree.items():
            if not isinstance(data, Link):
                archive.writestr(zipfile.ZipInfo(name), data.data if isinstance(data, Program) else data)
    return out.getvalue()


def wheel(folder, name, version, tree, requires=()):
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {line}; extra == 'all'\n" for line in requires)
    info = {
        "METADATA": metadata.encode(),
        "WHEEL": b"Wheel-Version: 1.0\n",
        "RECORD": b"",
        "licenses/LICENSE": b"x",
    }
    file = Path(folder, f"{stem}-py3-none-manylinux_2_27_x86_64.whl")
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(zip_bytes(below("nvidia/cu13", tree) | below(f"{stem}.dist-info", info)))
    return file


def deb(folder, name, version, tree, source=None):
    root = write_tree(Path(folder, "trees", name), tree)
    control = f"Package: {name}\nVersion: {version}\nArchitecture: amd64\nMaintainer: tests\nDescription: x\n"
    control += f"Source: {source}\n" if source else ""
    write_tree(root, {"DEBIAN/control": control.encode()})
    file = Path(folder, f"{name}_{version}_amd64.deb")
    subprocess.run(["dpkg-deb", "-Zxz", "-z0", "--build", root, file], check=True, capture_output=True)
    return file, control


def in_debian_layout(tree):
    moves = {
        "bin/nvcc": "usr/lib/nvidia-cuda-toolkit/bin/nvcc",
        "nvvm/bin/": "usr/lib/nvidia-cuda-toolkit/bin/",
        "nvvm/": "usr/lib/nvidia-cuda-toolkit/",
        "lib/": TRIPLET + "/",
        "": "usr/",
    }
    return {
        next(new + name[len(old) :] for old, new in moves.items() if name.startswith(old)): data
        for name, data in tree.items()
    }


def write_suite(repository, codename, parts):
    """Each part is its packages' trees by name, with their version and source."""
    suite = repository / "dists" / codename
    release = f"Codename: {codename}\nDate: Sat, 01 Jan 2022 00:00:00 UTC\nArchitectures: amd64\n"
    release += f"Components: {' '.join(parts)}\nSHA256:\n"
    for part, (packages, version, source) in parts.items():
        listing = ""
        for name, tree in packages.items():
            file, control = deb(suite, name, version, tree, source)
            digest = hashlib.sha256(file.read_bytes()).hexdigest()
            listing += f"{control}Filename: dists/{codename}/{file.name}\n"
            listing += f"Size: {file.stat().st_size}\nSHA256: {digest}\n\n"
        write_tree(suite / part, {"binary-amd64/Packages": listing.encode()})
        digest = hashlib.sha256(listing.encode()).hexdigest()
        release += f" {digest} {len(listing)} {part}/binary-amd64/Packages\n"
    (suite / "Release").write_text(release)


def sign_suite(repository, codename, signer):
    """Returns the signer's public key."""
    with tempfile.TemporaryDirectory() as home:  # short, for the agent's socket
        gpg = ["gpg", "--homedir", home, "--batch", "--yes", "--quiet", "--passphrase", ""]
        secret, public = repository / f"{signer}.secret", repository / f"{signer}.gpg"
        if secret.exists():
            subprocess.run([*gpg, "--import", secret], check=True)
        else:
            subprocess.run([*gpg, "--quick-generate-key", signer, "ed25519", "sign", "never"], check=True)
            subprocess.run([*gpg, "--output", secret, "--export-secret-keys"], check=True)
            subprocess.run([*gpg, "--output", public, "--export"], check=True)
        suite = repository / "dists" / codename
        subprocess.run([*gpg, "--output", suite / "InRelease", "--clearsign", suite / "Release"], check=True)
        subprocess.run(["gpgconf", "--homedir", home, "--kill", "all"], check=True)
    return public


def use_repository(machine, repository, options):
    sources = f"deb [{options}] copy:{repository} {OWN_SUITE} main\ndeb http://third-party.invalid/repo /\n"
    write_tree(
        repository,
        {"etc/sources.list": sources.encode(), "apt.conf": f'Dir::Etc "{repository}/etc";\n'.encode()},
    )
    machine.env["APT_CONFIG"] = repository / "apt.conf"


def debian_parts():
    """CUDA 11.8 and GCC 11, as Debian 12 packs them."""
    trees = {name: in_debian_layout(tree) for name, tree in toolkits.components("11.8.0").items()}
    shared = {
        name: {p: d for p, d in tree.items() if ".so." in p and "stubs" not in p}
        for name, tree in trees.items()
    }
    development = {
        p: d
        for n in ("cuda_cudart", "libcublas", "libcurand")
        for p, d in trees[n].items()
        if p not in shared[n]
    }
    wrapper = {"usr/bin/nvcc": Program(b"#!/bin/sh\nexit 1\n")}
    compiler = Program(b'#!/bin/sh\nexec /usr/bin/g++ "$@"\n')
    toolkit = {
        "nvidia-cuda-toolkit": trees["cuda_nvcc"] | trees["cuda_cuobjdump"] | wrapper,
        "nvidia-cuda-dev": development,
        "libcudart11.0": shared["cuda_cudart"],
        "libcublas11": shared["libcublas"],
        "libcublaslt11": {},
        "libnvrtc11.2": trees["cuda_nvrtc"],
        "libnvrtc-builtins11.8": {},
    }
    main = {
        "libthrust-dev": trees["cuda_cccl"],
        "g++-11": {"usr/bin/x86_64-linux-gnu-g++-11": compiler},
        "libstdc++-11-dev": {
            "usr/lib/gcc/x86_64-linux-gnu/11/libstdc++.so": Link("../../../x86_64-linux-gnu/libstdc++.so.6")
        },
    }
    return {
        "main": (main, "11.3.0-12", None),
        NON_FREE: (toolkit, "11.8.89~11.8.0-5", "nvidia-cuda-toolkit (11.8.0-5)"),
    }


def add_apt(machine):
    """The real apt, on a repository of ours whose non-free part the machine does not use."""
    write_suite(machine.root / "apt", OWN_SUITE, debian_parts())
    use_repository(machine, machine.root / "apt", "trusted=yes")


def add_pip(machine):
    """The real pip, on a folder of wheels."""
    folder = machine.root / "wheels"
    names = {
        "cuda_nvcc": "nvidia-cuda-nvcc",
        "cuda_crt": "nvidia-cuda-crt",
        "libnvvm": "nvidia-nvvm",
        "libcublas": "nvidia-cublas",
    }
    names |= {
        "cuda_cudart": "nvidia-cuda-runtime",
        "cuda_cccl": "nvidia-cuda-cccl",
        "cuda_nvrtc": "nvidia-cuda-nvrtc",
    }
    for component, name in names.items():
        wheel(folder, name, "13.0.88", toolkits.components("13.0.2")[component])
    wheel(folder, "cuda-toolkit", "13.0.2", {}, [f"{name}==13.0.88.*" for name in names.values()])
    wheel(folder, "nvidia-cudnn-cu13", "9.14.0.64", toolkits.cudnn("9.14.0"))
    for version in ("2.27.7", "2.28.3"):
        wheel(folder, "nvidia-nccl-cu13", version, toolkits.plain("nccl", "nccl.h", "2"))
    machine.add_program("pip", f'exec {sys.executable} -m pip "$@"')
    machine.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": folder, "PIP_CONFIG_FILE": "/dev/null"}


def add_conda(machine, more=()):
    """A stand-in micromamba, which like the real one writes into the home folder."""
    folder = machine.root / "conda"
    folder.mkdir(exist_ok=True)
    trees = toolkits.components("12.9.1")
    records = []
    for name, version, build, tree, depends in [
        ("cuda-nvcc-tools", "12.9.86", "h0", trees["cuda_nvcc"], []),
        ("cuda-cudart_linux-64", "12.9.79", "h0", trees["cuda_cudart"], []),
        ("cuda-cudart_linux-64", "12.9.99", "h0", {}, []),
        ("cuda-cudart-dev_linux-64", "12.9.79", "h0", {}, []),
        ("cuda-cudart-static_linux-64", "12.9.79", "h0", {}, []),
        ("cuda-cccl_linux-64", "12.9.27", "h0", trees["cuda_cccl"], []),
        ("cudnn", "8.9.7.29", "h12", {}, ["cuda-version >=12.0,<13.0a0"]),
        ("cudnn", "8.9.7.29", "h11", toolkits.cudnn("8.9.7"), ["cudatoolkit 11.*"]),
        *more,
    ]:
        placed = {
            ("" if p.startswith(("bin", "nvvm", "x86_64")) else "targets/x86_64-linux/") + p: d
            for p, d in tree.items()
        }
        data = bz2.compress(tar_bytes(placed | {"info/licenses/LICENSE": (name + version + build).encode()}))
        record = {"name": name, "version": version, "build": build, "subdir": "linux-64", "depends": depends}
        record |= {
            "fn": f"{name}-{version}-{build}.tar.bz2",
            "size": len(data),
            "sha256": hashlib.sha256(data).hexdigest(),
        }
        (folder / record["fn"]).write_bytes(data)
        records.append(record)
    (folder / "index.json").write_text(json.dumps({"result": {"pkgs": records}}))
    machine.add_program(
        "micromamba",
        f"""mkdir -p "$HOME/.conda" "$CONDA_PKGS_DIRS"
        [ "$1" = search ] && exec cat {folder}/index.json
        for word; do
          case $word in *==*) spec=$word;; *) continue;; esac
          rest=${{spec#*==}}
          cp "{folder}/${{spec%%==*}}-${{rest%=*}}-${{rest#*=}}.tar.bz2" "$CONDA_PKGS_DIRS" || exit
        done""",
    )
