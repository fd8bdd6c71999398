"""Installs a matrix of releases from NVIDIA's server, and reports on what we assume of it.

The report is Markdown, on stdout. It exits with 1 if an install fails or an assumption is wrong.
The whole matrix downloads tens of gigabytes: each file once to install it, and once to look at it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from archive_facts import Finding, findings_of

NVIDIA = "https://developer.download.nvidia.com"
WINDOWS = "--platform windows-x86_64 --smoke off"
MATRIX = [
    "--cuda 9.2 --cudnn 7.6",
    "--cuda 10.1 --cudnn 8.0",
    "--cuda 10.2 --cudnn 8.2",
    "--cuda 11.2 --cudnn 8.4",
    "--cuda 11.8 --cudnn 8.9",
    "--cuda 12.9 --cudnn 9 --components all",
    "--cuda 13.0 --cudnn 9 --components nccl",
    "--cuda latest --components compat,gdb,sanitizer,nsight_compute,nsight_systems",
    f"--cuda 10.2 {WINDOWS}",
    f"--cuda 11.2 {WINDOWS}",
    f"--cuda 11.8 --cudnn 8.9 {WINDOWS}",
    f"--cuda 13.0 --cudnn 9 {WINDOWS}",
]


def ask(url: str, **headers: str) -> tuple[int, bytes]:
    """The status, or 0 if there is no reply, and the start of the body."""
    try:
        with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=60) as reply:
            return reply.status, reply.read(1 << 20)
    except OSError as problem:
        return getattr(problem, "code", 0), b""


def index_finding(server: str) -> Finding:
    status, page = ask(f"{server}/compute/cuda/redist/")
    count = page.count(b"redistrib_")
    # A mirror need not have one.
    holds = True if count else False if server == NVIDIA else None
    return Finding("the folder of manifests has an index", f"HTTP {status}, {count} mentions", holds)


def range_finding(url: str) -> Finding:
    status, body = ask(url, Range="bytes=1-16")
    return Finding("the server serves ranges", f"HTTP {status}", status == 206 and len(body) == 16)


def check_request(helper: Path, server: str, flags: str) -> Iterator[tuple[str, Finding]]:
    with tempfile.TemporaryDirectory() as work:
        # With conda allowed, an outage would be answered from there and pass.
        settings = {"CUDA_PROVISION_CACHE": f"{work}/store", "CUDA_PROVISION_SOURCES": "nvidia"}
        settings["CUDA_PROVISION_MIRROR"] = "" if server == NVIDIA else server

        def run(assumption: str, *words: str) -> Finding:
            done = subprocess.run(
                [helper, *words], cwd=work, env=os.environ | settings, capture_output=True, text=True
            )
            error = done.stderr[done.stderr.rfind("error: ") :]
            return Finding(
                assumption, " ".join(error.split()) if done.returncode else "", not done.returncode
            )

        yield flags, run("it installs", "install", *flags.split())
        # An install that failed has locked nothing, and its files are those most worth a look.
        request = flags.replace("--smoke off", "").split()
        if not run("it resolves", "lock", *request).holds:
            return
        yield flags, run("its files can be copied", "mirror", "copy")
        files = sorted(path for path in Path(work, "copy/compute").rglob("*") if path.is_file())
        files = [file for file in files if file.suffix != ".json"]
        if files:
            yield flags, range_finding(f"{server}/{files[0].relative_to(Path(work, 'copy'))}")
        for file in files:
            for finding in findings_of(file):
                yield file.name, finding


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/test-live", description=__doc__)
    default_server = os.environ.get("CUDA_PROVISION_MIRROR") or NVIDIA
    parser.add_argument("--server", default=default_server, help="CUDA_PROVISION_MIRROR, or else NVIDIA's")
    parser.add_argument("--request", action="append", metavar="FLAGS", help="in place of the matrix")
    default_helper = Path(__file__).resolve().parents[1] / "build/bin/cuda-provision"
    parser.add_argument("--helper", type=Path, default=default_helper)
    arguments = parser.parse_args()
    server = arguments.server.rstrip("/")
    if "://" not in server:
        parser.error(f"{server} is no URL; serve that folder over HTTP, and name it with --server")
    if not arguments.helper.is_file():
        parser.error(f"there is no {arguments.helper}; run scripts/test first, or name one with --helper")

    def all_findings() -> Iterator[tuple[str, Finding]]:
        yield "the server", index_finding(server)
        for flags in arguments.request or MATRIX:
            yield from check_request(arguments.helper.resolve(), server, flags)

    print("| Of | Assumption | Result | Seen |\n|---|---|---|---|")
    wrong = 0
    for subject, finding in all_findings():
        result = {True: "holds", False: "**wrong**", None: "cannot tell"}[finding.holds]
        seen = finding.seen.replace("|", "\\|")
        print(f"| `{subject}` | {finding.assumption} | {result} | {seen} |", flush=True)
        wrong += finding.holds is False
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
