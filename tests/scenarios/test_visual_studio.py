"""The toolset that CMake's Visual Studio generators are given. No Visual Studio is needed for that."""

import re

import pytest

from support.machine import REPOSITORY

# For each Visual Studio: the default toolset of each platform name, the newest last.
DEFAULTS = {
    2019: {"v142": "14.29.30133"},
    2022: {"v142": "14.29.30133", "v143": "14.44.35207"},
    2026: {"v143": "14.44.35207", "v145": "14.50.35717"},
}
SCRIPT = """cmake_minimum_required(VERSION 3.24)
include("{pin}/state.cmake")
include("{pin}/msvc.cmake")
set(CMAKE_VERSION {cmake})
_cuda_provision_set(ROOT C:/pin MSVC_INSTANCE "{instance}" MSVC_PLATFORM {platform} MSVC_TOOLSET {version})
_cuda_provision_toolset_specification("{given}" first property)
_cuda_provision_toolset_specification("${{first}}" second property)
message("${{first}}|${{second}}|${{property}}")
"""


def cmake_accepts(specification, cmake):
    """The rule of SetGeneratorToolset in CMake's cmGlobalVisualStudio10Generator.cxx."""
    name = specification.split(",")[0]
    version = re.search(r"version=(\d\d)\.(\d)\d", specification)
    if not version or not re.fullmatch(r"v\d\d\d", name):
        return "=" not in name
    implied = f"v{version[1]}{version[2]}"
    knows_14_40 = tuple(map(int, cmake.split("."))) >= (3, 29, 7)
    return name == implied or (knows_14_40 and (name, implied) == ("v143", "v144"))


@pytest.mark.parametrize(
    "studio, platform, version, given, cmake, expected, property",
    [
        (2019, "v142", "14.29.30133", "", "3.24.0", "v142", ""),
        (2019, "v142", "14.28.29910", "", "3.24.0", "v142,version=14.28.29910", ""),
        (2022, "v143", "14.44.35207", "", "3.24.0", "v143", ""),
        (2022, "v143", "14.38.33130", "", "3.24.0", "v143,version=14.38.33130", ""),
        (2022, "v142", "14.29.30133", "", "3.28.6", "v142", ""),
        (2022, "v143", "14.42.34433", "", "3.29.6", "v143", "VCToolsVersion=14.42.34433"),
        (2022, "v143", "14.42.34433", "", "3.29.7", "v143,version=14.42.34433", ""),
        (2022, "v143", "14.38.33130", "host=x64,cuda=12.0", "4.4.2", "v143,host=x64,version=14.38.33130", ""),
        (2022, "v142", "14.29.30133", "version=14.29.16.11", "4.4.2", "v142,version=14.29.16.11", ""),
        (2022, "v143", "14.44.35207", "ClangCL", "4.4.2", "ClangCL", ""),
        (2026, "v145", "14.50.35717", "", "4.2.0", "v145", ""),
        (2026, "v143", "14.44.35207", "", "4.2.0", "v143", ""),
        (2026, "v143", "14.38.33130", "v143", "4.4.2", "v143,version=14.38.33130", ""),
    ],
)
def test_toolset_specification(machine, studio, platform, version, given, cmake, expected, property):
    instance = machine.root / "Visual Studio"
    folder = instance / "VC/Auxiliary/Build"
    folder.mkdir(parents=True)
    for name, default in DEFAULTS[studio].items():
        (folder / "Microsoft.VCToolsVersion.default.txt").write_text(default + "\r\n")
        if studio != 2019:
            (folder / f"Microsoft.VCToolsVersion.{name}.default.txt").write_text(default + "\r\n")
    script = machine.root / "toolset.cmake"
    script.write_text(
        SCRIPT.format(
            pin=REPOSITORY / "toolchains/pin",
            cmake=cmake,
            instance=instance,
            platform=platform,
            version=version,
            given=given,
        )
    )
    first, second, got = machine.run("cmake", "-P", script).stderr.strip().split("|")
    assert (first, second, got) == (f"{expected},cuda=C:/pin", first, property)
    assert cmake_accepts(first, cmake)
