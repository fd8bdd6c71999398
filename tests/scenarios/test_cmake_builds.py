"""The module in every place of call, generator and way of use."""

import shutil
from pathlib import Path

import pytest

from support.machine import CMAKE, REPOSITORY, snapshot

TOOLCHAIN = REPOSITORY / "toolchains/cuda.cmake"


@pytest.mark.parametrize(
    ("pin", "series", "results"),
    [
        ("VERSION 11.8 CUDNN 8.9", "11.8", "11.8.0 [8.9.7.29] skipped"),
        pytest.param(
            "VERSION 12.9 CUDNN 9.10", "12.9", "12.9.1 [9.10.2.21] skipped", marks=pytest.mark.large
        ),
        ("VERSION 13.0", "13.0", "13.0.2 [] skipped"),
    ],
)
def test_one_line_gives_a_working_toolkit_and_repeating_is_free(builder, pin, series, results):
    builder.copy_project("basic")
    assert f"results: {results}" in builder.configure(pin).stdout
    builder.build()
    builder.check_program("app", series, loads=["cudart", "cudnn"] if "CUDNN" in pin else ["cudart"])
    assert (
        "Skipped" in builder.run(Path(shutil.which(CMAKE)).with_name("ctest"), cwd=builder.build_folder).text
    )

    before = snapshot(builder.project, builder.store / "v1/facts")
    builder.configure(pin, CUDA_PROVISION_MIRROR="http://127.0.0.1:1")
    assert snapshot(builder.project, builder.store / "v1/facts") == before
    assert "no work to do" in builder.build().stdout


@pytest.mark.parametrize("project", ["subdirectory", "fetched", "cxx_only"])
def test_place_of_call(builder, project):
    builder.copy_project(project)
    builder.configure("VERSION 12.9 ARCHITECTURES 80")
    assert str(builder.other) not in builder.build().text
    builder.check_program("app", "12.9")
    assert builder.cached("CMAKE_SYSTEM_IGNORE_PATH") is None


@pytest.mark.slow_if_real
def test_one_build_folder_switches_toolkits_and_keeps_the_users_options(builder):
    builder.copy_project("basic")
    flags = ["-DUSERS_OPTION=ON", "-DCMAKE_CUDA_FLAGS=-DUSERS_FLAG"]
    for series, lowest in [("12.9", "60"), ("13.0", "75"), ("11.8", "60"), ("12.9", "60")]:
        builder.configure(f"VERSION {series}", *flags)
        flags = []
        commands = builder.build().stdout
        builder.check_program("app", series)
        assert "-DUSERS_FLAG" in commands
        assert f"-ccbin={builder.cached('CMAKE_CUDA_HOST_COMPILER')}" in commands
        assert builder.cached("USERS_OPTION") == "ON"
        assert builder.cached("CMAKE_CUDA_ARCHITECTURES").startswith(lowest)


def test_users_architectures_win_and_outlive_a_switch(machine):
    machine.copy_project("basic")
    machine.configure("VERSION 12.9 ARCHITECTURES 90", "-DCMAKE_CUDA_ARCHITECTURES=86")
    assert "architectures  86\n" in machine.configure("VERSION 13.0 ARCHITECTURES 90").stdout
    assert machine.cached("CMAKE_CUDA_ARCHITECTURES") == "86"


@pytest.mark.slow_if_real
def test_multi_config_separable_compilation_both_runtimes_and_a_launcher(builder):
    builder.copy_project("separable", "a project")
    launcher = builder.add_program("launcher", f'echo ran >> {builder.root}/launched; exec "$@"')
    pin = "VERSION 11.8 ARCHITECTURES 80 COMPONENTS cublas_static"
    builder.configure(pin, f"-DCMAKE_CUDA_COMPILER_LAUNCHER={launcher}", generator="Ninja Multi-Config")
    builder.build("--config", "Release")
    assert (builder.root / "launched").exists()
    builder.check_program("Release/Shared", "11.8")
    assert "libcudart" not in builder.check_program("Release/Static", "11.8", loads=[])
    assert "libcublas" not in builder.check_program("Release/static_cublas", "11.8", loads=[])


@pytest.mark.slow_if_real
def test_clang_as_the_projects_compiler_is_the_host_compiler(builder):
    if not shutil.which("clang++"):
        pytest.skip("no clang++")
    builder.copy_project("mixed")
    builder.configure("VERSION 12.9 ARCHITECTURES 80", CXX="clang++")
    assert "clang" in builder.cached("CMAKE_CUDA_HOST_COMPILER")
    builder.build()
    builder.check_program("app", "12.9")


def test_toolchain_file_pins_an_unedited_project_and_chains(builder):
    builder.copy_project("unaware")
    (builder.project / "theirs.cmake").write_text("set(CHAINED theirs)\n")
    flags = [
        "-DCUDA_PROVISION_CUDA=11.8",
        "-DCUDA_PROVISION_CUDNN=8",
        "-DCUDA_PROVISION_COMPONENTS=cublas,cuobjdump",
    ]
    flags.append("-DCUDA_PROVISION_CHAIN_TOOLCHAIN=theirs.cmake")
    assert "chained: [theirs] 1" in builder.configure(None, "--toolchain", TOOLCHAIN, *flags).stdout
    builder.build()
    builder.check_program("app", "11.8", loads=["cudart", "cublas"])

    builder.configure(
        None, "-DCUDA_PROVISION_CUDA=12.9", "-DCUDA_PROVISION_CUDNN=", "-DCUDA_PROVISION_COMPONENTS="
    )
    builder.build()
    builder.check_program("app", "12.9")


def test_toolchain_file_from_a_preset(machine):
    machine.copy_project("unaware")
    machine.run(CMAKE, "--preset", "pinned", CUDA_PROVISION_HOME=REPOSITORY)
    machine.build()
    machine.check_program("app", "12.9")


def test_toolchain_file_included_twice_by_the_one_that_holds_the_slot(machine):
    machine.copy_project("unaware")
    (machine.project / "theirs.cmake").write_text(
        f"set(CHAINED theirs)\n{f'include({TOOLCHAIN})' + chr(10)}" * 2
    )
    result = machine.configure(
        None, "--toolchain", machine.project / "theirs.cmake", "-DCUDA_PROVISION_CUDA=12.9"
    )
    assert "chained: [theirs] 1" in result.stdout
    assert machine.cached("CMAKE_TOOLCHAIN_FILE").endswith("theirs.cmake")


def test_generated_toolchain_file_works_alone_after_a_move_and_with_no_store(builder):
    builder.copy_project("unaware")
    builder.install("--cuda 11.8 --architectures 80")
    builder.project = builder.project.rename(builder.root / "moved")
    builder.env |= {"CUDA_PROVISION_EXECUTABLE": "/absent", "CUDA_PROVISION_CACHE": "/absent"}
    builder.configure(None, "--toolchain", builder.project / ".cuda/cuda-11.8.cmake")
    builder.build()
    builder.check_program("app", "11.8", builder.project)


def test_users_toolchain_file_is_probed_once_for_its_compiler(machine):
    machine.copy_project("cxx_only")
    compiler = machine.add_program("their-c++", 'exec g++ "$@"')
    toolchain = machine.project / "theirs.cmake"
    toolchain.write_text(f"set(CMAKE_CXX_COMPILER {compiler})\n")
    assert f"({compiler})" in machine.configure("VERSION 12.9", "--toolchain", toolchain).stdout
    probes = list(machine.build_folder.glob("CMakeFiles/cuda-provision-probe-*"))
    before = snapshot(*probes)
    machine.configure("VERSION 12.9")
    assert before and snapshot(*probes) == before


def test_editing_the_lock_reruns_configure(machine):
    machine.copy_project("cxx_only")
    machine.configure("VERSION 12.9")
    machine.lock.write_text(machine.lock.read_text().replace('"format": 2', '"format": 9'))
    assert "newer format" in machine.build(status=1).text


def test_read_only_source_folder(machine):
    machine.copy_project("cxx_only").chmod(0o555)
    before = snapshot(machine.project)
    machine.configure("VERSION 12.9")
    assert Path(machine.cached("CUDA_PROVISION_ROOT")).parent == machine.build_folder / ".cuda"
    machine.configure("VERSION 12.9", CUDA_PROVISION_MIRROR="http://127.0.0.1:1")
    assert snapshot(machine.project) == before


def test_use_takes_an_installed_toolkit_and_fetches_nothing(builder):
    builder.copy_project("basic")
    series = "13.0" if builder.other == Path("/usr/local/cuda") else "11.8"
    builder.env |= {"CUDA_PROVISION_USE": builder.other, "CUDA_PROVISION_MIRROR": "http://127.0.0.1:1"}
    assert "and the pin is 12.9" in builder.configure("VERSION 12.9", status=1).stderr
    builder.copy_project("cxx_only")
    shutil.rmtree(builder.build_folder)
    builder.configure(f"VERSION {series} COMPONENTS cublas")
    assert builder.cached("CUDA_PROVISION_ROOT") == str(builder.other)
    assert not builder.lock.exists()


def test_cache_variable_beats_environment_beats_argument_and_environment_is_not_cached(machine):
    machine.copy_project("cxx_only")
    pin = "VERSION 12.9 SMOKE required"
    machine.configure(pin, status=1)
    machine.configure(pin, CUDA_PROVISION_SMOKE="auto")
    machine.configure(pin, status=1)
    machine.configure(pin, "-DCUDA_PROVISION_SMOKE=off", CUDA_PROVISION_SMOKE="required")
    assert machine.env["CUDA_PROVISION_MIRROR"] not in (machine.build_folder / "CMakeCache.txt").read_text()


@pytest.mark.parametrize(
    ("pin", "message"),
    [
        ("VERSON 12.9", "did you mean VERSION?"),
        ("VERSION 12.9 CUDDN 9", "did you mean CUDNN?"),
        ("VERSION 12.9 COMPONENTS cublas ARCHITECTURE 80", "did you mean ARCHITECTURES?"),
        ("VERSION 12.9 CUDNN", "no value for CUDNN"),
        ("CUDNN 9", "no value for VERSION"),
        ("VERSION 13.0 ARCHITECTURES 70", "cannot build for sm_70"),
        ("VERSION 12.9 ARCHITECTURES native", "no GPU is visible"),
        ("VERSION 12.9 PLATFORM linux-sbsa", "cannot get CUDA 12.9 for linux-sbsa"),
    ],
)
def test_bad_call_is_refused_before_any_download(machine, server, pin, message):
    machine.copy_project("cxx_only")
    assert message in machine.configure(pin, status=1).stderr
    assert (server.archive_requests(), machine.lock.exists()) == ([], False)


def test_users_text_stays_text(machine, mirror):
    lists = machine.copy_project("cxx_only", "a [b] #c 'd' (e) @f@") / "CMakeLists.txt"
    shutil.copy(mirror.archive("libcurand", "12.9.1"), machine.project / "x ${CMAKE_VERSION} t.bin")
    lists.write_text(lists.read_text().replace("${PIN}", "${PIN} ARCHIVES [=[x ${CMAKE_VERSION} t.bin]=]"))
    machine.configure("VERSION 12.9")
    machine.build()
    assert Path(machine.cached("CUDA_PROVISION_ROOT"), "include/curand.h").exists()
    machine.check_program("app", "12.9")


def test_call_after_cuda_is_enabled(builder):
    builder.copy_project("late_call")
    assert "comes too late" in builder.configure("VERSION 12.9", status=1, CUDAARCHS="80").stderr
    shutil.rmtree(builder.build_folder)
    builder.configure("VERSION 12.9", "--toolchain", builder.install() / "toolchain.cmake")


def test_second_call_must_be_covered_by_the_first(machine):
    machine.copy_project("two_calls")
    pin = "VERSION 12.9 CUDNN 9.10"
    assert "has 12.9.1" in machine.configure(pin, "-DSECOND_PIN=VERSION;12;COMPONENTS;libcublas").stdout
    for second in ["VERSION;13.0", "VERSION;12.9;CUDNN;9.1", "VERSION;12.9;COMPONENTS;curand"]:
        error = machine.configure(pin, f"-DSECOND_PIN={second}", status=1).stderr
        assert f"{machine.project}/CMakeLists.txt pinned CUDA 12.9.1" in error
        assert f"{machine.project}/library/CMakeLists.txt asks for" in error
