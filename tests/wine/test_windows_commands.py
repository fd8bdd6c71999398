"""`env`, `audit`, `auto` and `torch` on Windows."""

import json
import os
import shutil
import subprocess

from support.windows import NEW, TOO_NEW, WORK, windows_path

PTX = ".version {}\n.target sm_75\n.address_size 64\n.visible .entry kernel() {{ ret; }}\n"
PROGRAM = """#include <cuda_runtime.h>
asm(".section .nv_fatb\\n.incbin \\"kernel.fatbin\\"\\n.text");
int main() { return cudaFree(nullptr); }
"""


def test_env_selects_the_pin_and_its_toolset_in_cmd_and_undoes_it(windows):
    windows.project = windows.project.rename(windows.root / "R&D project")
    old, _ = windows.add_visual_studio("18.0.11205.157", [NEW, TOO_NEW])
    windows.install()
    said = windows.run_batch(
        "cuda-provision env --shell cmd >on.cmd",
        "call on.cmd",
        "nvcc --version",
        "echo with [%INCLUDE%] [%NVCC_APPEND_FLAGS%] [%CUDAHOSTCXX%]",
        "cuda-provision env --shell cmd --unset >off.cmd",
        "call off.cmd",
        "echo without [%INCLUDE%] [%NVCC_APPEND_FLAGS%]",
    )
    assert "release 13.0" in said and "without [] []" in said
    assert f"with [{windows_path(old / 'include')}] [--use-local-env] []" in said


def test_env_for_powershell_holds_in_any_code_page(windows):
    windows.project = windows.project.rename(windows.root / "José’s 100% 'a' 项目")
    (toolset,) = windows.add_visual_studio("17.14.36301.6", [NEW])
    windows.install()
    script = windows.run("cuda-provision", "env", "--shell", "powershell")
    assert script.isascii()
    # PowerShell does not start under Wine, so the one for Linux reads the script.
    (windows.root / "on.ps1").write_text(script + "$env:CUDA_PATH\n$env:INCLUDE\n")
    env = os.environ | {"HOME": str(windows.root), "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    command = [WORK / "powershell/bin/pwsh", "-NoProfile", "-File", windows.root / "on.ps1"]
    said = subprocess.check_output(command, env=env | {"POWERSHELL_UPDATECHECK": "Off"}, text=True)
    (prefix,) = windows.project.glob(".cuda/13.*")
    assert said.splitlines() == [windows_path(prefix), windows_path(toolset / "include")]


def build_program(windows, ptx_version):
    windows.write({"kernel.ptx": PTX.format(ptx_version), "main.cpp": PROGRAM})
    image = "--image3=kind=ptx,sm=75,file=kernel.ptx"
    windows.run("cuda-provision", "exec", "--", "fatbinary", "--create=kernel.fatbin", "-64", image)
    (runtime,) = windows.project.glob(".cuda/13.*/bin/cudart64_13.dll")
    (windows.project / "build").mkdir(exist_ok=True)
    windows.compile_with_mingw("-c", "main.cpp", output="build/main.obj")
    windows.compile_with_mingw("build/main.obj", runtime, output="build/app.exe")
    return runtime


def audit(windows, fails):
    windows.run("cuda-provision", "audit", "build", "--json", fails=fails)
    return json.loads(windows.out)["paths"][0]


def test_audit_reads_the_kernels_and_the_imports_of_windows_binaries(windows):
    windows.install()
    runtime = build_program(windows, "9.0")
    beside = shutil.copyfile(runtime, windows.project / "build" / runtime.name)
    clean = audit(windows, fails=False)
    assert len(clean["from_pin"]["device_code"]) == 2 and len(clean["from_pin"]["libraries"]) == 1

    # With none beside it, the program gets the DLL of a toolkit on PATH.
    other = windows.root / "other/bin"
    other.mkdir(parents=True)
    beside.rename(other / runtime.name).write_bytes(runtime.read_bytes() + b"another")
    windows.path.append(other)
    (finding,) = audit(windows, fails=True)["foreign"]
    assert finding["kind"] == "library" and "other/bin/cudart64_13.dll" in finding["what"]

    windows.path.remove(other)
    build_program(windows, "7.8")
    findings = audit(windows, fails=True)["foreign"]
    assert len(findings) == 2 and all("CUDA 11 compiled" in finding["what"] for finding in findings)


def test_audit_finds_another_toolkits_header(windows):
    windows.install()
    build_program(windows, "9.0")
    windows.write({"other/include/cuda_runtime.h": "", "other/include/cuda_runtime_api.h": ""})
    header = windows_path(windows.project / "other/include/cuda_runtime.h").replace(" ", "\\ ")
    windows.write({"build/main.obj.d": f"main.obj: {header}\r\n"})
    assert [finding["kind"] for finding in audit(windows, fails=True)["foreign"]] == ["header"]


def test_auto_reads_a_project_as_windows_builds_it(windows):
    lists = "project(p CXX)\r\nadd_executable(app src\\\\main.cpp)\r\n"
    lists += "if(NOT WIN32)\r\ntarget_link_libraries(app CUDA::cufft)\r\nendif()\r\n"
    source = '#ifdef _WIN32\r\n#include "sub\\uses.h"\r\n#else\r\n#include <nccl.h>\r\n#endif\r\n'
    windows.write(
        {"CMakeLists.txt": lists, "src/main.cpp": source, "src/sub/uses.h": "#include <nvtx3/nvToolsExt.h>"}
    )
    assert "nvtx" in windows.install("--components=auto", "--locked")["components"]
    assert not {"cufft", "nccl"} & set(windows.install("--components=auto")["components"])


def test_torch_is_found_through_windows_python(windows):
    windows.add_python()
    windows.write({"site/torch/__init__.py": "", "site/torch/version.py": "cuda = '13.0'\r\n"})
    windows.env["PYTHONPATH"] = windows_path(windows.project / "site")
    lock = windows.project / "cuda-provision.lock"
    lock.write_text(lock.read_text().replace('"cuda": "13.0"', '"cuda": "torch"'))
    said = windows.run("cuda-provision", "exec", "--cuda=torch", "--", "cmd", "/c", "set")
    assert "TORCH_CUDA_ARCH_LIST=7.5;" in said and "\\.cuda\\13.0." in said
    windows.write({"site/torch/version.py": "cuda = '12.9'\r\n"})
    assert "was built with CUDA 12.9" in windows.run("cuda-provision", "install", "--cuda=torch", fails=True)
