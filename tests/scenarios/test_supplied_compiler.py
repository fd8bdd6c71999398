"""A GCC and older C library headers from apt's older suites, from conda and from a mirror.

apt is real here, and the packages are stand-ins. tests/distros has the real ones.
"""

import json
import shutil
from pathlib import Path

import pytest

from support import packages
from support.machine import REPOSITORY
from support.packages import NON_FREE, OWN_SUITE
from support.toolkits import Program

SUITES = json.loads((REPOSITORY / "provider/catalog/data/suites.json").read_text())
FAMILY = SUITES.get(packages.DISTRIBUTION["ID"], [])
OLDER = next(
    (old for new, old in zip(FAMILY, FAMILY[1:], strict=False) if new["codename"] == OWN_SUITE), None
)
needs_older_suite = pytest.mark.skipif(not OLDER, reason="this distribution has no older suite")

GXX = shutil.which("g++")
ARM_CLASH = '/usr/include/bits/math-vector.h(30): error: identifier "__Float32x4_t" is undefined'
CONDA_GCC = ("gxx_impl_linux-64", "11.4.0", "h0")


def replace_compiler(machine, script):
    (machine.root / "bin/g++").unlink()
    machine.add_program("g++", script)


def make_compiler_too_new(machine):
    replace_compiler(machine, f'exec {GXX} -DSTANDIN_TOO_NEW "$@"')


def compiler_that_needs_headers(version):
    """Fails in the C library's headers, unless those of that glibc are the first that it would read."""
    return f"""for word; do case $word in
            -E) break;;
            */glibc-{version}-*/include) break;;
            */glibc-*/include | /usr/include/x86_64-linux-gnu) fails=yes; break;;
        esac; done
        case "$*" in *-E* | */glibc-*) ;; *) fails=yes;; esac
        if [ "$fails" ]; then echo '{ARM_CLASH}' >&2; exit 1; fi
        exec {GXX} "$@" """


def sysroot(version):
    return ("sysroot_linux-64", version, "h0", {"x86_64-conda-linux-gnu/sysroot/usr/include/old.h": b""}, [])


def conda_gcc(script):
    return (*CONDA_GCC, {"bin/x86_64-conda-linux-gnu-g++": Program(f"#!/bin/sh\n{script}\n".encode())}, [])


def remove_apt(machine):
    (machine.root / "bin/apt-get").unlink(missing_ok=True)


@pytest.fixture
def older_suite(clients):
    """The machine's own suite is empty, and the one before it has GCC 11 and CUDA 11.8."""
    repository = clients.root / "signed"
    packages.write_suite(repository, OWN_SUITE, {"main": ({"hello": {}}, "1", None)})
    packages.write_suite(repository, OLDER["codename"], packages.debian_parts())
    packages.sign_suite(repository, OLDER["codename"], "archive")
    key = packages.sign_suite(repository, OWN_SUITE, "archive")
    packages.use_repository(clients, repository, f"signed-by={key}")
    make_compiler_too_new(clients)
    remove_apt(clients)
    clients.add_program("apt-get", 'PATH=/usr/bin:/bin exec apt-get "$@"')  # it runs gpgv and others
    return repository


@needs_older_suite
def test_gcc_and_cuda_come_from_an_older_suite(clients, older_suite):
    name = f"{packages.DISTRIBUTION['ID']}-{OLDER['version']}"
    assert (
        f"Supplying GCC 11.3 from apt ({name})" in clients.helper("install --cuda 11.8 --sources apt").stderr
    )
    assert f'"distribution": "{name}"' in clients.lock.read_text()
    shutil.rmtree(clients.project / ".cuda")
    with (older_suite / "apt.conf").open("a") as settings:
        settings.write(f'APT::Default-Release "{OWN_SUITE}";\n')
    clients.helper("install --locked --sources apt --cache", clients.root / "teammate")


@needs_older_suite
@pytest.mark.parametrize("fault", ["another key", "unsigned", "altered list"])
def test_older_suite_must_be_signed_by_the_machines_keys(clients, older_suite, mirror, fault):
    suite = older_suite / "dists" / OLDER["codename"]
    if fault == "another key":
        packages.sign_suite(older_suite, OLDER["codename"], "stranger")
    elif fault == "unsigned":
        (suite / "InRelease").unlink()
    else:
        for part in ("main", NON_FREE):
            with (suite / part / "binary-amd64/Packages").open("a") as listing:
                listing.write("Package: added\n")
    with (older_suite / "apt.conf").open("a") as settings:
        settings.write('Acquire::AllowInsecureRepositories "true";\nAPT::Get::AllowUnauthenticated "true";\n')
    for request in (["--sources", "apt"], ["--mirror", mirror.root]):
        assert f"its suite {OLDER['codename']} cannot be read" in clients.refused(
            "install --cuda 11.8", *request
        )
    assert list(clients.project.glob(".cuda/gcc-*")) == []


@needs_older_suite
def test_headers_come_from_an_older_suite_and_out_of_its_multiarch_folder(clients, older_suite, mirror):
    headers = {"libc6-dev": {"usr/include/x86_64-linux-gnu/bits/old.h": b"", "usr/lib/libc.a": b""}}
    packages.write_suite(older_suite, OLDER["codename"], {"main": (headers, OLDER["glibc"] + "-1", None)})
    packages.sign_suite(older_suite, OLDER["codename"], "archive")
    replace_compiler(clients, compiler_that_needs_headers(OLDER["glibc"]))
    folder = Path(clients.json("install --cuda 12.9 --mirror", mirror.root)["host_compiler"]).parents[1]
    assert (folder / "include/bits/old.h").exists() and not list(folder.rglob("libc.a"))


def test_any_failure_in_the_c_library_tries_ever_older_headers(clients, mirror):
    remove_apt(clients)
    packages.add_conda(clients, [sysroot("2.17"), sysroot("2.28"), sysroot("2.99")])
    replace_compiler(clients, compiler_that_needs_headers("2.17"))
    said = clients.helper("install --cuda 13.0 --mirror", mirror.root).stderr
    assert said.index("glibc 2.28") < said.index("glibc 2.17") and "2.99" not in said

    # The mirror gets the headers that worked, and a machine that has it asks no client.
    clients.helper("mirror", clients.root / "carried", "--mirror", mirror.root)
    shutil.rmtree(clients.project / ".cuda")
    clients.add_program("micromamba", f"echo >{clients.root}/asked")
    answer = clients.json("install --mirror", clients.root / "carried", "--cache", clients.root / "empty")
    assert "/glibc-2.17-" in answer["host_compiler"] and not (clients.root / "asked").exists()


def test_older_headers_come_before_the_folders_that_condas_gcc_is_given(clients, mirror):
    remove_apt(clients)
    packages.add_conda(clients, [sysroot("2.28"), conda_gcc(compiler_that_needs_headers("2.28"))])
    make_compiler_too_new(clients)
    wrapper = Path(clients.json("install --cuda 11.8 --mirror", mirror.root)["host_compiler"])
    assert wrapper.parents[1].name.startswith("glibc-2.28-") and "/gcc-11-" in wrapper.read_text().replace(
        "'", ""
    )


def test_mirror_comes_before_any_client(clients, mirror):
    packages.add_conda(clients, [conda_gcc(f'exec {GXX} "$@"')])
    make_compiler_too_new(clients)
    clients.helper(
        "mirror", clients.root / "carried", "--cuda=11.8", "--sources=nvidia,conda", "--mirror", mirror.root
    )
    shutil.rmtree(clients.project / ".cuda")
    remove_apt(clients)
    for client in ("apt-get", "micromamba"):
        clients.add_program(client, f"echo >{clients.root}/asked")
    answer = clients.json("install --mirror", clients.root / "carried", "--cache", clients.root / "empty")
    assert "/gcc-11-" in answer["host_compiler"] and not (clients.root / "asked").exists()

    # From then on the store serves alone.
    shutil.rmtree(clients.project / ".cuda")
    assert clients.json("install --offline --cache", clients.root / "empty")["prefix"] == answer["prefix"]


def test_mirror_command_stops_at_a_compiler_with_the_wrong_hash(clients, mirror):
    remove_apt(clients)
    packages.add_conda(clients, [conda_gcc("exit 1")])
    next(clients.root.glob("conda/gxx_impl*")).write_bytes(b"other bytes")
    make_compiler_too_new(clients)
    flags = ["--cuda=11.8", "--mirror", mirror.root]
    assert "expected hash" in clients.helper("mirror", clients.root / "carried", *flags, status=1).stderr


def test_one_error_says_what_was_tried_and_names_no_tool_that_is_there(clients, mirror):
    remove_apt(clients)
    make_compiler_too_new(clients)
    tried, _, hint = clients.refused("install --cuda 11.8 --mirror", mirror.root).partition("hint: ")
    assert tried.count("error: found no host compiler") == 1
    for cause in ("unsupported GNU", "apt-get is not on PATH", "conda has no GCC 11"):
        assert cause in tried
    assert "micromamba" not in hint and "use VERSION" in hint
    assert ("g++-11" in hint) == (OWN_SUITE in ("bookworm", "jammy", "noble"))
