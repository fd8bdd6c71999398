"""A folder shaped like NVIDIA's server."""

import hashlib
import io
import json
import lzma
import tarfile
from pathlib import Path

from . import toolkits
from .toolkits import Link, Program

CUDNN_BUILDS = {"8.9.7.29": (11, 12), "9.1.1.17": (11, 12), "9.10.2.21": (11, 12), "9.14.0.64": (12, 13)}


def tar_bytes(tree):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, data in tree.items():
            if isinstance(data, tarfile.TarInfo):
                data.name = name
                tar.addfile(data)
                continue
            entry = tarfile.TarInfo(name)
            if isinstance(data, Link):
                entry.type, entry.linkname, data = tarfile.SYMTYPE, data.target, b""
            elif isinstance(data, Program):
                entry.mode, data = 0o755, data.data
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def tar_xz(tree):
    return lzma.compress(tar_bytes(tree), preset=0)


class Mirror:
    def __init__(self, root):
        self.root = Path(root)

    def manifest(self, product, label):
        return self.root / "compute" / product / "redist" / f"redistrib_{label}.json"

    def add_bytes(
        self, label, name, data, product="cuda", version=None, variant=None, platform="linux-x86_64"
    ):
        version = version or label
        relative = (
            f"{name}/{platform}/{name}-{platform}-{version}{'_' + variant if variant else ''}-archive.tar.xz"
        )
        manifest = self.manifest(product, label)
        file = manifest.parent / relative
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        listing = json.loads(manifest.read_text()) if manifest.exists() else {"release_label": label}
        leaf = {"relative_path": relative, "sha256": hashlib.sha256(data).hexdigest(), "size": str(len(data))}
        entry = listing.setdefault(name, {"version": version}).setdefault(platform, {})
        entry.update({variant: leaf} if variant else leaf)
        manifest.write_text(json.dumps(listing))
        return file

    def add(self, label, name, tree, **options):
        files = tree | {"LICENSE": f"The licence of {name}".encode()}
        return self.add_bytes(label, name, tar_xz(toolkits.below(f"{name}-archive", files)), **options)

    def archive(self, name, label):
        return next(self.root.rglob(f"{name}-linux-x86_64-{label}*"))

    def add_cccl_with(self, label, files):
        return self.add(label, "cuda_cccl", toolkits.cccl(label) | files)

    def fill(self):
        for release in toolkits.NVCC_OF:
            for name, tree in toolkits.components(release).items():
                self.add(release, name, tree)
        for version, majors in CUDNN_BUILDS.items():
            for major in majors:
                label = version.rpartition(".")[0]
                tree = toolkits.cudnn(version)
                self.add(label, "cudnn", tree, product="cudnn", version=version, variant=f"cuda{major}")
        return self
