// Reads Windows' binaries: programs and DLLs (PE files) and objects (COFF files).

#pragma once

#include "base/blob.hpp"
#include "base/text.hpp"

namespace provision {

bool is_pe_file(Blob& file);

// `start` is the file's first 32 bytes. Only objects for x86-64 and Arm64 count.
bool is_coff_object(std::string_view start);

// The DLLs that a program or DLL imports, with those whose loading it delays. None for other files.
Strings read_pe_imports(Blob& file);

}  // namespace provision
