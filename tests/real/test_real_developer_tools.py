"""NVIDIA's debugger, sanitizer, profiler and compat, as real binaries that start from a prefix."""

import pytest

pytestmark = [pytest.mark.real, pytest.mark.large]


@pytest.mark.parametrize(
    ("source", "component", "command", "says"),
    [
        ("conda", "nsight_compute", "ncu --list-sections", "SpeedOfLight"),
        ("conda", "gdb", "cuda-gdb -batch -ex run --args /bin/echo debugged", "debugged"),
        ("conda", "sanitizer", "compute-sanitizer --version", "2026.1"),
        ("pip", "sanitizer", "compute-sanitizer --version", "Version 2026"),
    ],
)
def test_tool_works_from_the_prefix(real_machine, source, component, command, says):
    cuda = "13.5" if source == "pip" else "13.2.0"
    prefix = real_machine.install(f"--cuda {cuda} --sources {source} --components {component} --smoke off")
    program = command.split()[0]
    assert real_machine.helper("exec -- sh -c", f"command -v {program}").stdout == f"{prefix}/bin/{program}\n"
    assert says in real_machine.helper(f"exec -- {command}").stdout


def test_compat_loads_and_is_not_used_where_there_is_no_driver(real_machine):
    prefix = real_machine.install("--cuda 13.2.0 --sources conda --components compat")
    assert (prefix / "compat/libcuda.so.1").resolve().name.startswith("libcuda.so.595.")
    assert "not found" not in real_machine.run("ldd", prefix / "compat/libcuda.so.1").stdout
    if real_machine.json("doctor")["driver"]["state"] == "absent":
        assert f"{prefix}/compat" not in real_machine.helper("exec -- printenv LD_LIBRARY_PATH").stdout


def test_wheel_of_the_sanitizer_that_lacks_its_launcher_is_refused(real_machine):
    error = real_machine.refused("lock --cuda 13.2 --sources pip --components sanitizer")
    assert "pip has no sanitizer that works before 13.4.92" in error
