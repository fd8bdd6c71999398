#pragma once

// Finds out which packages could supply a GCC, or older C library headers, and in what order to
// try them. What the mirror holds comes first, so that a machine with no network waits for nothing.

#include <functional>

#include "source/sources.hpp"
#include "store/facts.hpp"

namespace provision {

// Where a mirror lists these packages: an object with the archives of each key.
constexpr const char* mirror_compilers_file = "cuda-provision/compilers.json";

// The key under which a mirror lists the archive, such as "gcc 11 on x86_64 for x86_64 from conda".
inline const std::string& mirror_key_of(const Archive& archive) { return archive.components.at(0); }

struct SupplyOffer {
  std::string origin;  // apt, conda, or the mirror
  // May ask a package client. Throws a `lacking` or `unavailable` error when that cannot help.
  std::function<Archives()> archives;
};

class SupplyOffers {
 public:
  SupplyOffers(Sources& sources, const Store& store, Facts& facts)
      : sources_(sources), store_(store), facts_(facts) {}

  // `majors` has the best first.
  std::vector<SupplyOffer> gcc(const std::vector<int>& majors, const Platform& target);
  // Each is the newest glibc before that version that its origin has.
  std::vector<SupplyOffer> glibc_headers(const Version& older_than, const Platform& target);

 private:
  // The archives of each key that fits a pattern: the mirror's, and when offline the store's too.
  std::vector<Archives> at_hand(const Strings& key_patterns);
  SupplyOffer offer_at_hand(const Archives& archives);
  Archives remembered_or(const std::string& key, const Source& source,
                         const std::function<Archives()>& ask_client);

  Sources& sources_;
  const Store& store_;
  Facts& facts_;
  std::optional<Json> mirror_listing_;
};

}  // namespace provision
