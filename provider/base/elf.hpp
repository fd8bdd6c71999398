// Reads what we need from Linux binaries: the soname, the needed libraries and the run path.

#pragma once

#include <optional>
#include <string>

#include "base/blob.hpp"
#include "base/elf_format.hpp"

namespace provision {

struct ElfInfo {
  int machine = 0;
  std::string soname;  // a plain file name, or empty
};

// Returns nothing unless the file is 64-bit little-endian ELF, as on all of CUDA's platforms.
std::optional<ElfInfo> read_elf(Blob& file);
std::optional<ElfInfo> read_elf(const Path& file);

// The libraries that a program or shared library needs, and its run path.
struct ElfNeeds {
  Strings libraries;
  std::string run_path;
  // True for DT_RUNPATH, which is searched after LD_LIBRARY_PATH. DT_RPATH is searched before it.
  bool has_dt_runpath = false;
};

// The result is empty if the file is not ELF.
ElfNeeds read_elf_needs(Blob& file);

// The symbol versions that a shared library defines.
Strings read_elf_versions(Blob& file);

// Reads a number of `width` bytes. Returns 0 past the end, so that a truncated or corrupt file
// reads as empty.
uint64_t little_endian(std::string_view bytes, size_t offset, size_t width);
// Reads a field of the structure that starts at `start`.
inline uint64_t elf_field(std::string_view bytes, elf::Field field, size_t start = 0) {
  return little_endian(bytes, start + field.offset, field.width);
}

// The constant that an exported x86-64 function returns, if returning it is all that the function
// does.
std::optional<uint32_t> elf_constant_function(Blob& file, std::string_view name);

}  // namespace provision
