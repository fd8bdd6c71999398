"""The ways in, each from outside the checkout, and the helper's first build."""

import shutil
from pathlib import Path

import pytest

from support.machine import CMAKE, HELPER, MESON, REPOSITORY, copy_of_checkout, snapshot


def git_url(machine):
    folder = copy_of_checkout(machine.root / "upstream")
    for command in (
        "init -q -b main",
        "add .",
        "-c user.name=tests -c user.email=tests@invalid commit -qm copy",
    ):
        machine.run("git", *command.split(), cwd=folder)
    return folder.as_uri()


def build_with(machine, lines, *flags, **env):
    lists = machine.copy_project("basic") / "CMakeLists.txt"
    text = lists.read_text().replace("include(CudaProvision)", f"{lines}\ninclude(CudaProvision)")
    lists.write_text(text.replace("${PIN}", "VERSION 12.9 ARCHITECTURES 80"))
    said = machine.configure(None, *flags, **env).text
    machine.build(**env)
    machine.check_program("app", "12.9")
    return said


def test_installed_package_after_a_move(builder):
    builder.run(CMAKE, "--install", Path(HELPER).parents[1], "--prefix", builder.root / "first")
    moved = (builder.root / "first").rename(builder.root / "moved")
    assert [path for path in moved.rglob("*.cmake") if str(REPOSITORY) in path.read_text()] == []
    builder.env["CUDA_PROVISION_EXECUTABLE"] = None
    said = build_with(builder, "find_package(CudaProvision 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={moved}")
    assert "building its helper" not in said


@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="the packages are made on Debian")
def test_tarballs_helper_needs_no_libarchive(machine):
    config = Path(HELPER).parents[1] / "CPackConfig.cmake"
    machine.run(Path(shutil.which(CMAKE)).with_name("cpack"), "--config", config, "-G", "TGZ")
    machine.run("tar", "xf", next(machine.project.glob("*.tar.gz")), "--strip-components=1")
    needed = machine.run("readelf", "-d", "bin/cuda-provision").stdout
    assert "libcurl" in needed and "libarchive" not in needed and "libfmt" not in needed


def test_fetch_content_enables_no_language_and_adds_no_target(builder):
    lines = f"""include(FetchContent)
        FetchContent_Declare(CudaProvision GIT_REPOSITORY {git_url(builder)} GIT_TAG main)
        FetchContent_MakeAvailable(CudaProvision)
        get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
        get_directory_property(targets DIRECTORY ${{cudaprovision_SOURCE_DIR}} BUILDSYSTEM_TARGETS)
        message(STATUS "added: [${{languages}}${{targets}}]")"""
    assert "added: []" in build_with(builder, lines)


@pytest.mark.skipif(not shutil.which(MESON), reason="no meson")
def test_meson_wrap(builder):
    wrap = (REPOSITORY / "meson/cuda-provision.wrap").read_text()
    wrap = wrap.replace("<the git URL of cuda-provision>", git_url(builder)).replace(
        "<a tag or commit>", "main"
    )
    (builder.copy_project("meson_generator") / "subprojects").mkdir()
    (builder.project / "subprojects/cuda-provision.wrap").write_text(wrap)
    builder.run(MESON, "setup", builder.build_folder, "-Dcuda-provision:architectures=80")
    builder.run("ninja", "-C", builder.build_folder)
    builder.check_program("app", "12.9", builder.project)


def test_vendored_copy_builds_the_helper_once_with_none_of_the_users_flags(machine):
    vendored = copy_of_checkout(machine.root / "vendored")
    machine.env["CUDA_PROVISION_EXECUTABLE"] = None
    machine.add_program("cuda-provision", "echo cuda-provision 0.0.1")
    poison = {"CXXFLAGS": "-Dlzma_code=poisoned", "LDFLAGS": "-Wl,--wrap=curl_easy_init"}
    assert "building its helper" in build_with(
        machine, f"list(APPEND CMAKE_MODULE_PATH {vendored}/cmake)", **poison
    )

    helpers = snapshot(machine.store / "v1/helpers")
    shutil.rmtree(machine.build_folder)
    assert "building its helper" not in machine.configure().text
    assert snapshot(machine.store / "v1/helpers") == helpers


def test_named_helper_of_another_version_is_refused(machine):
    machine.copy_project("cxx_only")
    other = machine.add_program("other-helper", "echo cuda-provision 0.0.1")
    assert (
        "is not version"
        in machine.configure("VERSION 12.9", status=1, CUDA_PROVISION_EXECUTABLE=other).stderr
    )
