#include "source/earlier_pins.hpp"

namespace provision {

void EarlierPins::add(const Pin& pin) {
  if (first_cuda_.empty()) first_cuda_ = pin.cuda;
  versions_["cuda"].insert(pin.cuda);
  for (const auto& [product, version] : pin.products) versions_[product].insert(version);
  for (const Archive& archive : pin.all_archives()) {
    if (find(archive) == nullptr) archives_.emplace(archive.file, archive);
  }
}

bool EarlierPins::has_release(const std::string& product, const Version& release) const {
  const auto versions = versions_.find(product);
  if (versions == versions_.end()) return false;
  const auto first = versions->second.lower_bound(release);
  return first != versions->second.end() && release.covers(*first);
}

const Archive* EarlierPins::find(const Archive& archive) const {
  // The lock does not store an installer's MD5, so the two origins would not compare equal.
  for (auto [at, end] = archives_.equal_range(archive.file); at != end; ++at) {
    if (archive.is_unlisted_file() ? at->second.is_unlisted_file()
                                   : at->second.origin == archive.origin)
      return &at->second;
  }
  return nullptr;
}

Archive EarlierPins::as_pinned_before(Archive archive) const {
  if (const Archive* pinned = find(archive)) {
    archive.sha256 = pinned->sha256;
    archive.size = pinned->size;
    archive.partial = pinned->partial;
  }
  return archive;
}

}  // namespace provision
