#include "host/offers.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "base/report.hpp"
#include "lock/entry.hpp"
#include "store/add_archives.hpp"

namespace provision {
namespace {

std::string result_key_for(const std::string& key) { return "supply-" + short_id({key}); }

Archives keyed(Archives archives, const std::string& key) {
  for (Archive& archive : archives) {
    archive.product = "host";
    archive.components = {key};
  }
  return archives;
}

Json read_mirror_listing(const Server& server) {
  try {
    if (server.is_mirror()) {
      return parse_json(server.read(mirror_compilers_file, max_json_bytes), mirror_compilers_file,
                        "");
    }
  } catch (const Error& no_listing) {
    report::detail(no_listing.what());
  }
  return Json::object();
}

}  // namespace

std::vector<Archives> SupplyOffers::available_offline(const Strings& key_patterns) {
  if (!mirror_listing_) mirror_listing_ = read_mirror_listing(sources_.server());
  std::vector<Archives> found;
  for (const auto& [key, archives] : mirror_listing_->items()) {
    if (!glob_match_any(key_patterns, key) || archives.empty()) continue;
    try {
      found.push_back(keyed(archives_from_json(archives), key));
    } catch (const Error& problem) {
      throw Error(std::string("cannot read the mirror's ") + mirror_compilers_file, problem.cause,
                  "remove that file, and run `cuda-provision mirror` again");
    }
  }
  if (!sources_.server().is_offline()) return found;
  for (const Json& saved : saved_results_.all("supply-")) {
    const Archives archives = archives_from_json(saved.at("archives"));
    if (glob_match_any(key_patterns, mirror_key_of(archives.at(0))) &&
        missing_from(store_, archives).empty())
      found.push_back(archives);
  }
  return found;
}

SupplyOffer SupplyOffers::offline_offer(const Archives& archives) {
  return {"the mirror", [this, archives] {
            saved_results_.put(result_key_for(mirror_key_of(archives.front())),
                               {{"archives", to_json(archives)}});
            return archives;
          }};
}

Archives SupplyOffers::saved_or_query(const std::string& key, const Source& source,
                                      const std::function<Archives()>& ask_client) {
  const std::string saved = result_key_for(key);
  if (const auto known = saved_results_.get(saved)) {
    Archives archives = archives_from_json(known->at("archives"));
    if (missing_from(store_, archives).empty()) return archives;
  }
  if (sources_.server().is_offline()) {
    throw Error(Error::Kind::unavailable, source.name() + " was not asked",
                "CUDA_PROVISION_OFFLINE is set", "");
  }
  Archives archives = keyed(ask_client(), key);
  saved_results_.put(saved, {{"archives", to_json(archives)}});
  return archives;
}

std::vector<SupplyOffer> SupplyOffers::gcc(const std::vector<int>& majors, const Platform& target) {
  const Distribution distribution = Distribution::host();
  const auto key = [&](int major, const std::string& from) {
    return fmt::format("gcc {} on {} for {} from {}", major, Platform::host().processor,
                       target.processor, from);
  };
  std::vector<SupplyOffer> offers;
  for (const int major : majors) {
    // A distribution's GCC only knows that distribution's folders. One from another release of it
    // may work, which the trial compile shows.
    for (const Archives& archives :
         available_offline({key(major, "conda"), key(major, distribution.id + "-*")}))
      offers.push_back(offline_offer(archives));
  }
  for (const int major : majors) {
    for (PackageSource* source : sources_.compiler_order()) {
      const std::string from =
          source->kind() == SourceKind::apt ? distribution.name() : source->name();
      offers.push_back({source->name(), [this, source, major, &target, name = key(major, from)] {
                          return saved_or_query(
                              name, *source, [&] { return source->gcc_archives(major, target); });
                        }});
    }
  }
  return offers;
}

std::vector<SupplyOffer> SupplyOffers::glibc_headers(const Version& older_than,
                                                     const Platform& target) {
  const auto version_of = [](const Archives& archives) {
    return Version::leading(archives.front().version);
  };
  Archives best;
  for (const Archives& archives :
       available_offline({"glibc before * on " + target.processor + "*"})) {
    if (version_of(archives) < older_than &&
        (best.empty() || version_of(archives) > version_of(best)))
      best = archives;
  }
  std::vector<SupplyOffer> offers;
  if (!best.empty()) offers.push_back(offline_offer(best));
  for (PackageSource* source : sources_.compiler_order()) {
    const std::string key = fmt::format("glibc before {} on {} from {}", older_than.str(),
                                        target.processor, source->name());
    offers.push_back({source->name(), [this, source, older_than, &target, key] {
                        return saved_or_query(key, *source, [&] {
                          return source->glibc_header_archives(older_than, target);
                        });
                      }});
  }
  return offers;
}

}  // namespace provision
