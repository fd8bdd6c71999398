"""docs/tutorial.md, run as it is written."""

import re

import pytest

from support.machine import HELPER, REPOSITORY

pytestmark = pytest.mark.real


def tutorial_as_script():
    script = ""
    text = (REPOSITORY / "docs/tutorial.md").read_text()
    for file, language, block in re.findall(r"(?:Save this as `(\S+)`:\n\n)?```(\w*)\n(.*?)```", text, re.S):
        if file:
            script += f"cat >{file} <<'END'\n{block}END\n"
        elif language == "sh":
            script += block
    return script


def test_tutorial_works_as_written(real_machine):
    machine = real_machine
    installed = machine.root / "installed"
    machine.run(machine.cmake, "--install", HELPER.rpartition("/bin/")[0], "--prefix", installed)
    machine.env |= {"PATH": f"{installed}/bin:{machine.env['PATH']}", "CUDA_PROVISION_EXECUTABLE": None}
    for role in ("AUTHOR", "COMMITTER"):
        machine.env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    output = machine.run("bash", "-ec", tutorial_as_script()).stdout
    assert "Built with CUDA 13.0\n" in output and "Nothing of another toolkit was found" in output
    assert "A  cuda-provision.lock" in output and "A  .cuda" not in output
    assert (machine.project / "hello-ci/build/hello").exists()
