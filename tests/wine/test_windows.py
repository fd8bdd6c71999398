"""The released Windows helper and NVIDIA's own nvcc.exe, under Wine. scripts/test-wine runs these."""

import re
import subprocess
import time
import zipfile

import pytest

from support.windows import WORK, windows_path

OLD, NEW, TOO_NEW = "14.38.33130", "14.44.35207", "14.50.35717"
PROJECT = """cmake_minimum_required(VERSION {minimum})
find_package(CudaProvision REQUIRED)
cuda_provision(VERSION 13.0)
project(app LANGUAGES {languages})
find_package(CUDAToolkit REQUIRED)
add_executable(app main.cpp kernel.cu)
target_link_libraries(app PRIVATE CUDA::cudart)
"""


def open_developer_prompt(windows, toolset, programs="Hostx64/x64"):
    windows.path.insert(0, toolset / "bin" / programs)
    windows.env |= {"INCLUDE": windows_path(toolset / "include"), "LIB": windows_path(toolset / "lib/x64")}


def test_released_helper_needs_only_the_dlls_of_windows(windows):
    listing = subprocess.check_output(["objdump", "-p", windows.helper], text=True)
    needed = {name.lower() for name in re.findall(r"DLL Name: (?!api-ms-win-)(\S+)\.dll", listing, re.I)}
    assert "crypt32" in needed  # for Windows' own certificates
    assert needed <= set("advapi32 bcrypt crypt32 iphlpapi kernel32 secur32 shell32 user32 ws2_32".split())
    (wheel,) = (WORK / "files").glob("*-win_amd64.whl")
    with zipfile.ZipFile(wheel) as packed:
        (name,) = (name for name in packed.namelist() if name.endswith("scripts/cuda-provision.exe"))
        assert packed.read(name) == windows.helper.read_bytes()
    licences = windows.helper.parent.parent / "share/doc/cuda-provision/licenses"
    for name in ("curl", "libarchive", "gcc-runtime", "mingw-w64", "winpthreads"):
        assert len((licences / f"{name}.txt").read_bytes()) > 500


def test_nvidias_programs_run_from_the_prefix_with_no_visual_studio(windows):
    windows.install()
    assert "there is no MSVC" in windows.err
    windows.run("cuda-provision", "verify")
    assert '"state": "absent"' in windows.run("cuda-provision", "doctor", "--json")
    assert "release 13.0" in windows.run("cuda-provision", "exec", "--", "nvcc", "--version")
    ptx = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry kernel() { ret; }\n"
    (windows.project / "kernel.ptx").write_text(ptx)
    windows.run("cuda-provision", "exec", "--", "ptxas", "-arch=sm_75", "kernel.ptx", "-o", "kernel.cubin")
    assert (windows.project / "kernel.cubin").read_bytes().startswith(b"\x7fELF")


def configure(windows, minimum="3.24", languages="CXX CUDA"):
    (windows.project / "CMakeLists.txt").write_text(PROJECT.format(minimum=minimum, languages=languages))
    (windows.project / "main.cpp").write_text("int main() {}\n")
    (windows.project / "kernel.cu").write_text("__global__ void kernel() {}\n")
    windows.run("cmake", "-S", ".", "-B", "build", "-G", "Ninja")
    assert "Warning" not in windows.err


@pytest.mark.parametrize("minimum", ["3.24", "3.18"])
def test_a_project_is_generated_in_a_folder_of_any_name(windows, minimum):
    windows.add_visual_studio("17.14.36301.6", [NEW])
    # CMake's own check of nvcc fails in a folder that the code page cannot spell.
    configure(windows, minimum, "CXX")
    assert re.search(r"Found CUDAToolkit: .*/\.cuda/13\.0", windows.out)
    windows.run("cmake", "--build", "build", "--target", "app_cuda_dlls")
    assert (windows.project / "build/cudart64_13.dll").exists()


@pytest.mark.parametrize("in_prompt", [True, False])
def test_ninja_builds_with_a_toolset_that_is_not_the_default(windows, in_prompt):
    windows.project = windows.project.rename(windows.root / "José's project")
    fitting, default = windows.add_visual_studio("18.0.11205.157", [NEW, TOO_NEW])
    if in_prompt:
        open_developer_prompt(windows, default)
    configure(windows)
    assert "CUDA compiler identification is NVIDIA 13.0" in windows.out
    assert f"vcvarsall x64 -vcvars_ver={NEW}" in [call.program.strip() for call in windows.take_calls()]

    windows.run("cmake", "--build", "build")
    calls = windows.take_calls()
    assert {"cl.exe", "link.exe"} <= {call.program.split("\\")[-1] for call in calls}
    assert any("kernel" in " ".join(call.words) and "-c" in call.words for call in calls)
    for call in calls:
        assert call.program.startswith(windows_path(fitting))
        assert (call.include, call.lib) == (
            windows_path(fitting / "include"),
            windows_path(fitting / "lib/x64"),
        )
    assert (windows.project / "build/cudart64_13.dll").exists()


def test_a_32_bit_prompt_is_passed_over_and_a_preview_is_seen(windows):
    (toolset,) = windows.add_visual_studio("17.14.36301.6", [NEW], preview=True)
    open_developer_prompt(windows, toolset, "Hostx86/x86")
    assert re.search(r"Hostx64.x64.cl\.exe$", windows.install()["host_compiler"])


def test_the_compiler_is_of_the_generators_visual_studio(windows):
    windows.add_visual_studio("16.11.35931.194", ["14.29.30133"])
    windows.add_visual_studio("17.14.36301.6", [OLD, NEW])
    assert "14.29.30133" in windows.install("--vs-version=16")["host_compiler"]
    assert NEW in windows.install("--vs-version=17")["host_compiler"]
    assert OLD in windows.install("--vs-version=17", "--vs-toolset=14.38")["host_compiler"]


def test_a_missing_toolset_is_named_by_its_component(windows):
    windows.add_visual_studio("18.0.11205.157", [TOO_NEW])
    error = windows.install(fails=True)
    assert "unsupported Microsoft Visual Studio version" in error
    assert "Microsoft.VisualStudio.Component.VC.14.44.17.14.x86.x64" in error


def test_an_install_survives_a_file_that_is_held_open(windows):
    windows.install()
    stable = windows.project / ".cuda/cuda-13.0.cmake"
    good = stable.read_text()
    stable.write_text(good.replace("13.0.", "13.0.9"))
    # While its command runs, cmd holds the file of a redirection open, and lets nobody replace it.
    (windows.project / "hold.cmd").write_text("@cmake -E sleep 6 <.cuda\\cuda-13.0.cmake\r\n")
    holder = windows.start("cmd", "/c", "hold.cmd")
    time.sleep(2)
    windows.install()
    assert stable.read_text() == good
    assert holder.wait(timeout=2) == 0  # so the install did wait for it


def test_env_selects_the_pin_and_its_toolset_in_cmd_and_undoes_it(windows):
    windows.project = windows.project.rename(windows.root / "R&D project")
    old, _ = windows.add_visual_studio("18.0.11205.157", [NEW, TOO_NEW])
    windows.install()
    lines = [
        "cuda-provision env --shell cmd >on.cmd",
        "call on.cmd",
        "nvcc --version",
        "echo with [%INCLUDE%] [%NVCC_APPEND_FLAGS%] [%CUDAHOSTCXX%]",
        "cuda-provision env --shell cmd --unset >off.cmd",
        "call off.cmd",
        "echo without [%INCLUDE%] [%NVCC_APPEND_FLAGS%]",
    ]
    (windows.project / "shell.cmd").write_text("".join(f"@{line}\r\n" for line in lines))
    said = windows.run("cmd", "/c", "shell.cmd")
    assert "release 13.0" in said and "without [] []" in said
    assert f"with [{windows_path(old / 'include')}] [--use-local-env] []" in said


def test_a_process_that_is_left_behind_holds_nothing_up(windows):
    sleeper = windows_path(WORK / "tools/cmake/data/bin/cmake.exe")
    windows.add_visual_studio("17.14.36301.6", [NEW], afterwards=f"start /b /d C:\\ {sleeper} -E sleep 60")
    started = time.monotonic()
    assert NEW in windows.install()["host_compiler"]
    assert time.monotonic() - started < 50
