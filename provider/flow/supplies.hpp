// Bundles the objects that find, download and store archives. They know nothing of projects or
// locks.
#pragma once

#include "fetch/fetcher.hpp"
#include "store/facts.hpp"

namespace provision {

struct Supplies {
  Sources& sources;
  Fetcher& fetcher;
  Store& store;
  Facts& facts;
};

}  // namespace provision
