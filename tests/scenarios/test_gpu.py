"""The driver probe, verdicts, the smoke test and doctor, against a stand-in driver."""

import pytest

from support import toolkits


@pytest.mark.parametrize(
    ("init", "state", "advice", "smoke"),
    [
        (34, "stub", "LD_LIBRARY_PATH", "skipped"),
        (100, "no-device", "CUDA_VISIBLE_DEVICES", "skipped"),
        (803, "mismatch", "reboot", "failed"),
        (804, "mismatch", "cuda-compat", "failed"),
        (999, "broken", "nvidia", "failed"),
        ("crash", "broken", "reinstall", "failed"),
        ("hang", "hung", "dmesg", "failed"),
    ],
)
def test_driver_fault_warns_under_auto_and_fails_under_required(machine, init, state, advice, smoke):
    machine.add_driver(init=init)
    machine.env |= {"CUDA_PROVISION_PROBE_SECONDS": 1 if init == "hang" else 60, "CUDA_VISIBLE_DEVICES": ""}
    driver = machine.json("doctor")["driver"]
    assert (driver["state"], driver["version"]) == (state, "580.95.05")
    assert advice in driver["cure"]
    assert machine.json("install --cuda 12.9")["smoke"]["result"] == smoke
    assert driver["cause"] in machine.refused("install --smoke required")
    assert len(machine.prefixes()) == 1


def test_doctor_uses_no_network_and_names_what_fights_the_pin(machine, server):
    other = toolkits.install_by_hand(machine.root / "other", "11.8.0", "8.9.7")
    machine.name_other_toolkit(other)
    answer = machine.json("doctor", CPATH=other / "include")
    assert answer["driver"]["state"] == "absent" and server.requests == []
    assert {
        "where": "system",
        "cuda_version": "11.8",
        "cudnn_version": "8.9.7",
        "root": str(other),
    } in answer["toolkits"]
    assert {"name": "CPATH", "value": str(other / "include")} in answer["variables"]
    assert any(compiler["family"] == "gcc" for compiler in answer["host_compilers"])


def test_a_pass_is_remembered_for_that_driver_and_a_skip_never_stands_for_one(machine):
    assert machine.json("install --cuda 12.9 --cudnn 9")["smoke"]["result"] == "skipped"
    (machine.root / "nvcc.log").unlink()
    machine.add_driver()
    assert machine.json("install", STANDIN_KERNEL="nocode")["smoke"]["result"] == "failed"
    assert machine.json("install --smoke required")["smoke"]["result"] == "passed"
    assert machine.json("install", STANDIN_KERNEL="nocode")["smoke"]["result"] == "passed"
    machine.add_driver(version="590.1")
    assert machine.json("install", STANDIN_KERNEL="nocode")["smoke"]["result"] == "failed"
    assert not (machine.root / "nvcc.log").exists()


def test_wrong_result_always_fails(machine):
    machine.add_driver()
    assert "differs from the CPU" in machine.refused("install --cuda 12.9", STANDIN_KERNEL="silent")


def test_library_of_another_version_than_its_header_fails(machine, mirror):
    tree = toolkits.cudnn("9.10.2") | {
        "include/cudnn_version.h": toolkits.cudnn("9.1.1")["include/cudnn_version.h"]
    }
    mirror.add("9.1.1", "cudnn", tree, product="cudnn", version="9.1.1.17", variant="cuda12")
    assert "header is 9.1.1" in machine.refused("install --cuda 12.9 --cudnn 9.1")


def test_full_smoke_test_on_every_gpu_offline(machine):
    prefix = machine.install("--cuda 12.9 --cudnn 9")
    assert machine.helper("smoke").stdout.endswith("Result = SKIPPED\n")
    machine.helper("smoke --smoke required", status=1)
    machine.add_driver(gpus="80,90")
    assert machine.helper("smoke --offline").stdout.endswith("Result = PASS\n")
    answer = machine.json("smoke")
    checks = {"start", "kernel", "copies", "cuBLAS product", "cuDNN convolution"}
    assert [set(gpu["checks"]) for gpu in answer["gpus"]] == [checks, checks]
    assert len(answer["libraries"]) == 7 and all(path.startswith(str(prefix)) for path in answer["libraries"])
    failed = machine.helper("smoke", status=1, STANDIN_KERNEL="nocode").stdout
    assert "no kernel image" in failed and failed.endswith("Result = FAIL\n")


@pytest.mark.parametrize(
    ("driver", "flags", "verdict", "obstacle"),
    [
        (("575.57.08", 12090, "86"), "--cuda 12.9", "runs", None),
        (("535.54.03", 12020, "86"), "--cuda 12.9", "machine-code-only", None),
        (
            ("535.54.03", 12020, "86"),
            "--cuda 12.9 --architectures 75",
            "machine-code-only",
            "too old for their PTX",
        ),
        (
            ("535.54.03", 12020, "86"),
            "--cuda 13.0",
            "driver-too-old",
            "upgrade the driver to 580.65.06 or newer, or use VERSION 12.2",
        ),
        (("580.95.05", 13000, "61"), "--cuda 13.0", "runs", "use VERSION 12.9"),
        (("580.95.05", 13000, "61"), "--cuda 12.9 --cudnn 9.14", "runs", "use CUDNN 9.10"),
        (("580.95.05", 13000, "90"), "--cuda 12.9 --architectures 80-real", "runs", "no code for"),
    ],
)
def test_verdict_comes_before_the_download(machine, server, driver, flags, verdict, obstacle):
    machine.add_driver(*driver)
    if obstacle:
        assert obstacle in machine.refused("install --smoke required " + flags)
        assert server.archive_requests() == []
    answer = machine.json("install " + flags)["verdict"]
    assert answer["result"] == verdict and bool(answer["obstacles"]) == bool(obstacle)


def test_auto_gives_its_reason_and_is_then_locked(machine):
    machine.add_driver(gpus="61,90")
    result = machine.helper("install --cuda auto --cudnn auto")
    assert "Chose CUDA 12.9.1 + cuDNN 9.10.2.21" in result.stderr and "sm_61" in result.stderr
    assert machine.json("install", LD_LIBRARY_PATH=None)["cuda_version"] == "12.9.1"


def test_native_uses_ptx_for_a_gpu_newer_than_the_toolkit(machine):
    machine.add_driver(gpus="86,120")
    assert machine.json("install --cuda 11.8 --architectures native")["architectures"] == [
        "86-real",
        "90-virtual",
    ]
