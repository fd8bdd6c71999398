#pragma once

#include <optional>
#include <string>

#include "base/blob.hpp"

namespace provision {

struct ElfInfo {
  int machine = 0;
  std::string soname;  // a plain file name, or empty
};

// Nothing unless it is a 64-bit little-endian ELF file, as on all of CUDA's platforms.
std::optional<ElfInfo> read_elf(Blob& file);
std::optional<ElfInfo> read_elf(const Path& file);

// The number that an exported x86-64 function returns, if it does nothing else.
std::optional<uint32_t> elf_constant_function(Blob& file, std::string_view name);

// A shared library for the linker's eyes only: it has a soname and nothing else.
std::string empty_elf_library(const std::string& soname, int machine);

}  // namespace provision
