#pragma once

#include "fetch/fetcher.hpp"
#include "store/facts.hpp"

namespace provision {

// Where archives come from, and where they are kept. It knows no project and no lock.
struct Supplies {
  Sources& sources;
  Fetcher& fetcher;
  Store& store;
  Facts& facts;
};

}  // namespace provision
