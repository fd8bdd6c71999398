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

// What a program or shared library asks of the loader.
struct ElfNeeds {
  Strings libraries;
  std::string run_path;
  bool yields_to_environment = false;  // it is a DT_RUNPATH, which LD_LIBRARY_PATH comes before
};

// Empty for any other file.
ElfNeeds read_elf_needs(Blob& file);

// The symbol versions that a shared library defines.
Strings read_elf_versions(Blob& file);

// A number of that many bytes. Zero past the end, so that a cut or lying file reads as empty.
uint64_t little_endian(std::string_view bytes, size_t offset, size_t width);

// The number that an exported x86-64 function returns, if it does nothing else.
std::optional<uint32_t> elf_constant_function(Blob& file, std::string_view name);

}  // namespace provision
