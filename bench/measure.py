"""Times a command, and samples its memory and disk."""

import contextlib
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float = 0
    memory: int = 0  # peak resident bytes of the command and its children together
    own_memory: int = 0  # of the command alone
    disk: int = 0  # peak growth of the file system
    downloaded: int = 0  # from the benchmark's own server


def resident_bytes(pid: int, with_children: bool = True) -> int:
    total = 0
    with contextlib.suppress(OSError):
        total = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        for thread in Path(f"/proc/{pid}/task").iterdir() if with_children else []:
            total += sum(resident_bytes(int(child)) for child in (thread / "children").read_text().split())
    return total


def measure(command: Command, folder: Path) -> Cost:
    os.sync()  # so that no one pays for the writes of the run before
    cost = Cost()
    used = shutil.disk_usage(folder).used
    done = threading.Event()
    started = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def sample() -> None:
        while not done.wait(0.05):
            cost.memory = max(cost.memory, resident_bytes(process.pid))
            cost.own_memory = max(cost.own_memory, resident_bytes(process.pid, with_children=False))
            cost.disk = max(cost.disk, shutil.disk_usage(folder).used - used)

    sampler = threading.Thread(target=sample)
    sampler.start()
    output = process.communicate()[0]
    cost.seconds = time.monotonic() - started
    done.set()
    sampler.join()
    cost.disk = max(cost.disk, shutil.disk_usage(folder).used - used)
    if process.returncode != 0:
        raise SystemExit(f"{command} failed:\n{output.decode()}")
    return cost
