"""Rewrites the catalog's labels, versions and sizes from NVIDIA's manifests.

It adds and corrects. A release that the source does not show stays, as a mirror may hold only some.
"""

import argparse
import json
import re
import sys
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
DATA = Path(__file__).resolve().parents[1] / "provider/catalog/data"
# conda has no toolkit before this one, so older rows need only tell a user's files apart.
FIRST_CUDA_WITH_EVERY_VERSION = (12,)
PARTS_OF_OLDER_RELEASES = ("nvcc", "cudart", "cublas")


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version))


class Manifests:
    """A server or mirror, with compute/<product>/redist/, or a folder with <product>/."""

    def __init__(self, root: str) -> None:
        self.root = root.rstrip("/")
        self.is_server = "://" in root
        if not self.is_server and not Path(root).is_dir():
            sys.exit(f"error: there is no folder {root}; name a folder or a URL")

    def folder(self, product: str) -> str:
        flat = f"{self.root}/{product}"
        return flat if not self.is_server and Path(flat).is_dir() else f"{self.root}/compute/{product}/redist"

    def read(self, address: str) -> str:
        """A folder gives its index. Empty if there is no such thing."""
        if not self.is_server:
            path = Path(address)
            if path.is_dir():
                return " ".join(file.name for file in path.iterdir())
            return path.read_text(encoding="utf-8-sig") if path.exists() else ""
        try:
            with urllib.request.urlopen(address, timeout=60) as reply:
                return str(reply.read().decode("utf-8-sig"))
        except urllib.error.HTTPError as refusal:
            if refusal.code in (403, 404):
                return ""
            raise

    def of(self, product: str, known_labels: list[str]) -> Iterator[tuple[str, Json]]:
        """Oldest first. Many mirrors have no index, so the known labels are tried too."""
        folder = self.folder(product)
        listed = re.findall(r"redistrib_(\d[\d.]*(?:-cuda[\d.]+)?)\.json", self.read(folder + "/"))
        for label in sorted({*listed, *known_labels}, key=numbers):
            if text := self.read(f"{folder}/redistrib_{label}.json"):
                try:
                    yield label, json.loads(text)
                except json.JSONDecodeError as problem:
                    sys.exit(f"error: the manifest {label} of {product} is no JSON: {problem}")


def entry_of(component: Json, manifest: Json) -> Json:
    return next((manifest[name] for name in component.get("nvidia", []) if name in manifest), {})


def builds(entry: Json) -> Iterator[tuple[str, str, Json]]:
    """Each platform, CUDA major and leaf. The major is empty for an archive that serves several."""
    for platform, value in entry.items():
        if isinstance(value, dict):
            for variant, leaf in ({"": value} if "relative_path" in value else value).items():
                yield platform, variant.removeprefix("cuda").partition(".")[0], leaf


def update_releases(releases: Json, components: Json, manifests: Manifests) -> None:
    oldest = min(map(numbers, releases))
    for label, manifest in manifests.of("cuda", list(releases)):
        if numbers(label) < oldest or "cuda_nvcc" not in manifest:
            continue
        wants_all = numbers(label) >= FIRST_CUDA_WITH_EVERY_VERSION
        versions = releases.setdefault(label, {})
        for name, component in components.items():
            # The version of compat is its driver's, which no lookup by release needs.
            entry = {} if name == "compat" else entry_of(component, manifest)
            if entry and (name in PARTS_OF_OLDER_RELEASES or (wants_all and "conda" in component)):
                versions[name] = entry["version"]


def widen_range(product: Json, major: str, version: str) -> None:
    """An empty upper end means that builds for that CUDA still come."""
    if any(series.startswith(major + ".") for series in product["cuda"]):
        return  # before CUDA 11 a build serves one minor, which no manifest tells
    oldest, newest = product["cuda"].setdefault(major, [version, ""])
    if numbers(version) < numbers(oldest):
        oldest = version
    if newest and numbers(version)[: len(numbers(newest))] > numbers(newest):
        newest = version
    product["cuda"][major] = [oldest, newest]


def note_plain_files(name: str, product: Json, entry: Json, installers: list[Json]) -> None:
    """For a product of which NVIDIA has no manifests, and others have written some."""
    for platform, major, leaf in builds(entry):
        path = f"{product['plain_files_below']}/{leaf['relative_path']}"
        built_for = re.search(r"cuda-(\d+\.\d+)", path)
        row = {"product": name, "version": entry["version"], "cuda": built_for[1] if built_for else major}
        row |= {"platform": platform, "path": path, "sha256": leaf["sha256"], "size": int(leaf["size"])}
        known = next((old for old in installers if (old["path"], old["platform"]) == (path, platform)), None)
        if known:
            known.update(row)
        else:
            installers.append(row)


def update_product(
    name: str, product: Json, component: Json, source: Manifests, installers: list[Json]
) -> None:
    labels = set(product["labels"])
    for label, manifest in source.of(name, product["labels"]):
        entry = entry_of(component, manifest)
        version, _, built_for = label.partition("-cuda")
        for _, major, _ in builds(entry):
            if major or built_for:
                widen_range(product, major or built_for.partition(".")[0], version)
        if "plain_files_below" in product:
            note_plain_files(name, product, entry, installers)
        elif entry:
            labels.add(label)
    # A label of four numbers that repeats one of three lists only some of its builds.
    repeats = {label for label in labels if label.count(".") == 3 and label.rpartition(".")[0] in labels}
    product["labels"] = sorted(labels - (repeats - set(product["labels"])), key=numbers)
    product["cuda"] = dict(sorted(product["cuda"].items(), key=lambda item: numbers(item[0])))


def text_of(table: Json | list[Json]) -> str:
    """One row on a line, so that a change shows as that row's."""
    if isinstance(table, list):
        return "[\n" + ",\n".join(f"  {json.dumps(row)}" for row in table) + "\n]\n"
    return (
        "{\n" + ",\n".join(f"  {json.dumps(key)}: {json.dumps(row)}" for key, row in table.items()) + "\n}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/update-catalog", description=__doc__)
    parser.add_argument(
        "source", help="NVIDIA's server, a mirror, or a folder with a folder for each product"
    )
    parser.add_argument("--label", action="append", default=[], metavar="PRODUCT=LABEL",
                        help="add a release whose manifest is not at hand")  # fmt: skip
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and exit with 1 if there is news"
    )
    parser.add_argument("--data", type=Path, default=DATA, help="the catalog's folder")
    arguments = parser.parse_args()

    names = ("components", "releases", "products", "installers")
    components, releases, products, installers = (
        json.loads((arguments.data / f"{name}.json").read_text()) for name in names
    )
    for name, _, label in (word.partition("=") for word in arguments.label):
        if name not in ("cuda", *products) or not re.fullmatch(r"\d[\d.]*(-cuda[\d.]+)?", label):
            parser.error(
                f"--label takes cuda or one of {', '.join(products)}, and a label, as in cudnn=9.29.0"
            )
        if name == "cuda":
            releases.setdefault(label, {})
        else:
            products[name]["labels"].append(label)

    source = Manifests(arguments.source)
    update_releases(releases, components, source)
    for name, product in products.items():
        update_product(name, product, components[name], source, installers)

    releases = dict(sorted(releases.items(), key=lambda item: numbers(item[0])))
    changed = False
    for name, table in zip(names[1:], (releases, products, installers), strict=True):
        file = arguments.data / f"{name}.json"
        if file.read_text() != text_of(table):
            changed = True
            print(f"{file.name} {'is out of date' if arguments.check else 'has changed'}")
            if not arguments.check:
                file.write_text(text_of(table))
    sys.exit(int(changed and arguments.check))


if __name__ == "__main__":
    main()
