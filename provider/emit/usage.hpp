#pragma once

// What a build needs to know to use an installation and nothing else.

#include "catalog/components.hpp"
#include "prefix/installation.hpp"

namespace provision {

// The components with a library that programs link to.
std::vector<const Component*> linkable_components(const Installation& installation);

// Some older libraries load plain "libnvrtc.so", which any CUDA on LD_LIBRARY_PATH answers to.
// Linking to this empty library in stubs/, whose soname is that name, has a program load ours
// first.
constexpr const char* nvrtc_alias = "libnvrtc-alias.so";
bool needs_nvrtc_alias(const Installation& installation);

// The libraries that a component's library loads. NVIDIA's search LD_LIBRARY_PATH before their own
// folder, so a program must name these itself for its run path to decide.
Strings companions_of(const Installation& installation, const Component& component);

// Compilers also search folders such as /usr/local/include, where another toolkit may have the
// headers that this one lacks. This writes a folder of headers that stop the build and say what
// to add, and returns it; empty if the machine has no such headers.
Path write_header_guards(const Installation& installation);

// Macros that keep CCCL from reaching for another toolkit's header just because it is there.
Strings definitions_against_absent_headers(const Installation& installation);
// The same, if that header is among the guarded ones.
Strings guard_definitions(const Installation& installation, const Path& guards);

}  // namespace provision
