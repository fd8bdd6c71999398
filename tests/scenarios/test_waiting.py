"""We lock only our own files, and say for whom we wait."""

import os
import signal
import time

from support.machine import HELPER


def test_users_lock_on_the_project_folder_holds_nothing_up(machine):
    machine.run("flock", ".", "timeout", "60", HELPER, "install", "--cuda=12.9", "--smoke=off")
    assert sorted(path.name for path in machine.project.iterdir()) == [".cuda", "cuda-provision.lock"]


def test_lock_file_that_a_killed_run_of_another_user_left_is_taken_over(machine):
    (machine.project / ".cuda-provision-busy").touch(0o444)
    if os.geteuid() == 0:
        machine.launcher = ["setpriv", "--bounding-set=-dac_override"]
    machine.helper("lock --cuda 12.9")
    assert list(machine.project.iterdir()) == [machine.lock]


def test_writers_with_different_stores_all_reach_one_lock(machine):
    requests = [(cuda, part) for cuda in ("11.8", "12.9", "13.0") for part in ("cublas", "curand", "nvrtc")]
    runs = [
        machine.start(HELPER, "lock", f"--cuda={cuda}", f"--components={part}", f"--cache=../{cuda}{part}")
        for cuda, part in requests
    ]
    assert [run.wait() for run in runs] == [0] * len(requests)
    assert machine.lock.read_text().count('"request"') == len(requests)
    assert list(machine.project.iterdir()) == [machine.lock]


def test_wait_names_a_stopped_holder(machine, server):
    server.fault = lambda handler: "cuda_cccl" in handler.path and time.sleep(2)
    holder = machine.start(HELPER, "install", "--cuda=12.9", "--smoke=off")
    while not any("cuda_cccl" in path for path in server.archive_requests()):
        assert holder.poll() is None
        time.sleep(0.01)
    holder.send_signal(signal.SIGSTOP)
    try:
        waiter = machine.start(HELPER, "install", "--cuda=12.9", "--smoke=off", cwd=machine.another_project())
        said = next(line for line in waiter.stderr if "Waiting" in line)
    finally:
        holder.kill()
    assert f"held by process {holder.pid}, which is stopped" in said
    waiter.communicate()
    assert waiter.returncode == 0
