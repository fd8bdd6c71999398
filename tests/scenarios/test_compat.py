"""A newer CUDA on an older driver, with stand-ins for both drivers."""

import json
import shutil

import pytest

from support import toolkits
from support.machine import MESON, snapshot
from support.toolkits import Link

PIN = "VERSION 13.2 COMPONENTS compat cublas"
NEWER_DRIVER = {"version": "610.43.02", "highest": 13030}
# Prints the driver and the part of it that the process gets, when the runtime is the first to ask.
PROGRAM = """
#include <dlfcn.h>
#include <cstdio>
extern "C" void* open_driver();
int main() {
  void* driver = open_driver();
  int highest = 0;
  reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDriverGetVersion"))(&highest);
  std::printf("%d %d", highest, dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW | RTLD_NOLOAD) != nullptr);
}
"""


def compat_tree(driver, highest):
    source = toolkits.standin("libcuda.cpp")
    library = toolkits.compiled(source, "-shared", "-Wl,-soname,libcuda.so.1", f"-DCOMPAT_HIGHEST={highest}")
    parts = toolkits.library("nvidia-ptxjitcompiler", "1.2.3")
    # As that of conda's 595.45.04 does.
    parts |= toolkits.library("cudadebugger", "1.2.3", b"int dies = (__builtin_abort(), 0);")
    return {name.replace("lib/", "compat/", 1): data for name, data in parts.items()} | {
        f"compat/libcuda.so.{driver}": library,
        "compat/libcuda.so.1": Link(f"libcuda.so.{driver}"),
        "compat/libcuda.so": Link("libcuda.so.1"),
    }


def add_release(mirror, release):
    trees = dict(toolkits.components(release))
    opener = (
        b'\n#include <dlfcn.h>\nextern "C" void* open_driver() { return dlopen("libcuda.so.1", RTLD_NOW); }'
    )
    headers = [(name, data) for name, data in trees["cuda_cudart"].items() if name.startswith("include/")]
    seen = (*((name.removeprefix("include/"), data) for name, data in headers), ("crt/host_config.h", b""))
    runtime = toolkits.library(
        "cudart", release[:-1] + "1", toolkits.standin("cudart.cpp") + opener, headers=seen
    )
    trees["cuda_cudart"] = trees["cuda_cudart"] | runtime
    for name, tree in trees.items():
        mirror.add(release, name, tree)


@pytest.fixture
def cluster(machine, mirror):
    """A machine whose driver stops at CUDA 13.0, and a project that prints which driver it gets."""
    add_release(mirror, "13.2.0")
    tree = compat_tree("595.45.04", 13020)
    mirror.add("13.2.0", "cuda_compat", tree, version="595.45.04", variant="cuda13.2")
    machine.add_driver()
    machine.write_project(
        """project(p CXX)
        find_package(CUDAToolkit REQUIRED)
        add_executable(app app.cpp)
        target_link_libraries(app CUDA::cudart CUDA::cublas dl)
        install(TARGETS app)
        cuda_provision_install_runtime()"""
    )
    (machine.project / "app.cpp").write_text(PROGRAM)
    return machine


def driver_seen(machine, *launcher):
    return machine.run(*launcher, machine.build_folder / "app").stdout


def test_compat_is_offered_only_where_it_can_be_the_cure(cluster):
    ptx_only = "install --cuda 13.2 --architectures 75-virtual --smoke required"
    assert "hint: add compat to COMPONENTS, or add 90" in cluster.refused(ptx_only)
    assert "compat" not in cluster.refused(ptx_only, STANDIN_NAME="GeForce ")
    cluster.add_driver("570.86.10", 12080)
    assert "hint: add compat to COMPONENTS, or upgrade" in cluster.helper("install --cuda 13.2").stderr
    assert "add compat" in cluster.json("doctor")["toolkits"][0]["compat"]
    assert "compat" not in cluster.helper("install --cuda 13.0").stderr


def test_one_lock_and_one_build_follow_the_driver(cluster):
    assert "use the pin's compat, 595.45.04" in cluster.configure(PIN + " SMOKE required").stderr
    cluster.build()
    lock = cluster.lock.read_text()
    exec_ = (cluster.helper_program, "exec", "--")
    assert driver_seen(cluster) == driver_seen(cluster, *exec_) == "13020 1"
    assert cluster.json("smoke")["driver"]["through_compat"]
    cluster.helper("audit", cluster.build_folder)

    # Under `exec`, compat must not be taken for the machine's own driver.
    before = snapshot(cluster.project)
    cluster.run(*exec_, cluster.cmake, cluster.build_folder)
    assert snapshot(cluster.project) == before
    cluster.configure(PIN, LD_LIBRARY_PATH=None)
    assert driver_seen(cluster) == "13020 1"

    cluster.add_driver(**NEWER_DRIVER)
    assert "not needed here, but the prefix is set" in cluster.json("doctor")["toolkits"][0]["compat"]
    assert driver_seen(cluster, *exec_) == driver_seen(cluster) == "13030 0"
    assert f"{cluster.prefixes()[0]}/compat" not in cluster.helper("exec -- printenv LD_LIBRARY_PATH").stdout
    cluster.configure(PIN)
    assert "Linking" not in cluster.build().stdout and cluster.lock.read_text() == lock
    cluster.helper("verify")
    assert not (cluster.project / ".cuda/set-aside").exists()


def test_gpu_that_refuses_compat_keeps_its_own_driver(cluster):
    cluster.env["STANDIN_COMPAT_INIT"] = 804
    cluster.configure(PIN)
    cluster.build()
    assert driver_seen(cluster) == driver_seen(cluster, cluster.helper_program, "exec", "--") == "13000 0"
    error = cluster.helper("install --architectures 75-virtual --smoke required", status=1).stderr
    assert "compat does not work with this driver and GPU" in error and "add compat" not in error


def test_what_is_installed_does_not_depend_on_the_build_machines_driver(cluster):
    cluster.configure(PIN)
    cluster.build()
    cluster.run(cluster.cmake, "--install", cluster.build_folder, "--prefix", cluster.root / "installed")
    assert cluster.run(cluster.root / "installed/bin/app").stdout == "13000 0"
    assert cluster.helper("exec --", cluster.root / "installed/bin/app").stdout.startswith("13020")


@pytest.mark.skipif(not shutil.which(MESON), reason="no meson")
def test_mesons_programs_get_compat(cluster):
    cluster.write_meson_project(
        "cuda=13.2 components=compat", "executable('app', 'app.cpp', dependencies: dependency('cuda'))"
    )
    cluster.run(MESON, "setup", cluster.build_folder)
    cluster.run("ninja", "-C", cluster.build_folder)
    assert driver_seen(cluster) == "13020 1"


def test_compat_of_cuda_13_4_is_in_the_manifest_of_its_driver(machine, mirror):
    add_release(mirror, "13.4.1")
    for driver, cuda in (("615.71.10", "13.4"), ("620.70.06", "13.5")):
        tree = compat_tree(driver, 13040)
        mirror.add(driver, "cuda_compat", tree, product="nvidia-driver", variant=f"cuda{cuda}")
    prefix = machine.install("--cuda 13.4.1 --components cuda_compat")
    assert (prefix / "compat/libcuda.so.1").resolve().name == "libcuda.so.615.71.10"
    machine.helper("mirror ../carried")
    shutil.rmtree(machine.project / ".cuda")
    machine.helper("install --mirror ../carried --cache ../empty --locked")


def test_cuda_with_no_compat_is_refused_with_those_that_have_one(machine, server):
    assert "NVIDIA has compat from CUDA 13.2 on" in machine.refused("install --cuda 13.0 --components compat")
    assert not any(".tar" in str(request) for request in server.requests)


def test_lock_that_has_nvidias_name_for_it_opens(cluster):
    cluster.helper("lock --cuda 13.2 --components compat")
    cluster.lock.write_text(
        json.dumps(json.loads(cluster.lock.read_text())).replace('"compat"', '"cuda_compat"')
    )
    assert (cluster.install("--locked") / "compat/libcuda.so.1").exists()
