"""The released Windows helper and NVIDIA's own nvcc.exe, under Wine. scripts/test-wine runs these."""

import re
import shutil
import subprocess
import time
import zipfile

from support.machine import REPOSITORY
from support.windows import NEW, OLD, TOO_NEW, WORK, windows_path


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


def test_a_32_bit_prompt_is_passed_over_and_a_preview_is_seen(windows):
    (toolset,) = windows.add_visual_studio("17.14.36301.6", [NEW], preview=True)
    windows.open_developer_prompt(toolset, "Hostx86/x86")
    assert re.search(r"Hostx64.x64.cl\.exe$", windows.install()["host_compiler"])


def test_the_compiler_is_of_the_generators_visual_studio(windows):
    windows.add_msbuild_files()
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


def test_a_process_that_is_left_behind_holds_nothing_up(windows):
    sleeper = windows_path(WORK / "tools/cmake/data/bin/cmake.exe")
    windows.add_visual_studio("17.14.36301.6", [NEW], afterwards=f"start /b /d C:\\ {sleeper} -E sleep 60")
    started = time.monotonic()
    assert NEW in windows.install()["host_compiler"]
    assert time.monotonic() - started < 50


def test_vswhere_runs_once(windows):
    windows.add_visual_studio("18.0.11205.157", [TOO_NEW])
    windows.install(fails=True)
    assert sum(call.program.endswith("vswhere.exe") for call in windows.take_calls()) == 1


def test_the_smoke_program_prints_paths_as_utf8(windows):
    windows.install()
    (prefix,) = windows.project.glob(".cuda/13.*")
    (windows.project / "kernel.cpp").write_text("void* smoke_kernel() { return nullptr; }")
    source = REPOSITORY / "provider/gpu/smoke.cu"
    windows.compile_with_mingw("-xc++", source, "kernel.cpp", "-xnone", prefix / "bin/cudart64_13.dll")
    dll = shutil.copy(prefix / "bin/cudart64_13.dll", windows.project)
    said = windows.run("./app.exe", "load", "cudart64_13.dll")
    assert f"library\t{windows_path(dll)}\n" in said
