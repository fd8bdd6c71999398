"""scripts/test-live against a mirror, and its look at files of each kind."""

import subprocess
import sys
import zipfile

import pytest

from support import toolkits
from support.machine import HELPER, REPOSITORY
from support.mirror import tar_bytes


@pytest.fixture
def findings(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "maintenance")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    from archive_facts import findings_of

    return lambda file: {finding.assumption: (finding.holds, finding.seen) for finding in findings_of(file)}


def live_check(machine, request, status):
    script = REPOSITORY / "scripts/test-live"
    return machine.run(script, "--helper", HELPER, f"--request={request}", status=status).stdout


def test_report_says_what_holds_and_fails_on_what_does_not(machine, server):
    report = live_check(machine, "--cuda 12.9", 0)
    assert "| it installs | holds |" in report and "| the server serves ranges | holds |" in report
    assert "| an archive has one top folder | holds | 1, with include lib |" in report
    server.ranges = False
    assert "| the server serves ranges | **wrong** |" in live_check(machine, "--cuda 12.9", 1)
    assert "| it installs | **wrong** | error: cannot get CUDA 12.4" in live_check(machine, "--cuda 12.4", 1)


@pytest.mark.parametrize(("options", "holds"), [(["-T2", "--block-size=24MiB"], True), (["-T1"], False)])
def test_blocks_of_an_archive_are_told(findings, tmp_path, options, holds):
    data = tar_bytes({"top/lib/a": bytes(30 << 20)})
    (tmp_path / "a").write_bytes(subprocess.check_output(["xz", "-0", *options], input=data))
    assert findings(tmp_path / "a")["xz is in blocks of 24 MiB"][0] is holds


def test_installers_and_zips_are_described(findings, tmp_path):
    files = toolkits.write_tree(tmp_path / "files", {"nvcc/bin/nvcc": b"text" * 99})
    subprocess.run(["makeself", "--quiet", "--xz", files, tmp_path / "a.run", "CUDA", "true"], check=True)
    assert findings(tmp_path / "a.run")["its payload has a known compression"] == (True, "xz")

    for method, holds in (("LZMA2", True), ("PPMD", False)):
        packed = tmp_path / f"{method}.7z"
        subprocess.run(["7z", "a", f"-m0={method}", packed, files], check=True, capture_output=True)
        (tmp_path / "a.exe").write_bytes(b"MZ" + bytes(510) + packed.read_bytes())
        assert findings(tmp_path / "a.exe")["libarchive reads its filters"] == (holds, method)

    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("top/runtime/cudart.dll", "")
    assert findings(tmp_path / "a.zip")[".dll files are in a known folder"] == (False, "runtime")
