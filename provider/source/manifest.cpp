#include "source/manifest.hpp"

#include "base/error.hpp"
#include "base/hash.hpp"
#include "source/server.hpp"

namespace provision {
namespace {

constexpr const char* manifest_hint = "check what the server or mirror has under that name";

// Among the builds for the same CUDA major, takes the newest that is not newer than our minor, or
// else the oldest.
const Json* fitting_variant(const Json& variants, const Version& cuda) {
  std::map<Version, const Json*> same_major;
  for (const auto& [key, leaf] : variants.items()) {
    const Version built_for = Version::leading(text_after(key, "cuda", ""));
    if (!built_for.empty() && built_for.part(0) == cuda.part(0)) same_major[built_for] = &leaf;
  }
  if (same_major.empty()) return nullptr;
  const auto past = same_major.upper_bound(cuda);
  return (past == same_major.begin() ? past : std::prev(past))->second;
}

std::optional<uint64_t> leaf_size(const Json& leaf) {
  const auto size = leaf.find("size");
  if (size != leaf.end() && size->is_number_unsigned()) return size->get<uint64_t>();
  const std::string text = text_at(leaf, "size");
  if (text.empty() || text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos)
    return std::nullopt;
  return std::stoull(text);
}

}  // namespace

Manifest::Manifest(std::string product, Version label, std::string_view text)
    : product_(std::move(product)),
      label_(std::move(label)),
      data_(parse_json(text, "the manifest " + file_name(label_.str()), manifest_hint)) {}

std::optional<Archive> Manifest::archive(const std::string& name, const std::string& platform,
                                         const Version& cuda) const {
  const auto component = data_.find(name);
  if (component == data_.end()) return std::nullopt;
  auto entry = component->find(platform);
  if (entry == component->end() && platform.starts_with("linux"))
    entry = component->find("linux-all");
  if (entry == component->end() || !entry->is_object()) return std::nullopt;
  const Json* leaf = entry->contains("relative_path") ? &*entry : fitting_variant(*entry, cuda);
  if (leaf == nullptr) return std::nullopt;

  const std::string path = text_at(*leaf, "relative_path");
  Archive archive{.origin = RedistArchive{path},
                  .name = name,
                  .version = text_at(*component, "version"),
                  .product = product_,
                  .release = label_.str()};
  archive.sha256 = lower(text_at(*leaf, "sha256"));
  archive.size = leaf_size(*leaf);
  if (path.empty() || !is_sha256(archive.sha256) || Version::leading(archive.version).empty()) {
    throw Error("cannot read the manifest " + file_name(label_.str()),
                "its entry " + name + " lacks a version, a relative_path or a valid sha256",
                manifest_hint);
  }
  archive.file = Path(server_path(archive)).filename().string();
  return archive;
}

Strings Manifest::platforms(const std::string& name) const {
  Strings names;
  if (!lists(name)) return names;
  for (const auto& entry : data_.at(name).items()) {
    if (entry.value().is_object()) names.push_back(entry.key());
  }
  return names;
}

Strings labels_in_index(std::string_view index) {
  constexpr std::string_view marker = "redistrib_";
  Strings labels;
  for (size_t at = index.find(marker); at != std::string_view::npos;
       at = index.find(marker, at + 1)) {
    const std::string_view rest = index.substr(at + marker.size(), 40);
    const std::string label(rest.substr(0, rest.find(".json")));
    const Version version = Version::leading(label);
    const std::string built_for = "-cuda" + Version::leading(text_after(label, "-cuda", "")).str();
    if (version.size() >= 3 && label != rest &&
        (label == version.str() || label == version.str() + built_for))
      add_once(labels, label);
  }
  return labels;
}

}  // namespace provision
