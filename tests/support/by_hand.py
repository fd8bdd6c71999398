"""The same toolkit with no pin, and what differs between two builds of one project."""

import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from pathlib import Path

OUR_FILES = ["preload", "share", "host", "pkgconfig", "toolchain.cmake", "*.ini", "provision.json", ".*"]
# Stands in for the module, for a project that calls it.
MODULE = """
macro(cuda_provision)
  if(EXISTS "${CUDAToolkit_ROOT}/include/cudnn.h" AND NOT TARGET CUDNN::cudnn)
    set(CUDA_PROVISION_CUDNN_VERSION 1)
    add_library(CUDNN::cudnn INTERFACE IMPORTED GLOBAL)
    set_target_properties(CUDNN::cudnn PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${CUDAToolkit_ROOT}/include"
      INTERFACE_LINK_LIBRARIES "${CUDAToolkit_ROOT}/lib64/libcudnn.so")
  endif()
  set(CUDA_PROVISION_ROOT "${CUDAToolkit_ROOT}")
endmacro()
macro(cuda_provision_add_smoke_test)
endmacro()
macro(cuda_provision_install_runtime)
endmacro()
"""

# What a pin may add and take away, by its row in the table of docs/cmake.md.
ADDED = {
    "`guard run`": r"TOOLKIT/share/cuda-provision/guard|run",
    "`step.sh`": r"\.|&&|TOOLKIT/share/cuda-provision/step\.sh|_cuda_provision_step",
    "`-L<prefix>/lib64`": r"-LTOOLKIT/lib64(/stubs)?",
    "`--disable-new-dtags`": r"-Wl,--disable-new-dtags",
    "`<prefix>/preload/$LIB`": r"rpath=TOOLKIT/(preload/\\?\$LIB|lib64)",
    "`--generate-code`": r"--generate-code=arch=.*",
    "`-Wno-deprecated-gpu-targets`": r"-Wno-deprecated-gpu-targets",
}
REMOVED = {
    "`--generate-code`": r"--generate-code=arch=compute_(52|75),code=\[compute_\1,sm_\1\]",
    "the host compiler's own folders": r"-L.*(/gcc/[^/]*/[\d.]+|/gcc-\d+[^/]*/.*)",
    "`stubs`": r"rpath=TOOLKIT/lib64/stubs",
}


def toolkit_like(prefix, folder):
    """NVIDIA's files of a prefix, as if they had been installed there."""
    ours = shutil.ignore_patterns(*OUR_FILES)
    return shutil.copytree(prefix, folder, symlinks=True, ignore=ours, copy_function=link_or_copy)


def link_or_copy(source, target):
    same_disk = os.stat(source).st_dev == os.stat(Path(target).parent).st_dev
    return (os.link if same_disk else shutil.copy2)(source, target)


def command_words(build, toolkit):
    """The words of each compile and link by its output, with each run path entry as one word."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "commands"], text=True)
    listing = listing.replace(str(toolkit), "TOOLKIT").replace(str(build), "BUILD")
    listing = re.sub(r"TOOLKIT/(bin/\.\./)?(targets/[^/]+/)?lib\b", "TOOLKIT/lib64", listing)
    steps = {}
    for words in map(shlex.split, listing.splitlines()):
        if "-o" not in words:
            continue
        step = steps[words[words.index("-o") + 1]] = []
        for word in words:
            is_run_path = word.startswith("-Wl,-rpath,")
            step += [f"rpath={f}" for f in word.split(",", 2)[2].split(":") if f] if is_run_path else [word]
    return steps


def unexplained(words, reasons):
    return [word for word in words if not any(re.fullmatch(pattern, word) for pattern in reasons.values())]


def differences(pinned, by_hand):
    """For each step, what the pin has added and taken away with no reason, or has put in another order."""
    assert pinned.keys() == by_hand.keys() and pinned
    found = {}
    for output, ours in pinned.items():
        theirs = by_hand[output]
        added = unexplained(Counter(ours) - Counter(theirs), ADDED)
        removed = unexplained(Counter(theirs) - Counter(ours), REMOVED)
        rest = [
            unexplained(words, {**ADDED, **{"-" + k: v for k, v in REMOVED.items()}})
            for words in (ours, theirs)
        ]
        if added or removed or rest[0] != rest[1]:
            found[output] = {"added": added, "removed": removed, "reordered": not added and not removed}
    return found


def installed_needs(folder):
    """The needed libraries and the run path of each installed program and shared library."""
    needs = {}
    for file in sorted(folder.rglob("*")):
        if file.is_file() and not file.is_symlink() and file.read_bytes().startswith(b"\x7fELF"):
            dynamic = subprocess.check_output(["readelf", "-d", file], text=True)
            needs[str(file.relative_to(folder))] = {
                "needed": re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic),
                "run path": re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic),
            }
    return needs
