"""Looks at one of NVIDIA's files, and answers what this project has had to assume of its kind."""

import lzma
import re
import shutil
import subprocess
import tarfile
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

SEVEN_ZIP_SIGNATURE = b"7z\xbc\xaf\x27\x1c"
COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bzip2", b"\xfd7zXZ": "xz", b"\x28\xb5\x2f\xfd": "zstd"}
METHODS_OF_LIBARCHIVE = {"Copy", "LZMA", "LZMA2", "BCJ", "BCJ2"}


@dataclass(frozen=True)
class Finding:
    assumption: str
    seen: str
    holds: bool | None  # None if it could not be told


def xz_blocks(file: Path) -> Finding:
    listing = subprocess.check_output(["xz", "--robot", "--list", "-vv", file], text=True)
    blocks = [line.split("\t") for line in listing.splitlines() if line.startswith("block\t")]
    largest = max(int(block[7]) for block in blocks)
    have_sizes = all(block[12] == "cu" for block in blocks)
    seen = f"{len(blocks)} of up to {largest >> 20} MiB, {blocks[0][-1]}"
    seen += "" if have_sizes else ", with no sizes in their headers"
    is_too_small = len(blocks) == 1 and largest <= 24 << 20
    holds = None if is_too_small else have_sizes and largest <= 24 << 20
    return Finding("xz is in blocks of 24 MiB", seen, holds)


def redist_layout(names: list[str]) -> Finding:
    paths = [PurePosixPath(name).parts for name in names]
    tops = {parts[0] for parts in paths}
    below = sorted({parts[1] for parts in paths if len(parts) > 2})
    return Finding("an archive has one top folder", f"{len(tops)}, with {' '.join(below)}", len(tops) == 1)


def windows_folders(names: list[str]) -> list[Finding]:
    findings = []
    for ending, known in (
        (".dll", r"(nvvm/)?(bin|lib)(/x64|/\d[\d.]*)?"),
        (".lib", r"(nvvm/)?lib(/x64|/Win32|/\d[\d.]*)?"),
        (".props", r"(extras/)?visual_studio_integration/MSBuildExtensions"),
    ):
        folders = {"/".join(name.split("/")[1:-1]) for name in names if name.lower().endswith(ending)}
        if folders:
            holds = all(re.fullmatch(known, folder) for folder in folders)
            findings.append(
                Finding(f"{ending} files are in a known folder", " ".join(sorted(folders)), holds)
            )
    return findings


def makeself(start: bytes) -> list[Finding]:
    version = re.search(rb"Makeself ([\d.]+)", start)
    as_variable = re.search(rb'^skip="?(\d+)', start, re.M)
    lines = as_variable or re.search(rb"head -n (\d+)", start)
    seen = f"version {version[1].decode() if version else 'unknown'}, "
    seen += "a skip variable" if as_variable else "a number after head -n" if lines else "neither"
    findings = [Finding("makeself states its header's lines", seen, bool(lines))]
    if lines:
        payload = start.split(b"\n", int(lines[1]))[-1]
        known = [name for magic, name in COMPRESSIONS.items() if payload.startswith(magic)]
        known += ["none"] if payload[257:262] == b"ustar" else []
        findings.append(
            Finding("its payload has a known compression", next(iter(known), "unknown"), bool(known))
        )
    return findings


def seven_zip(file: Path, start: bytes) -> list[Finding]:
    offsets = [hex(found.start()) for found in re.finditer(re.escape(SEVEN_ZIP_SIGNATURE), start)]
    findings = [Finding("an .exe holds a 7-Zip archive", f"signatures at {offsets}", bool(offsets))]
    assumption = "libarchive reads its filters"
    if not shutil.which("7z"):
        return [*findings, Finding(assumption, "7z is not installed", None)]
    listing = subprocess.run(["7z", "l", "-slt", file], capture_output=True, text=True).stdout
    lines = re.findall(r"^Method = (.+)$", listing, re.M)
    methods = Counter(word.partition(":")[0] for line in lines for word in line.split())
    holds = bool(methods) and set(methods) <= METHODS_OF_LIBARCHIVE
    return [*findings, Finding(assumption, " ".join(sorted(methods)), holds)]


def findings_of(file: Path) -> list[Finding]:
    with file.open("rb") as source:
        start = source.read(4 << 20)
    if start.startswith(b"#!"):
        return makeself(start)
    if start.startswith(b"MZ"):
        return seven_zip(file, start)
    if start.startswith(b"PK"):
        with zipfile.ZipFile(file) as archive:
            return [redist_layout(archive.namelist()), *windows_folders(archive.namelist())]
    if start.startswith(b"\xfd7zXZ"):
        with lzma.open(file) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            return [xz_blocks(file), redist_layout([member.name for member in tar])]
    return []
