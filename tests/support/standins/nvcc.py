"""A stand-in for nvcc: it compiles .cu files as C++, and prints what CMake and Meson read."""

import os
import re
import shlex
import subprocess
import sys

VERSION = "@VERSION@"
BANNER = "Cuda compilation tools, release @SERIES@, V@VERSION@"
BIN = os.path.dirname(os.path.abspath(sys.argv[0]))
TOP = BIN + "/.."
WITH_VALUE = {"-o", "-x", "-MT", "-MF", "-isystem", "-I", "-L", "-D", "-include"}
IGNORED_WITH_VALUE = {"--threads", "--keep-dir", "-gencode", "--generate-code", "-arch"}
IGNORED = ("--generate-code", "-gencode", "-arch", "-forward", "--keep", "-Wno-deprecated-gpu", "-rdc")
IGNORED += ("-allow-unsupported", "-G", "-lineinfo", "-dlto", "--fatbin", "--cubin")


def step(words, verbose):
    if verbose:
        line = " ".join(f'"{word}"' if "/" in word else word for word in words)
        print("#$", line, file=sys.stderr, flush=True)
    status = subprocess.call(words)
    if status:
        sys.exit(status)


def translate(arguments):
    options = {"-ccbin": TOP + "/host/g++", "-cudart": "static"}
    flags = []
    words = iter(arguments)
    for word in words:
        name, _, value = word.partition("=")
        if name in ("-ccbin", "-cudart", "--cudart"):
            options[name.replace("--", "-")] = value or next(words)
        elif name in ("-Xcompiler", "-Xlinker"):
            # As in the real one, these reach the host compiler through a shell.
            text = re.sub(r"(?<!\\),", " ", value or next(words))
            parts = shlex.split(text)
            flags += parts if name == "-Xcompiler" else [w for p in parts for w in (name, p)]
        elif word in IGNORED_WITH_VALUE:
            next(words)
        elif name in WITH_VALUE:
            value = value or next(words)
            flags += [] if name == "-x" else [name, value]
        elif word.endswith(".cu"):
            flags += ["-x", "c++", word, "-x", "none"]
        elif word != "-v" and not word.startswith(IGNORED):
            flags.append("-c" if word == "-dc" else word)
    return options, flags


def main():
    arguments = sys.argv[1:]
    os.environ["_HERE_"] = BIN
    if "STANDIN_NVCC_LOG" in os.environ:
        with open(os.environ["STANDIN_NVCC_LOG"], "a") as log:
            print(*arguments, file=log)
    if "--version" in arguments or "-V" in arguments:
        print(f"nvcc: NVIDIA (R) Cuda compiler driver\n{BANNER}")
        return
    if "--run" in arguments:
        step([arguments[-1].strip('"')], False)
        return
    while "--options-file" in arguments:
        at = arguments.index("--options-file")
        with open(arguments[at + 1]) as options_file:
            arguments[at : at + 2] = shlex.split(options_file.read())
    verbose = "-v" in arguments
    options, flags = translate(arguments)
    libraries = [f"-L{TOP}/lib64", f"-L{TOP}/lib64/stubs"]
    if verbose:
        quoted = " ".join(f'"{word}"' for word in libraries)
        print(f"#$ TOP={TOP}\n#$ PATH={BIN}:{os.environ['PATH']}", file=sys.stderr)
        print(f'#$ INCLUDES="-I{TOP}/include"\n#$ LIBRARIES= {quoted}', file=sys.stderr, flush=True)
    if "__cmake_determine_cuda" in arguments:
        return

    major, minor, build = VERSION.split(".")
    command = [options["-ccbin"], f"-I{TOP}/include", "-D__NVCC__", "-D__CUDACC__", "-w"]
    command += [
        f"-D__CUDACC_VER_{n}__={v}" for n, v in (("MAJOR", major), ("MINOR", minor), ("BUILD", build))
    ]
    command += ["-include", "cuda_runtime.h"]
    if "-allow-unsupported-compiler" in arguments:
        command.append("-D__NV_NO_HOST_COMPILER_CHECK")
    if "-dlink" in flags:
        if "-dlto" in arguments and "STANDIN_LTO_NEEDS" in os.environ:
            step(["/bin/ls", f"{TOP}/{os.environ['STANDIN_LTO_NEEDS']}"], verbose)
        step([*command, "-x", "c++", "-c", "/dev/null", "-fPIC", "-o", flags[flags.index("-o") + 1]], verbose)
    elif "-c" in flags or "-E" in flags:
        step(command + flags, verbose)
        step([BIN + "/ptxas", "-arch", "compute_75"], verbose)
    else:
        runtime = {"static": ["-lcudart_static", "-lrt", "-lpthread", "-ldl"], "shared": ["-lcudart"]}
        step([BIN + "/ptxas", "-arch", "compute_75"], verbose)
        step(command + flags + libraries + ["-lcudadevrt", *runtime.get(options["-cudart"], [])], verbose)


main()
