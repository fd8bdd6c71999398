// The smoke test: builds a small program with an installation, loads its libraries, and runs a
// kernel.

#pragma once

#include "gpu/smoke_report.hpp"
#include "gpu/verdict.hpp"
#include "prefix/installation.hpp"
#include "store/saved_results.hpp"

namespace provision {

enum class SmokeDepth {
  brief,  // only the first GPU, and skipped if it has passed before
  full    // every GPU and every check, always
};

// Without a usable GPU, the program is still built and its libraries are still loaded.
SmokeReport run_smoke_test(const Installation& installation, const Driver& driver, SmokeDepth depth,
                           SavedResults& saved_results);

}  // namespace provision
