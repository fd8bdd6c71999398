// Lists the packages that could supply a GCC or older C library headers, in the order in which to
// try them. The mirror's come first, so that a machine without a network meets no timeout.

#pragma once

#include <functional>

#include "source/sources.hpp"
#include "store/saved_results.hpp"

namespace provision {

// The file in which a mirror lists these packages. It maps each key to a list of archives.
constexpr const char* mirror_compilers_file = "cuda-provision/compilers.json";

// The key under which a mirror lists the archive, such as "gcc 11 on x86_64 for x86_64 from conda".
inline const std::string& mirror_key_of(const Archive& archive) { return archive.components.at(0); }

struct SupplyOffer {
  std::string origin;  // apt, conda, or the mirror
  // May run a package client. Throws a `not_found` or `unavailable` error if the origin cannot
  // supply it.
  std::function<Archives()> archives;
};

class SupplyOffers {
 public:
  SupplyOffers(Sources& sources, const Store& store, SavedResults& saved_results)
      : sources_(sources), store_(store), saved_results_(saved_results) {}

  // `majors` has the best first.
  std::vector<SupplyOffer> gcc(const std::vector<int>& majors, const Platform& target);
  // Each offer is the newest glibc before that version that its origin has.
  std::vector<SupplyOffer> glibc_headers(const Version& older_than, const Platform& target);

 private:
  // The archives whose key matches a pattern, from the mirror. When offline, also those in the
  // store.
  std::vector<Archives> available_offline(const Strings& key_patterns);
  SupplyOffer offline_offer(const Archives& archives);
  Archives saved_or_query(const std::string& key, const Source& source,
                          const std::function<Archives()>& ask_client);

  Sources& sources_;
  const Store& store_;
  SavedResults& saved_results_;
  std::optional<Json> mirror_listing_;
};

}  // namespace provision
