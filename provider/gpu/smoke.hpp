#pragma once

#include "gpu/smoke_report.hpp"
#include "gpu/verdict.hpp"
#include "prefix/installation.hpp"
#include "store/facts.hpp"

namespace provision {

enum class SmokeDepth {
  brief,  // the first GPU, and nothing that has been shown before
  full    // every GPU and every check, now
};

// Builds the smoke program with the installation, loads its libraries, and runs it where the
// driver allows.
SmokeReport run_smoke_test(const Installation& installation, const Driver& driver, SmokeDepth depth,
                           Facts& facts);

}  // namespace provision
