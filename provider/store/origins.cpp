#include "store/origins.hpp"

#include "base/files.hpp"
#include "base/report.hpp"
#include "lock/entry.hpp"

namespace provision {
namespace {

Path origin_file(const Store& store, const std::string& sha256) {
  return store.area("origins") / sha256;
}

}  // namespace

void record_origin(const Store& store, const EntryOrigin& origin) {
  Archive archive = origin.archive;
  archive.partial.reset();  // the ranges belong to one lock, and the origin is shared by all
  const auto known = origin_of_entry(store, archive.sha256);
  if (known &&
      (!archive.is_users_file() || (known->archive.is_users_file() && origin.users_file.empty())))
    return;
  refresh_file(
      origin_file(store, archive.sha256),
      dump_json({{"archive", to_json(archive)}, {"users_file", origin.users_file.string()}}));
}

std::optional<EntryOrigin> origin_of_entry(const Store& store, const std::string& sha256) {
  const std::string text = read_if_present(origin_file(store, sha256));
  if (text.empty()) return std::nullopt;
  try {
    const Json json = Json::parse(text);
    return EntryOrigin{archive_from_json(json.at("archive")), text_at(json, "users_file")};
  } catch (const std::exception& problem) {
    report::detail("passing over the origin of " + sha256 + ": " + problem.what());
    return std::nullopt;
  }
}

}  // namespace provision
