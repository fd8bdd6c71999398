"""CMake's generators and Meson on Windows. The stand-ins record which toolset each step got."""

import json
import re
import shutil

import pytest

from support.machine import REPOSITORY, copy_of_checkout
from support.windows import NEW, OLD, TOO_NEW, windows_path

VISUAL_STUDIO = "Visual Studio 17 2022"
PIN = "find_package(CudaProvision REQUIRED)\ncuda_provision(VERSION 13.0)\n"
TARGETS = """find_package(CUDAToolkit REQUIRED)
add_executable(app main.cpp kernel.cu)
target_link_libraries(app PRIVATE CUDA::cudart)
"""
PROJECT = PIN + "project(app LANGUAGES CXX CUDA)\n" + TARGETS
SOURCES = {"main.cpp": "int main() {}\n", "kernel.cu": "__global__ void kernel() {}\n"}


def configure(windows, lines=PROJECT, minimum="3.24", generator="Ninja", fails=False):
    windows.write(SOURCES | {"CMakeLists.txt": f"cmake_minimum_required(VERSION {minimum})\n{lines}"})
    said = windows.run("cmake", "-S", ".", "-B", "build", "-G", generator, fails=fails)
    assert "Warning" not in windows.err
    return said


def use_western_name(windows):
    windows.project = windows.project.rename(windows.root / "José's project")


@pytest.mark.parametrize("minimum", ["3.24", "3.18"])
def test_a_project_is_built_in_a_folder_with_a_chinese_name(windows, minimum):
    windows.use_chinese_code_page()
    (toolset,) = windows.add_visual_studio("17.14.36301.6", [NEW])
    assert "CUDA compiler identification is NVIDIA 13.0" in configure(windows, minimum=minimum)
    windows.take_calls()
    windows.run("cmake", "--build", "build")
    windows.check_calls_used(toolset)
    assert (windows.project / "build/cudart64_13.dll").exists()


def test_the_libraries_serve_a_folder_that_the_code_page_cannot_spell(windows):
    windows.add_visual_studio("17.14.36301.6", [NEW])
    said = configure(windows, PROJECT.replace("CXX CUDA", "CXX"))
    assert re.search(r"Found CUDAToolkit: .*/\.cuda/13\.0", said)
    windows.run("cmake", "--build", "build", "--target", "app_cuda_dlls")
    assert (windows.project / "build/cudart64_13.dll").exists()


@pytest.mark.parametrize("in_prompt", [True, False])
def test_ninja_builds_with_a_toolset_that_is_not_the_default(windows, in_prompt):
    use_western_name(windows)
    fitting, default = windows.add_visual_studio("18.0.11205.157", [NEW, TOO_NEW])
    if in_prompt:
        windows.open_developer_prompt(default)
    command = "${CMAKE_CUDA_COMPILER} -ccbin ${CUDA_HOST_COMPILER} -c ../kernel.cu -o by_hand.obj"
    configure(windows, PROJECT + f"add_custom_target(by_hand COMMAND {command} VERBATIM)")
    assert f"vcvarsall x64 -vcvars_ver={NEW}" in [call.program.strip() for call in windows.take_calls()]

    windows.run("cmake", "--build", "build")
    calls = windows.check_calls_used(fitting)
    assert any(call.program.endswith("link.exe") for call in calls)
    assert {call.include for call in calls} == {windows_path(fitting / "include")}
    assert (windows.project / "build/cudart64_13.dll").exists()
    windows.run("cmake", "--build", "build", "--target", "by_hand")
    windows.check_calls_used(fitting)


def test_visual_studio_generator_gets_the_toolset_and_the_pin(windows):
    use_western_name(windows)
    windows.add_msbuild_files()
    windows.add_visual_studio("17.14.36301.6", [OLD, NEW])
    # The default toolset is gone, so the choice falls on the other.
    next(windows.root.glob(f"Visual Studio*/VC/Tools/MSVC/{NEW}/bin/Hostx64/x64/cl.exe")).unlink()
    windows.env["CUDAHOSTCXX"] = "cl.exe"  # CMake warns if this reaches a Visual Studio generator
    for _ in range(2):
        configure(windows, generator=VISUAL_STUDIO)
        project = (windows.project / "build/app.vcxproj").read_text()
        (prefix,) = windows.project.glob(".cuda/13.*")
        assert "<PlatformToolset>v143<" in project and "VCToolsVersion.14.38.17.14.props" in project
        assert re.search(rf"<CudaToolkitCustomDir>[^<]*{prefix.name}", project)
        assert re.search(rf"{prefix.name}.+MSBuildExtensions.CUDA 13\.0\.props", project)


def test_visual_studio_generator_refuses_a_source_with_no_files_for_it_before_the_download(windows):
    windows.add_visual_studio("17.14.36301.6", [NEW])
    assert "pip lacks NVIDIA's files for MSBuild" in configure(windows, generator=VISUAL_STUDIO, fails=True)
    assert not list(windows.root.glob("store/v1/trees/*"))


def test_visual_studio_generator_takes_a_late_call_only_for_libraries(windows):
    use_western_name(windows)
    windows.add_msbuild_files()
    windows.add_visual_studio("17.14.36301.6", [NEW])
    late = "project(app LANGUAGES CXX)\n" + PIN
    assert re.search(r"CUDAToolkit: .*/\.cuda/", configure(windows, late + TARGETS, generator=VISUAL_STUDIO))
    error = configure(windows, late + "enable_language(CUDA)", generator=VISUAL_STUDIO, fails=True)
    assert "call it before the first project()" in error


MESON_PROJECTS = {
    "generator": ("'cpp'", "pin.get_variable('nvcc').process('kernel.cu')", ""),
    "language": ("'cpp', 'cuda'", "'kernel.cu'", "--native-file .cuda/cuda-13.0.ini"),
}


@pytest.mark.parametrize("route", MESON_PROJECTS)
def test_meson_builds_with_a_toolset_that_is_not_the_default(windows, route):
    windows.project = windows.project.rename(windows.root / "a project")
    windows.add_python()
    fitting, default = windows.add_visual_studio("18.0.11205.157", [NEW, TOO_NEW])
    windows.open_developer_prompt(default)
    copy_of_checkout(windows.project / "subprojects/cuda-provision")
    languages, kernel, flags = MESON_PROJECTS[route]
    lines = [
        f"project('app', {languages})",
        "pin = subproject('cuda-provision', default_options: ['cuda=13.0'])",
        f"executable('app', 'main.cpp', {kernel}, dependencies: dependency('cuda'))",
    ]
    windows.write(SOURCES | {"meson.build": "\n".join(lines)})
    windows.install()
    windows.run_batch(f"python -m mesonbuild.mesonmain setup build {flags}")
    windows.take_calls()
    windows.run_batch("ninja -C build")
    calls = [call for call in windows.take_calls() if "\\VC\\Tools\\" in call.program]
    for_kernel = [call for call in calls if "kernel" in " ".join(call.words) and "-c" in call.words]
    assert for_kernel and all("-MDd" in call.words for call in for_kernel)
    # With no native file, C++ files are left to the compiler that Meson found.
    for call in calls if flags else for_kernel:
        assert call.program.startswith(windows_path(fitting))
        assert call.include == windows_path(fitting / "include")
    assert (windows.project / "build/cudart64_13.dll").exists()


def test_with_no_helper_visual_studios_own_vcpkg_is_run_and_its_output_is_shown(windows):
    (toolset,) = windows.add_visual_studio("17.14.36301.6", [NEW])
    windows.path.remove(windows.helper.parent)
    vcpkg = toolset.parents[2] / "vcpkg/scripts/buildsystems/vcpkg.cmake"
    vcpkg.parent.mkdir(parents=True)
    vcpkg.write_text('message(STATUS "vcpkg builds for ${VCPKG_TARGET_TRIPLET}")\nmessage(FATAL_ERROR stop)')
    checkout = windows_path(copy_of_checkout(windows.root / "checkout")).replace("\\", "/")
    error = configure(
        windows, f'include("{checkout}/cmake/CudaProvision.cmake")\n' + PROJECT.split("\n", 1)[1], fails=True
    )
    assert "vcpkg builds for x64-windows-static-md" in windows.out and "windows-x86_64.zip" in error
    assert len(json.loads((REPOSITORY / "vcpkg.json").read_text())["builtin-baseline"]) == 40


def test_the_script_for_real_windows_builds_with_both_generators(windows):
    use_western_name(windows)
    windows.add_msbuild_files()
    windows.add_visual_studio("17.14.36301.6", [NEW])
    for name in ("cmake", "toolchains", "examples", "tests/windows"):
        shutil.copytree(REPOSITORY / name, windows.project / name)
    shutil.copy(REPOSITORY / "VERSION", windows.project)
    shutil.copy(windows.project / "cuda-provision.lock", windows.project / "examples/ci-matrix")
    generators = f"-DGENERATORS=Ninja;{VISUAL_STUDIO}"
    error = windows.run("cmake", "-DVERSIONS=13.0", generators, "-P", "tests/windows/try.cmake", fails=True)
    # What the stand-ins have linked cannot run.
    assert re.findall(r"the step '(\w+)' fails", error) == ["test", "test"]
