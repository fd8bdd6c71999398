"""The subproject's generator, and Meson's own cuda language."""

import re
import shlex
import shutil

import pytest

from support import by_hand, toolkits
from support.machine import MESON, REPOSITORY
from support.toolkits import write_tree

pytestmark = pytest.mark.skipif(not shutil.which(MESON), reason="no meson")


def adopt(machine, project, *options, folder=None):
    machine.copy_project(project, folder)
    (machine.project / "subprojects").mkdir()
    (machine.project / "subprojects/cuda-provision").symlink_to(REPOSITORY)
    edit(machine, "'cuda=12.9'", repr(list(options or ["cuda=12.9"]))[1:-1])


def edit(machine, old, new):
    file = machine.project / "meson.build"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def meson_setup(machine, *flags, **options):
    return machine.run(MESON, "setup", machine.build_folder, *flags, **options)


def ninja(machine, *flags, **options):
    return machine.run("ninja", "-v", "-C", machine.build_folder, *flags, **options)


PINS = [("11.8", ["cudnn=8.9"], ["cudart", "cudnn", "cublas"]), ("13.0", [], ["cudart"])]


@pytest.mark.parametrize(("series", "options", "loads"), PINS)
def test_generator_needs_no_flags(builder, series, options, loads):
    adopt(builder, "meson_generator", f"cuda={series}", *options, folder="我的 project")
    meson_setup(builder)
    assert str(builder.other) not in ninja(builder).text
    builder.check_program("app", series, builder.project, loads)
    builder.check_program("host", series, builder.project, set(loads) - {"cudnn"})
    assert "SKIP" in builder.run(MESON, "test", "-C", builder.build_folder).stdout

    (builder.project / "report.hpp").touch()
    rebuilt = ninja(builder).stdout
    assert "main.cu.d" in rebuilt and "kernel.cu.d" not in rebuilt


@pytest.mark.parametrize(("series", "options", "loads"), PINS)
def test_cuda_language_with_the_native_file(builder, series, options, loads):
    adopt(builder, "meson_language", f"cuda={series}", *options)
    prefix = builder.install(f"--cuda {series}", *[f"--{option}" for option in options])
    meson_setup(builder, "--native-file", f".cuda/cuda-{series}.ini")
    assert str(builder.other) not in ninja(builder).text
    builder.check_program("app", series, prefix, loads)


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs Clang")
def test_program_that_nvcc_links_needs_no_driver_though_the_host_compiler_keeps_unused_libraries(builder):
    adopt(builder, "meson_language", "cuda=12.9", "host_compiler=clang++")
    prefix = builder.install("--cuda 12.9 --host-compiler clang++")
    meson_setup(builder, "--native-file", ".cuda/cuda-12.9.ini")
    ninja(builder)
    assert "libcuda.so.1" not in builder.run("readelf", "-d", builder.build_folder / "app").stdout
    builder.check_program("app", "12.9", prefix, ["cudart"])


def test_native_file_alone_gives_the_run_path(builder):
    builder.copy_project("meson_language", "a project")
    (builder.project / "meson.build").write_text(
        "project('p', 'cuda')\nexecutable('app', 'main.cu', 'kernel.cu', link_args: '-cudart=shared')\n"
    )
    prefix = builder.install("--cuda 12.9 --architectures 80")
    meson_setup(builder, "--native-file", ".cuda/cuda-12.9.ini")
    ninja(builder)
    builder.check_program("app", "12.9", prefix)


@pytest.mark.parametrize("route", ["generator", "language"])
def test_pin_wins_over_the_environments_flags(builder, route):
    adopt(builder, f"meson_{route}", "cuda=12.9", "architectures=80")
    builder.install("--cuda 12.9 --architectures 80")
    builder.env |= {"CXXFLAGS": f"-I{builder.other}/include", "CPATH": builder.other / "include"}
    builder.env |= {"LDFLAGS": f"-L{builder.other}/lib64", "NVCC_PREPEND_FLAGS": f"-I{builder.other}/include"}
    meson_setup(builder, *(["--native-file", ".cuda/cuda-12.9.ini"] if route == "language" else []))
    ninja(builder)
    builder.check_program("app", "12.9", builder.project)
    assert "no work to do" in ninja(builder).stdout

    shutil.rmtree(builder.project / ".cuda")
    ninja(builder)
    builder.check_program("app", "12.9", builder.project)


def test_native_file_alone_turns_the_systems_dependency_into_the_pin(builder):
    builder.copy_project("meson_language")
    (builder.project / "meson.build").write_text(
        "project('p', 'cpp')\nexecutable('app', 'host.cpp', dependencies: dependency('cuda'))\n"
    )
    prefix = builder.install()
    if not builder.is_real:  # new Mesons look only here
        links = {"lib": toolkits.Link("../../lib64"), "include": toolkits.Link("../../include")}
        write_tree(builder.other / "targets/x86_64-linux", links)
    chosen = builder.add_program("my-c++", 'exec g++ -DCHOSEN "$@"')
    source = builder.project / "host.cpp"
    source.write_text("#ifndef CHOSEN\n#error\n#endif\n" + source.read_text())
    meson_setup(builder, "--native-file", ".cuda/cuda-12.9.ini", CXX=chosen)
    ninja(builder)
    builder.check_program("app", "12.9", prefix, loads=[])
    builder.helper("audit", builder.build_folder)


def test_native_file_serves_a_cmake_subproject(machine):
    lists = "cmake_minimum_required(VERSION 3.24)\nproject(z CXX)\nadd_library(z STATIC z.cpp)\n"
    meson = "project('p', 'cpp')\nimport('cmake').subproject('z')\n"
    write_tree(
        machine.project,
        {
            "meson.build": meson.encode(),
            "subprojects/z/CMakeLists.txt": lists.encode(),
            "subprojects/z/z.cpp": b"",
        },
    )
    machine.install()
    meson_setup(machine, "--native-file", ".cuda/cuda-12.9.ini")
    ninja(machine)


def run_hint(machine, error):
    words = shlex.split(re.search(r"hint: run meson (.*)", error)[1])
    machine.run(MESON, *words)
    ninja(machine)


def test_another_cuda_compiler_stops_setup_with_a_command_that_works(builder):
    adopt(builder, "meson_language")
    error = meson_setup(builder, status=1).text
    assert "--native-file" in error and ".cuda/cuda-12.9.ini" in error
    run_hint(builder, error)
    builder.check_program("app", "12.9", builder.project)


def test_changed_version_never_goes_on_with_the_old_one(builder):
    adopt(builder, "meson_generator", "cuda=12.9", "architectures=80")
    meson_setup(builder)
    ninja(builder)
    edit(builder, "cuda=12.9", "cuda=13.0")
    result = ninja(builder, status=None)
    if result.returncode != 0:
        ninja(builder, status=1)
        run_hint(builder, result.text)
    builder.check_program("app", "13.0", builder.project)

    builder.run(MESON, "configure", builder.build_folder, "-Dcuda-provision:cuda=12.9")
    ninja(builder)
    builder.check_program("app", "12.9", builder.project)


def test_a_reconfigure_runs_a_second_setup_only_if_the_request_may_have_changed(machine):
    adopt(machine, "meson_generator")
    edit(
        machine,
        "pin = subproject",
        f"run_command('sh', '-c', 'echo >>{machine.root}/runs')\npin = subproject",
    )

    def setups_of_a_reconfigure(status=0):
        (machine.root / "runs").write_text("")
        ninja(machine, status=status)
        return len((machine.root / "runs").read_text())

    meson_setup(machine)
    edit(machine, "pin = ", "version = '12.9'\npin = ")
    assert setups_of_a_reconfigure() == 1
    edit(machine, "'cuda=12.9'", "'cuda=' + version")
    assert setups_of_a_reconfigure() == 2
    edit(machine, "version = '12.9'", "version = '13.0'")
    assert setups_of_a_reconfigure(status=1) == 2
    edit(machine, "version = '13.0'", "version = '12.9'")
    assert setups_of_a_reconfigure() == 2


def test_cuda_language_with_a_space_in_every_path(builder):
    adopt(builder, "meson_language", folder="a project")
    compiler = builder.add_program("a compiler/g++", 'exec g++ "$@"')
    edit(builder, "'cuda=12.9'", f"'cuda=12.9', 'architectures=80', 'host_compiler={compiler}'")
    builder.install("--cuda 12.9 --architectures 80 --host-compiler", compiler)
    meson_setup(builder, "--native-file", ".cuda/cuda-12.9.ini")
    ninja(builder)
    builder.check_program("app", "12.9", builder.project)


def test_module_that_was_not_provisioned_says_what_to_add(machine):
    adopt(machine, "meson_generator")
    edit(machine, "['cudart']", "['cufftw']")
    # Meson 1.0 prints a script's error and goes on, so there it is the build that stops.
    result = meson_setup(machine, status=None)
    assert "add cufft to the subproject's option components" in result.text
    assert result.returncode == 1 or "add cufft" in ninja(machine, status=1).text
    shutil.rmtree(machine.build_folder)
    edit(machine, "required: with_cudnn", "required: true")
    assert "add the option cudnn=" in meson_setup(machine, status=1).text


def test_driver_library_as_a_module_links_and_no_hint_leads_in_a_circle(machine):
    nvml = toolkits.compiled(
        b'extern "C" int nvmlInit_v2() { return 0; }', "-shared", "-Wl,-soname,libnvidia-ml.so.1"
    )
    files = {"include/nvml.h": b'extern "C" int nvmlInit_v2();\n', "lib/stubs/libnvidia-ml.so": nvml}
    folder = write_tree(machine.root / "nvml", toolkits.whole("12.9.1") | files)
    adopt(machine, "meson_generator", "cuda=12.9", "components=nvml", f"archives={folder}")
    edit(machine, "['cudart']", "['nvidia-ml']")
    (machine.project / "host.cpp").write_text("#include <nvml.h>\nint main() { return nvmlInit_v2(); }")
    meson_setup(machine)
    ninja(machine)
    assert "libnvidia-ml.so.1" in machine.dynamic_section(machine.build_folder / "host", "NEEDED")
    for old, new, hint in [("nvidia-ml", "nvml", "take it out"), ("'nvml'", "'cudadevrt'", "find_library(")]:
        edit(machine, old, new)
        shutil.rmtree(machine.build_folder)
        assert hint in meson_setup(machine, status=None).text


def test_installed_program_has_nothing_of_the_build_trees_way_to_the_pin(builder):
    adopt(builder, "meson_generator", "cuda=11.8", "cudnn=8.9", "architectures=80")
    edit(builder, "  'host.cpp',", "  'host.cpp',\n  install: true,")
    meson_setup(builder, "--prefix", builder.root / "installed")
    ninja(builder, "install")
    twin = by_hand.toolkit_like(builder.prefixes()[0], builder.root / "twin")
    builder.check_program("host", "11.8", builder.project, ["cublas"], LD_LIBRARY_PATH=twin / "lib64")
    tags = builder.dynamic_section(builder.root / "installed/bin/host", "NEEDED|RPATH|RUNPATH")
    assert [tag for tag in tags if re.search(r"nvrtc|cublasLt|preload", tag)] == []


def test_cmake_and_meson_share_one_lock_and_one_prefix(builder):
    adopt(builder, "meson_generator")
    meson_setup(builder)
    lock = builder.lock.read_text()
    shutil.rmtree(builder.build_folder)
    shutil.copy(REPOSITORY / "tests/projects/cxx_only/CMakeLists.txt", builder.project)
    builder.configure("VERSION 12.9")
    assert builder.lock.read_text() == lock
    assert [str(prefix) for prefix in builder.prefixes()] == [builder.cached("CUDA_PROVISION_ROOT")]


def test_pkg_config_files_serve_a_makefile_after_a_move(builder):
    builder.copy_project("cxx_only")
    name = builder.install("--cuda 11.8 --cudnn 8.9").name
    builder.project = builder.project.rename(builder.root / "moved")
    prefix = builder.project / ".cuda" / name
    flags = builder.run(
        "pkg-config", "--cflags", "--libs", "cudnn", "cudart", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"
    )
    builder.run("g++", "-DWITH_CUDNN", "host.cpp", "-o", builder.root / "app", *flags.stdout.split())
    builder.check_program(builder.root / "app", "11.8", prefix, ["cudart", "cudnn"])
