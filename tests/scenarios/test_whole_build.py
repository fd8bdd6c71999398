"""The pin wins at build time, under a plain ninja or make; where it cannot, the build stops."""

import re
import shutil

import pytest

from support import toolkits

PIN = "VERSION 12.9 ARCHITECTURES 80"
both_generators = pytest.mark.parametrize(
    "generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.large)]
)


def configure(machine, route, *flags, **options):
    if machine.project.name != "routes":
        machine.copy_project("routes")
    return machine.configure(PIN, f"-DROUTE={route}", f"-DOTHER={machine.other}", *flags, **options)


def audit(machine, *paths, **options):
    return machine.json("audit", *(paths or [machine.build_folder]), **options)["paths"][0]


def others_object(machine):
    """A kernel that the other toolkit compiled."""
    machine.copy_project("routes")
    machine.run(
        machine.other / "bin/nvcc", "-Xcompiler=-fPIC", "-c", "kernel.cu", "-o", machine.root / "other.o"
    )
    return machine.root / "other.o"


@both_generators
@pytest.mark.parametrize(
    "route",
    "include_directories response_file compiler_by_path full_path install_rpath no_rpath new_dtags".split(),
)
def test_pin_wins_over_the_projects_own_lines(builder, route, generator):
    configure(builder, route, generator=generator)
    builder.build()
    builder.check_program("app", "12.9")
    assert audit(builder)["from_pin"]["libraries"]
    builder.run(builder.cmake, "--install", builder.build_folder, "--prefix", builder.root / "installed")
    if route == "install_rpath":
        assert "[$ORIGIN/../lib]" in builder.run("readelf", "-d", builder.root / "installed/bin/app").stdout


@both_generators
@pytest.mark.parametrize("route", ["custom_command", "script", "own_launcher", "external_project"])
def test_nvcc_that_is_looked_for_at_build_time_is_the_pins(builder, route, generator):
    configure(builder, route, generator=generator)
    builder.build()
    builder.check_program("inner/app" if route == "external_project" else "app", "12.9")
    if route != "own_launcher":
        assert audit(builder)["from_pin"]["device_code"]
    assert not re.search(
        "nvcc|Building|Linking", builder.run(builder.cmake, "--build", builder.build_folder).stdout
    )


def test_sub_build_that_remembers_the_old_pin_stops_until_it_is_deleted(builder):
    configure(builder, "external_project")
    builder.build()
    builder.configure("VERSION 13.0 ARCHITECTURES 80")
    (builder.project / "main.cu").touch()
    assert "If a sub-build remembers that nvcc, delete its folder" in builder.build(status=1).text
    for name in ("inner", "inner-prefix"):
        shutil.rmtree(builder.build_folder / name)
    builder.build()
    builder.check_program("inner/app", "13.0")


def test_sub_build_with_a_pin_of_its_own_keeps_it(builder):
    configure(builder, "external_project", "-DOWN_PIN=13.0")
    builder.build()
    builder.build_folder.joinpath("CMakeCache.txt").unlink()
    builder.check_program("inner/app", "13.0", builder.project / "inner/.cuda")
    builder.helper("audit", builder.build_folder / "inner")


def test_other_headers_in_a_toolkits_folder_keep_their_order(builder):
    env = toolkits.install_by_hand(builder.root / "env", "11.8.0")
    toolkits.write_tree(builder.root, {"env/include/both.h": b"", "late/both.h": b"#error the later one\n"})
    builder.copy_project("cxx_only")
    builder.install()
    builder.helper("exec -- g++ -I../env/include -I../late -include both.h -c host.cpp -MD")
    assert str(env.name) + "/include/cuda" not in (builder.project / "host.d").read_text()


@pytest.mark.parametrize(
    "line", ["g++ -c bad.cpp host.cpp", "g++ -MMD -c bad.cpp", "/usr/bin/g++ bad.cpp host.cpp"]
)
def test_every_source_of_a_command_is_judged(builder, line):
    builder.copy_project("cxx_only")
    builder.install()
    (builder.project / "bad.cpp").write_text(f'#include "{builder.other}/include/cuda.h"\n')
    assert "the compile of bad.cpp uses another toolkit" in builder.helper(f"exec -- {line}", status=1).stderr


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_source_from_a_pipe_is_linked_whole(builder, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    builder.copy_project("cxx_only")
    prefix = builder.install()
    builder.helper(
        "exec -- sh -c", f"{compiler} -I. -I{builder.other}/include -x c++ - -lcudart -o app < host.cpp"
    )
    builder.check_program(builder.project / "app", "12.9", prefix)


def test_program_without_cuda_gets_nothing_of_the_pin(builder):
    builder.install()
    builder.helper("exec -- sh -c", "echo 'int main() {}' | g++ -x c++ - -o plain")
    assert b".cuda" not in (builder.project / "plain").read_bytes()


@both_generators
@pytest.mark.parametrize(
    "setting",
    ["CXXFLAGS=-I{}/include", "LDFLAGS=-L{0}/lib64 -Wl,-rpath,{0}/lib64", "CPATH={}/include"],
)
def test_pin_wins_over_the_environment(builder, setting, generator):
    name, _, value = setting.format(builder.other).partition("=")
    builder.env[name] = value
    configure(builder, "plain_cudart", generator=generator)
    builder.build()
    builder.check_program("app", "12.9")


@both_generators
def test_conda_like_environment_gives_all_but_its_cuda(builder, generator):
    env = toolkits.install_by_hand(builder.root / "env", "11.8.0")
    toolkits.write_tree(env, {"include/extra.h": b'extern "C" int extra();\n', "conda-meta/history": b""})
    toolkits.write_tree(env, toolkits.library("extra", "1.0", b'extern "C" int extra() { return 0; }'))
    flags = f"-isystem {env}/include -I{env}/include"
    builder.env |= {
        "CXXFLAGS": flags,
        "LDFLAGS": f"-L{env}/lib64 -L{env}/lib -Wl,-rpath,{env}/lib:{env}/lib64",
    }
    builder.env |= {"NVCC_PREPEND_FLAGS": f"-ccbin=/bin/false -I{env}/include", "CONDA_PREFIX": env}
    builder.copy_project("basic")
    for name in ("main.cu", "host.cpp"):
        source = builder.project / name
        source.write_text("#include <extra.h>\nint used = extra();\n" + source.read_text())
    with (builder.project / "CMakeLists.txt").open("a") as lists:
        lists.write(
            "add_executable(host host.cpp)\n"
            "target_link_libraries(host CUDA::cudart CUDA::cuda_driver extra)\n"
            "target_link_libraries(app PRIVATE extra)\ninclude(CheckCXXSourceCompiles)\n"
            'check_cxx_source_compiles("#include <cuda_runtime.h>\n'
            'static_assert(CUDART_VERSION == 12090);\nint main() {}" PINNED)\n'
        )
    builder.configure(PIN, generator=generator)
    assert builder.cached("PINNED") == "1"
    builder.build()
    for program in ("app", "host"):
        builder.check_program(program, "12.9")


@both_generators
@pytest.mark.parametrize(
    ("route", "step", "cause"),
    [
        ("forced_header", "the compile of .*host.cpp.o", "it reads .*/include/cuda.h"),
        ("other_nvcc", "the command that makes .*kernel.o", "has kernels that CUDA 1[13]"),
    ],
)
def test_build_stops_where_the_pin_cannot_win(builder, route, step, cause, generator):
    configure(builder, route, generator=generator)
    for _ in range(2):
        result = builder.build(status=None)
        assert result.returncode != 0 and not (builder.build_folder / "app").exists()
        assert re.search(f"{step} uses another toolkit.*\n  cause: .*{cause}.*\n  hint: ", result.text)


@pytest.mark.parametrize("kind", ["a", "so"])
def test_ready_made_library_of_another_cuda_stops_the_link_unless_allowed(builder, kind):
    library, kernel = builder.root / f"libready.{kind}", others_object(builder)
    if kind == "a":
        builder.run("ar", "rcs", library, kernel)
    else:
        runtime = ["-Wl,--no-as-needed", builder.other / "lib64/libcudart.so"]
        builder.run("g++", "-shared", kernel, *runtime, "-o", library)
    configure(builder, "ready_made", f"-DREADY_MADE=-Wl,--no-as-needed;{library}")
    said = builder.build(status=1).text
    assert "the link of app uses another toolkit" in said and "CUDA_PROVISION_ALLOW" in said
    configure(builder, "ready_made", f"-DCUDA_PROVISION_ALLOW={library}")
    builder.build()


def test_absent_library_behind_a_generator_expression_is_named_at_the_link(builder):
    configure(builder, "ready_made", "-DREADY_MADE=$<1:curand>")
    assert "add curand to COMPONENTS" in builder.build(status=1).text


def test_projects_own_headers_with_nvidias_names_are_its_own(builder):
    builder.copy_project("routes")
    wrappers = dict.fromkeys(
        ["own/cudnn.h", "own/cuda_runtime.h", "own/nvml.h", "own/thrust/x.h", "own/cublas_v2.h"], b""
    )
    toolkits.write_tree(builder.project, {name: f"// {name}".encode() for name in wrappers})
    source = builder.project / "host.cpp"
    source.write_text("".join(f'#include "{name}"\n' for name in wrappers) + source.read_text())
    configure(builder, "none")
    builder.build()
    builder.check_program("app", "12.9")


def test_audit_names_what_a_build_without_the_pin_took(builder):
    kernel = others_object(builder)
    builder.install()
    made = builder.another_project("routes/made")
    shutil.copy(kernel, made)
    flags = [f"-I{builder.other}/include", f"-I{builder.other}/include/cccl", f"-L{builder.other}/lib64"]
    builder.run("g++", *flags, "-MD", "-c", "../host.cpp", cwd=made)
    builder.run("g++", *flags, "host.o", "-lcudart", "-o", "shared", cwd=made)
    builder.run("g++", *flags, "host.o", "-lcudart_static", "-o", "static", cwd=made)
    found = {(f["kind"], f["used_by"].rpartition("/")[2]) for f in audit(builder, made, status=1)["foreign"]}
    assert found - {("library", "static")} == {
        ("header", "host.o"),
        ("compiler", "other.o"),
        ("library", "shared"),
    }
    assert (("library", "static") in found) == builder.is_real
    (made / "host.d").unlink()
    assert audit(builder, made / "host.o")["objects_without_dependencies"] == 1
    if builder.is_real:
        builder.run("g++", *flags, "-g", "-c", "../host.cpp", cwd=made)
        assert audit(builder, made / "host.o", status=1)["foreign"][0]["kind"] == "header"
    assert "Foreign library" in builder.helper("audit", made / "shared", status=1, cwd=builder.root).stdout
    assert "build it first" in builder.refused("audit", builder.project / "inner")
    assert "no such file" in builder.refused("audit nowhere")


@pytest.mark.parametrize(
    "compiler",
    [
        "g++",
        "/usr/bin/g++ -I{0}/include -L{0}/lib64",
        "g++ -I{0}/include -L{0}/lib64",
        "nvcc -cudart shared -I{0}/include",
    ],
)
def test_exec_pins_the_host_compilers_and_the_linkers_search(builder, compiler):
    builder.copy_project("cxx_only")
    prefix = builder.install("--cuda 11.8 --cudnn 8.9" if builder.is_real else "--cuda 12.9 --cudnn 9")
    line = f"exec -- {compiler.format(builder.other)} -DWITH_CUDNN host.cpp -lcudart -lcudnn -o app"
    builder.helper(line)
    series = prefix.name[:4]
    builder.check_program(builder.project / "app", series, prefix, ["cudart", "cudnn"])
    builder.helper("audit app")


def test_makefile_that_names_another_nvcc_stops_with_a_cure_that_works(builder):
    builder.copy_project("cxx_only")
    builder.install()
    (builder.project / "Makefile").write_text(
        f"NVCC = {builder.other}/bin/nvcc\nkernel.o:\n\t$(NVCC) -c kernel.cu -o $@\n"
    )
    assert "make NVCC=nvcc" in builder.helper("exec -- make", status=2).stderr
    builder.helper("exec -- make NVCC=nvcc")
    assert audit(builder, builder.project)["from_pin"]["device_code"]


def test_cmake_under_exec_keeps_the_pin_for_a_later_plain_build(builder):
    builder.copy_project("unaware")
    prefix = builder.install("--cuda 12.9 --cudnn 9" if not builder.is_real else "--cuda 11.8 --cudnn 8.9")
    builder.helper(
        "exec --", builder.cmake, "-B", builder.build_folder, "-GNinja", "-DCMAKE_CUDA_ARCHITECTURES=80"
    )
    builder.build()
    assert audit(builder, LD_LIBRARY_PATH=None)["prefix"] == str(prefix)
