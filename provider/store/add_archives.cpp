#include "store/add_archives.hpp"

#include <numeric>

#include "base/bad_archive.hpp"
#include "base/cancellation.hpp"
#include "base/downloads.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"
#include "source/layout.hpp"
#include "store/origins.hpp"
#include "store/tree_writer.hpp"

namespace provision {
namespace {

constexpr const char* learnt_partial_file = "partial.json";

// Reports the bytes that are read to the progress display.
class WatchedBlob : public Blob {
 public:
  WatchedBlob(Blob& blob, std::string key) : blob_(blob), key_(std::move(key)) {}
  size_t read_at(uint64_t offset, std::span<char> into) override {
    Cancellation::throw_if_asked_for();
    const size_t got = blob_.read_at(offset, into);
    report::note_download_progress(key_, bytes_read_ += got);
    return got;
  }
  uint64_t size() override { return blob_.size(); }

 private:
  Blob& blob_;
  std::string key_;
  std::atomic<uint64_t> bytes_read_{0};
};

std::string whole_key_of(const Archive& archive) { return archive.sha256 + "-" + whole_part; }

bool lacks_wanted_part(const Inventory& inventory, const Strings& components) {
  return std::ranges::any_of(inventory, [&](const FileRecord& record) {
    return record.kind == FileRecord::Kind::left_out && contains(components, record.name);
  });
}

// Finds the entries that were made from the whole archive. Nothing unless the main tree and every
// wanted part are intact.
std::optional<StoredArchive> find_from_whole_archive(const Store& store, const Archive& archive,
                                                     const Strings& components,
                                                     CheckDepth check_depth) {
  if (is_kept_whole(archive)) {
    if (auto whole = store.find(whole_key_of(archive), check_depth))
      return StoredArchive{archive, {std::move(*whole)}};
  }
  auto main = store.find(archive.sha256, check_depth);
  if (!main) return std::nullopt;
  // This is a filtered entry of an archive that is now kept whole. Mark it as outdated.
  if (is_kept_whole(archive)) main->rules = 0;
  StoredArchive stored{archive, {}};
  for (const FileRecord& record : main->inventory) {
    if (record.kind != FileRecord::Kind::left_out || !contains(components, record.name)) continue;
    auto part = store.find(archive.sha256 + "-" + record.name, check_depth);
    if (!part) return std::nullopt;
    stored.trees.push_back(std::move(*part));
  }
  stored.trees.insert(stored.trees.begin(), std::move(*main));
  return stored;
}

// Drops the archive's partial download if one of its static libraries is wanted.
Archive whole_if_static_is_wanted(Archive archive, const Strings& components) {
  for (const std::string& name : archive.components) {
    if (contains(components, without_static(name) + std::string(static_suffix)))
      archive.partial.reset();
  }
  return archive;
}

// Prefers an entry that was verified against the whole archive's hash, which is valid for every
// lock.
std::optional<StoredArchive> find_stored(const Store& store, const Archive& archive,
                                         const Strings& components, CheckDepth check_depth) {
  auto whole = find_from_whole_archive(store, archive, components, check_depth);
  const std::string key = partial_key_of(archive);
  if (key.empty() || (whole && whole->rules() == layout_rules)) return whole;
  auto tree = store.find(key, check_depth);
  return tree && !lacks_wanted_part(tree->inventory, components)
             ? StoredArchive{archive, {std::move(*tree)}}
             : whole;
}

// Unpacks one archive into a temporary folder, and moves that into the store once the hash has
// matched.
class Unpacker {
 public:
  Unpacker(Store& store, Fetcher& fetcher, const Archive& archive, const Strings& components,
           CheckDepth check_depth)
      : store_(store),
        fetcher_(fetcher),
        archive_(archive),
        components_(components),
        check_depth_(check_depth),
        local_(fetcher.local(archive)),
        name_(local_ != nullptr ? local_->filename().string() : archive.file),
        downloads_(store.download_folder(archive.sha256)),
        staging_(store.make_folder()) {}

  void run() {
    const report::Task task(
        (local_ != nullptr ? "Unpacking " + name_ : "Fetching " + archive_.name),
        archive_.size.value_or(0), local_ == nullptr);
    report::note_download_progress(archive_.sha256, 0);
    if (!unpack_in_part()) unpack_whole();
    // Remove the download last, so that a failure to publish does not cost a second download.
    remove_tree(downloads_);
  }

 private:
  bool unpack_in_part() {
    const auto walk_ranges = [&](Blob& blob) {
      walk(blob, true, usable_partial(archive_)->gaps());
    };
    if (!fetcher_.read_in_part(archive_, downloads_, walk_ranges)) return false;
    const Inventory inventory = writer_.value().finish().at("");
    if (lacks_wanted_part(inventory, components_)) return false;
    store_.publish(writer_.value().folder_of(""), partial_key_of(archive_), inventory);
    return true;
  }

  void unpack_whole() {
    const bool writes_main = !is_kept_whole(archive_) && is_needed(archive_.sha256);
    std::optional<PartialDownload> partial;
    if (local_ != nullptr && is_folder(*local_)) {
      walk_folder(*local_, start_over(writes_main));
    } else {
      fetcher_.read(archive_, downloads_, [&](Blob& blob) {
        const std::vector<Gap> gaps = walk(blob, writes_main, {});
        const bool read_only_main = writes_main && writer_.value().finish().size() == 1;
        partial = read_only_main && may_be_partial(archive_) ? plan_partial_download(blob, gaps)
                                                             : std::nullopt;
      });
    }
    if (partial)
      refresh_file(writer_.value().folder_of("") / learnt_partial_file,
                   dump_json(to_json(*partial)));
    for (const auto& [part, inventory] : writer_.value().finish()) {
      const std::string key = part.empty() ? archive_.sha256 : archive_.sha256 + "-" + part;
      if (part.empty() || is_needed(key))
        store_.publish(writer_.value().folder_of(part), key, inventory);
    }
  }

  // An intact, up-to-date tree is never replaced, because other installs may be linking to it.
  [[nodiscard]] bool is_needed(const std::string& key) const {
    const auto tree = store_.find(key, check_depth_);
    return !tree || tree->rules != layout_rules;
  }

  EntryVisitor start_over(bool writes_main) {
    remove_tree(staging_);
    return [&writer = writer_.emplace(staging_, archive_, components_, writes_main)](
               const Entry& entry) { writer.add(entry); };
  }

  std::vector<Gap> walk(Blob& blob, bool writes_main, const std::vector<Gap>& gaps) try {
    WatchedBlob watched(blob, archive_.sha256);
    return walk_archive(watched, staging_, start_over(writes_main), gaps);
  } catch (const BadArchive& problem) {
    throw problem.naming(name_);
  }

  Store& store_;
  Fetcher& fetcher_;
  const Archive& archive_;
  const Strings& components_;
  CheckDepth check_depth_;
  const Path* local_;
  std::string name_;
  Path downloads_;
  Path staging_;
  std::optional<TreeWriter> writer_;
};

// Archives that another install is already fetching are skipped.
void fetch_packages_together(Store& store, Fetcher& fetcher, const Archives& archives) {
  std::vector<std::unique_ptr<FileLock>> locks;
  Archives ours;
  for (const Archive& archive : missing_from(store, archives)) {
    if (!fetcher.needs_client(archive) || !store.is_writable()) continue;
    store.claim(archive.sha256);
    locks.push_back(FileLock::try_take(store.lock_file(archive.sha256)));
    if (locks.back()) ours.push_back(archive);
  }
  if (!ours.empty())
    fetcher.download_with_clients(missing_from(store, ours), store.make_folder(),
                                  store.area("downloads"));
}

// Adds to an error why a partial entry of this archive in the store was of no use.
Error with_note_on_partial_entries(const Store& store, const Archive& archive, Error problem) {
  const std::vector<Path> entries = list_folder(store.area("trees"));
  if (std::ranges::any_of(entries, [&](const Path& entry) {
        const std::string key = entry.filename().string();
        return is_partial_key(key) && sha256_in_key(key) == archive.sha256 &&
               key != partial_key_of(archive);
      }))
    problem.cause +=
        "\nthe store has a part of it, which serves only a lock with the same byte ranges, and no "
        "static library";
  return problem;
}

StoredArchive add_one_to_store(Store& store, Fetcher& fetcher, const Archive& archive,
                               const Strings& components, CheckDepth check_depth) {
  std::optional<FileLock> lock;
  if (store.is_writable()) {
    lock.emplace(store.lock_file(archive.sha256), archive.name);
    const Path* local = archive.is_users_file() ? fetcher.local(archive) : nullptr;
    record_origin(store, {archive, local == nullptr ? Path() : *local});
  }
  store.claim(archive.sha256);
  const std::optional<StoredArchive> found = find_stored(store, archive, components, check_depth);
  if (found && found->rules() == layout_rules) return *found;
  try {
    store.require_writable(archive.name);
    Unpacker(store, fetcher, archive, components, check_depth).run();
  } catch (const Error& problem) {
    if (!found) throw with_note_on_partial_entries(store, archive, problem);
    report::warn(
        "keeping " + archive.name +
        " as another release of cuda-provision unpacked it, because refreshing it failed: " +
        problem.with_cause());
    return *found;
  }
  if (auto stored = find_stored(store, archive, components, CheckDepth::quick)) return *stored;
  throw Error("cannot keep " + archive.name + " in the store",
              "its files changed as soon as they were written",
              "set CUDA_PROVISION_CACHE to a folder on a local disk");
}

}  // namespace

int StoredArchive::rules() const {
  const auto other =
      std::ranges::find_if(trees, [](const Tree& tree) { return tree.rules != layout_rules; });
  return other == trees.end() ? layout_rules : other->rules;
}

bool StoredArchive::is_from_partial_download() const {
  return trees.front().key == partial_key_of(archive);
}

std::string partial_key_of(const Archive& archive) {
  const PartialDownload* partial = usable_partial(archive);
  return partial == nullptr ? "" : archive.sha256 + "-" + partial->id();
}

std::optional<PartialDownload> partial_download_learnt(const Store& store, const Archive& archive) {
  const std::string text = read_if_present(store.tree_folder(archive.sha256) / learnt_partial_file);
  Archive learnt = archive;
  learnt.partial = partial_from_json(Json::parse(text, nullptr, false));
  return usable_partial(learnt) != nullptr ? learnt.partial : std::nullopt;
}

Archives missing_from(const Store& store, const Archives& archives) {
  Archives missing = archives;
  std::erase_if(missing, [&](const Archive& archive) {
    const Strings keys{archive.sha256, is_kept_whole(archive) ? whole_key_of(archive) : "",
                       partial_key_of(archive)};
    return std::ranges::any_of(keys, [&](const std::string& key) {
      return !key.empty() && is_folder(store.tree_folder(key));
    });
  });
  return missing;
}

void require_store_space(Store& store, const Archives& archives) {
  uint64_t bytes = 0;
  for (const Archive& archive : missing_from(store, archives))
    bytes += room_to_unpack(archive.size.value_or(0), store.download_folder(archive.sha256));
  if (bytes != 0 && store.is_writable()) require_space(store.root(), bytes, store_space_hint);
}

void announce_downloads(const Store& store, Fetcher& fetcher, Archives archives,
                        const Strings& components) {
  for (Archive& archive : archives) archive = whole_if_static_is_wanted(archive, components);
  std::erase_if(archives, [&](const Archive& archive) {
    return find_stored(store, archive, components, CheckDepth::quick).has_value();
  });
  fetcher.announce(archives);
}

std::vector<StoredArchive> add_to_store(Store& store, Fetcher& fetcher, const Archives& archives,
                                        const Strings& components, CheckDepth check_depth) {
  require_store_space(store, archives);
  announce_downloads(store, fetcher, archives, components);
  fetch_packages_together(store, fetcher, archives);
  std::vector<size_t> order(archives.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_sort(order,
                           [&](size_t a, size_t b) { return archives[a].size > archives[b].size; });
  std::vector<StoredArchive> stored(archives.size());
  run_parallel(order.size(), std::clamp(os::cores(), 2U, 6U), [&](size_t turn) {
    stored[order[turn]] = add_one_to_store(
        store, fetcher, whole_if_static_is_wanted(archives[order[turn]], components), components,
        check_depth);
    report::note_download_done(archives[order[turn]].sha256);
  });
  return stored;
}

void learn_missing_hashes(Store& store, Fetcher& fetcher, Archives& archives) {
  for (Archive& archive : archives) {
    auto* installer = std::get_if<UnlistedFile>(&archive.origin);
    if (installer == nullptr || !archive.sha256.empty()) continue;
    store.require_writable(archive.file);
    fetcher.announce_licences({archive});
    const report::Task task("Fetching " + archive.file + " to learn its SHA-256");
    const std::string key = installer->md5.empty() ? sha256_of(installer->path) : installer->md5;
    const FileLock lock(store.lock_file(key), archive.file);
    const Path folder = store.download_folder(key);
    archive.sha256 = fetcher.read(archive, folder, [&](Blob& blob) { archive.size = blob.size(); });
    if (installer->md5.empty()) {
      report::warn("NVIDIA publishes no hash of " + archive.file +
                   ", so the lock records that of this download: sha256 " + archive.sha256);
    }
    installer->md5.clear();
    std::error_code only_saves_a_download;
    fs::rename(folder, store.download_folder(archive.sha256), only_saves_a_download);
  }
}

std::string sha256_of_folder(const Path& folder) {
  Digest listing;
  walk_folder(folder, [&](const Entry& entry) {
    if (!location_in_prefix(entry.name)) return;
    Digest contents;
    if (entry.kind == Entry::Kind::file)
      entry.read([&](std::string_view bytes) { contents.update(bytes); });
    listing.update(join({entry.name, entry.target, contents.finish(), "\n"}, "\t"));
  });
  return listing.finish();
}

}  // namespace provision
