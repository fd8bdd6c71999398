"""Paths in the settings of a machine mean what they did where they were typed."""

import pytest


def stores(machine):
    return [path.parent for path in machine.root.rglob("v1")]


@pytest.mark.parametrize("way", ["-D{}={}", "-D{}:STRING={}", "environment"])
@pytest.mark.parametrize(("typed", "meant"), [("~/store", "home/store"), ("../shared", "shared")])
def test_store_is_where_the_user_meant_in_every_configure(machine, way, typed, meant):
    machine.copy_project("cxx_only")
    build = machine.root / "deep/er/build"
    machine.env["CUDA_PROVISION_CACHE"] = typed if way == "environment" else None
    flags = [] if way == "environment" else [way.format("CUDA_PROVISION_CACHE", typed)]
    machine.configure("VERSION 12.9 SMOKE off", "-B", build, *flags)
    # As a build tool does it.
    machine.run(machine.cmake, "-Werror=dev", "-DPIN=VERSION;13.0;SMOKE;off", ".", cwd=build)
    assert stores(machine) == [machine.root / meant]


def test_store_that_is_typed_in_the_build_folder_starts_from_there(machine):
    machine.copy_project("cxx_only")
    machine.configure("VERSION 12.9 SMOKE off", CUDA_PROVISION_CACHE="../first")
    machine.run(machine.cmake, ".", "-DCUDA_PROVISION_CACHE=second", cwd=machine.build_folder)
    assert machine.cached("CUDA_PROVISION_CACHE") == str(machine.build_folder / "second")


def test_relative_mirror_and_a_store_that_the_project_sets(machine, mirror):
    lists = machine.copy_project("cxx_only") / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("include(", "set(CUDA_PROVISION_CACHE vendor)\ninclude(", 1))
    machine.configure("VERSION 12.9 SMOKE off", "-DCUDA_PROVISION_MIRROR=mirror", cwd=mirror.root.parent)
    assert stores(machine) == [machine.project / "vendor"]


def test_command_expands_the_home_folder(machine, mirror):
    (machine.root / "home/mirror").symlink_to(mirror.root)
    machine.helper(
        "install --cuda=12.9 --smoke=off --mirror=~/mirror --prefix=~/kits", CUDA_PROVISION_CACHE="~/s"
    )
    assert stores(machine) == [machine.root / "home/s"] and list(machine.root.glob("home/kits/12.9*"))
    assert list(machine.project.iterdir()) == [machine.lock]
