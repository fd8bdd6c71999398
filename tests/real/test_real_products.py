"""Products and static libraries that the package sources serve, linked and loaded as real binaries."""

import pytest

from support import toolkits

pytestmark = [pytest.mark.real, pytest.mark.large]

# Each product's header, and a function of it.
PRODUCTS = {
    "nvcomp": ("nvcomp.h", "nvcompGetProperties"),
    "nvjpeg2000": ("nvjpeg2k.h", "nvjpeg2kGetProperty"),
    "nvtiff": ("nvtiff.h", "nvtiffStreamClose"),
    "nvshmem": ("nvshmem_host.h", "nvshmem_info_get_version"),
    "cuquantum": ("cutensornet.h", "cutensornetGetVersion"),
    "cublasmp": ("cublasmp.h", "cublasMpGetVersion"),
    "cusolvermp": ("cusolverMp.h", "cusolverMpGetVersion"),
}
CASES = [(name, "13.0 SOURCES pip") for name in PRODUCTS]
CASES += [("nvshmem", "12.9 SOURCES conda"), ("nvcomp", "13.0 SOURCES nvidia conda")]


@pytest.mark.parametrize(("name", "pin"), CASES)
def test_product_links_and_loads_from_the_prefix(real_machine, name, pin):
    header, function = PRODUCTS[name]
    real_machine.write_project(
        f"project(p CXX)\nadd_executable(app app.cpp)\ntarget_link_libraries(app {name.upper()}::{name})\n"
        "target_link_options(app PRIVATE LINKER:--allow-shlib-undefined)"
    )
    (real_machine.project / "app.cpp").write_text(
        f"#include <{header}>\n#include <dlfcn.h>\n#include <cstdio>\n"
        f"int main() {{ Dl_info in; dladdr((void*){function}, &in); puts(in.dli_fname); }}"
    )
    real_machine.configure(f"VERSION {pin} COMPONENTS {name} ARCHITECTURES 80")
    real_machine.build()
    # Two of them link to the driver.
    stub = toolkits.write_tree(real_machine.root, {"stub/libcuda.so.1": driver_stub()}) / "stub"
    loaded = real_machine.run(real_machine.build_folder / "app", LD_LIBRARY_PATH=stub).stdout
    assert loaded.startswith(real_machine.cached("CUDA_PROVISION_ROOT"))


def driver_stub():
    return toolkits.cudart("13.0.2")["lib/stubs/libcuda.so"]


STATIC = {
    "nvrtc": ("nvrtc.h", "nvrtcCompileProgram", "nvrtc_static nvrtc-builtins_static nvptxcompiler_static"),
    "nvjitlink": ("nvJitLink.h", "nvJitLinkComplete", "nvJitLink_static nvptxcompiler_static"),
    "cusparse": (
        "cusparse.h",
        "cusparseSpMMOp",
        "CUDA::cusparse_static nvJitLink_static nvptxcompiler_static",
    ),
    "cusolver": (
        "cusolverDn.h",
        "cusolverDnCreate",
        "CUDA::cusolver_static nvJitLink_static nvptxcompiler_static",
    ),
}


@pytest.mark.parametrize("name", STATIC)
def test_static_library_links_with_what_it_brings(real_machine, name):
    header, function, libraries = STATIC[name]
    real_machine.write_project(
        "project(p CXX)\nfind_package(CUDAToolkit)\nadd_executable(app app.cpp)\n"
        f"target_link_libraries(app {libraries} CUDA::cudart_static)"
    )
    (real_machine.project / "app.cpp").write_text(
        f"#include <{header}>\nvoid* volatile used = (void*){function};\nint main() {{ return !used; }}"
    )
    real_machine.configure(f"VERSION 12.8 SOURCES conda COMPONENTS {name}_static ARCHITECTURES 80")
    real_machine.build()
    real_machine.run(real_machine.build_folder / "app")
