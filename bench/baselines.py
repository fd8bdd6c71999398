"""The other ways to fetch, check and unpack the same archives, as commands."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from measure import Command


@dataclass
class Archive:
    folder_url: str
    relative_path: str
    sha256: str
    component: str
    release: str

    @property
    def url(self) -> str:
        return f"{self.folder_url}/{self.relative_path}"


def all_at_once(lines: list[str]) -> Command:
    jobs = "".join(f"({line}) & jobs+=($!)\n" for line in lines)
    return ["bash", "-eo", "pipefail", "-c", jobs + 'for job in "${jobs[@]}"; do wait "$job"; done']


def bare_download(archives: list[Archive]) -> Command:
    return all_at_once([f"curl -fsS -o /dev/null {shlex.quote(a.url)}" for a in archives])


def shell_pipeline(archives: list[Archive]) -> Command:
    return all_at_once(
        [
            f"mkfifo {a.sha256}; sha256sum < {a.sha256} | grep -q {a.sha256} & "
            f"curl -fsS {shlex.quote(a.url)} | tee {a.sha256} | xz -d -T0 | tar -x; wait $!"
            for a in archives
        ]
    )


def cmake_commands(archives: list[Archive], work: Path) -> Command:
    script = work / "fetch.cmake"
    script.write_text(
        "".join(
            f"file(DOWNLOAD [==[{a.url}]==] ./archive EXPECTED_HASH SHA256={a.sha256})\n"
            "file(ARCHIVE_EXTRACT INPUT archive)\nfile(REMOVE archive)\n"
            for a in archives
        )
    )
    return ["cmake", "-P", script]


def nvidia_script(archives: list[Archive], cuda: str) -> Command:
    lines = []
    for a in archives:
        words = [
            "nvidia-binarchive",
            "--url",
            f"{a.folder_url}/redistrib_{a.release}.json",
            "--component",
            a.component,
        ]
        words += ["--os", "linux", "--arch", "x86_64"]
        words += ["--variant", "cuda" + cuda.split(".")[0]] if a.component == "cudnn" else []
        lines.append(shlex.join(words))
    return ["bash", "-ec", "\n".join(lines)]


def then_one_kernel(install: str, nvcc: str) -> Command:
    kernel = "__global__ void set(int* out) { *out = 1; }"
    return ["bash", "-ec", f"{install}\necho '{kernel}' >kernel.cu\n{nvcc} -c kernel.cu"]


def micromamba_to_one_kernel(cuda: str) -> Command:
    """The fewest packages with which nvcc compiles, and an empty cache."""
    create = "HOME=$PWD micromamba create -yq -r cache -p ./env --override-channels -c conda-forge"
    return then_one_kernel(
        f"{create} cuda-version={shlex.quote(cuda)} cuda-nvcc-impl cuda-cudart-dev", "env/bin/nvcc"
    )


def pip_to_one_kernel(cuda: str) -> Command:
    wanted = shlex.quote(f"cuda-toolkit[nvcc,cudart,crt,nvvm,cccl]=={cuda}.*")
    return then_one_kernel(
        f"pip install -q --no-cache-dir --target site {wanted}", "site/nvidia/cu*/bin/nvcc"
    )
