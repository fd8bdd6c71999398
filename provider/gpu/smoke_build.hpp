// Compiles and links the smoke program with an installation's own compilers.

#pragma once

#include "prefix/installation.hpp"
#include "store/saved_results.hpp"

namespace provision {

// Writes `program`. Returns the compiler's error text, or an empty string on success.
std::string build_smoke_program(const Installation& installation, const Path& program,
                                const SavedResults& saved_results);

}  // namespace provision
