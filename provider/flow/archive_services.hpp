// Bundles the objects that find, download and store archives. They know nothing of projects or
// locks.

#pragma once

#include "fetch/fetcher.hpp"
#include "store/saved_results.hpp"

namespace provision {

struct ArchiveServices {
  Sources& sources;
  Fetcher& fetcher;
  Store& store;
  SavedResults& saved_results;
};

}  // namespace provision
