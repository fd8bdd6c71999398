"""Clang as the CUDA compiler, and clangd, on real toolkits."""

import re
import shutil
import sys

import pytest

from support.machine import REPOSITORY

pytestmark = pytest.mark.real

PROGRAM = """
    project(p CXX CUDA)
    find_package(CUDAToolkit REQUIRED)
    add_executable(app main.cu kernel.cu)
    target_link_libraries(app PRIVATE CUDA::cudart)
    add_subdirectory(inner)
"""


def write_program(machine):
    (machine.write_project(PROGRAM) / "inner").mkdir()
    (machine.project / "inner/CMakeLists.txt").write_text(
        "add_executable(host ../host.cpp)\ntarget_link_libraries(host CUDA::cudart)"
    )


def conda_clang(machine, major):
    folder = machine.store / f"test-clang-{major}"
    if not folder.exists():
        machine.run("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", f"clangxx={major}")
    return folder / "bin/clang++"


@pytest.mark.parametrize(
    ("series", "major"),
    [
        ("11.8", None),
        pytest.param("12.9", 19, marks=pytest.mark.large),
        pytest.param("13.0", 22, marks=pytest.mark.large),
    ],
)
def test_clang_compiles_the_project_and_the_smoke_test_with_the_pin(real_machine, series, major):
    clang = conda_clang(real_machine, major) if major else "clang++"
    write_program(real_machine)
    said = real_machine.configure(f"VERSION {series}", f"-DCMAKE_CUDA_COMPILER={clang}").text
    assert "The CUDA compiler identification is Clang" in said and "CUDA compiler  clang" in said
    assert "identification" not in real_machine.configure().text
    assert "bin/nvcc" not in real_machine.build().stdout
    real_machine.check_program("app", series)
    assert re.search(
        r"running \S*clang\S* .*trial.cu", real_machine.helper("smoke --verbose --cache ../new").stderr
    )

    real_machine.configure(None, "-DCMAKE_CUDA_COMPILER=nvcc")
    assert "bin/nvcc" in real_machine.build().stdout


@pytest.fixture
def clangd(real_machine):
    folder = real_machine.store / "test-clangd"
    if not folder.exists():
        draft = real_machine.root / "clangd"
        real_machine.run(sys.executable, "-m", "pip", "install", "--quiet", "--target", draft, "clangd")
        shutil.copytree(draft, folder, dirs_exist_ok=True)
    return next(folder.glob("clangd/data/bin/clangd"))


def check(machine, clangd, file):
    log = machine.run(
        clangd, f"--check={file}", "--check-lines=1", f"--compile-commands-dir={machine.build_folder}"
    ).text
    assert "All checks completed, 0 errors" in log
    return log


@pytest.mark.parametrize("generator", [pytest.param("Ninja", marks=pytest.mark.large), "Unix Makefiles"])
def test_clangd_reads_only_the_pin_also_after_it_changes(real_machine, clangd, generator):
    write_program(real_machine)
    real_machine.helper("init --clangd --cuda 12.9")
    (real_machine.project / "kernel.h").write_text("#include <cuda_runtime.h>\n")  # it borrows nvcc's command
    for series, number in (("12.9", 12090), ("13.0", 13000)):
        real_machine.configure(f"VERSION {series}", generator=generator)
        for name in ("kernel.cu", "kernel.h", "host.cpp"):
            file = real_machine.project / name
            text = re.sub(r"static_assert.*\n", "", file.read_text())
            file.write_text(f'{text}static_assert(CUDART_VERSION == {number}, "");\n')
            check(real_machine, clangd, file)


@pytest.mark.large
@pytest.mark.parametrize("example", ["cudnn", "ci-matrix", "library/producer"])
def test_clangd_is_clean_on_the_examples(real_machine, clangd, example):
    real_machine.project = shutil.copytree(REPOSITORY / "examples" / example, real_machine.root / "example")
    shutil.copy(REPOSITORY / "toolchains/templates/clangd.yaml", real_machine.project / ".clangd")
    real_machine.configure(None, f"-DCMAKE_MODULE_PATH={REPOSITORY}/cmake")
    for file in [*real_machine.project.glob("*.cu"), *real_machine.project.glob("*.cpp")]:
        check(real_machine, clangd, file)
