#include "store/intake.hpp"

#include <numeric>

#include "base/bad_archive.hpp"
#include "base/downloads.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/report.hpp"
#include "source/layout.hpp"
#include "store/origins.hpp"
#include "store/tree_writer.hpp"

namespace provision {
namespace {

// Notes for the progress display how many bytes have been read.
class WatchedBlob : public Blob {
 public:
  WatchedBlob(Blob& blob, std::string key) : blob_(blob), key_(std::move(key)) {}
  size_t read_at(uint64_t offset, std::span<char> into) override {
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

// Nothing unless the main tree and every wanted part are there and sound.
std::optional<Stored> find_stored(const Store& store, const Archive& archive,
                                  const Strings& components, Scrutiny scrutiny) {
  auto main = store.find(archive.sha256, scrutiny);
  if (!main) return std::nullopt;
  if (is_kept_whole(archive)) {
    if (auto whole = store.find(archive.sha256 + "-" + whole_part, scrutiny))
      return Stored{archive, {std::move(*whole)}};
    // Release 0.1.0 kept some of the files in the main tree, which must do until there are more.
    if (main->inventory.empty()) return std::nullopt;
    main->rules = 0;
  }
  Stored stored{archive, {}};
  for (const Record& record : main->inventory) {
    if (record.kind != Record::Kind::left_out || !contains(components, record.name)) continue;
    auto part = store.find(archive.sha256 + "-" + record.name, scrutiny);
    if (!part) return std::nullopt;
    stored.trees.push_back(std::move(*part));
  }
  stored.trees.insert(stored.trees.begin(), std::move(*main));
  return stored;
}

void unpack_into_store(Store& store, Fetcher& fetcher, const Archive& archive,
                       const Strings& components, Scrutiny scrutiny) {
  const Path* local = fetcher.local(archive);
  const std::string name = local != nullptr ? local->filename().string() : archive.file;
  const report::Task task((local != nullptr ? "Unpacking " + name : "Fetching " + archive.name),
                          archive.size.value_or(0), local == nullptr);
  report::note_download_progress(archive.sha256, 0);
  const Path staging = store.make_folder();
  // A sound tree stays, because other installs may be linking to it.
  const auto is_needed = [&](const std::string& key) {
    const auto tree = store.find(key, scrutiny);
    return !tree || tree->rules != layout_rules;
  };
  const bool needs_main = is_needed(archive.sha256);
  std::optional<TreeWriter> writer;
  const auto start = [&]() -> EntryVisitor {
    remove_tree(staging);
    writer.emplace(staging, archive, components, needs_main);
    return [&](const Entry& entry) { writer->add(entry); };
  };

  if (local != nullptr && is_folder(*local)) {
    walk_folder(*local, start());
  } else {
    fetcher.read(archive, store.download_folder(archive.sha256), [&](Blob& blob) {
      WatchedBlob watched(blob, archive.sha256);
      try {
        walk_archive(watched, staging, start());
      } catch (const BadArchive& problem) {
        throw problem.naming(name);
      }
    });
  }
  remove_tree(store.download_folder(archive.sha256));
  for (const auto& [part, inventory] : writer.value().finish()) {
    const std::string key = part.empty() ? archive.sha256 : archive.sha256 + "-" + part;
    if (part.empty() || is_needed(key))
      store.publish(writer.value().folder_of(part), key, inventory);
  }
}

Stored take_in_one(Store& store, Fetcher& fetcher, const Archive& archive,
                   const Strings& components, Scrutiny scrutiny) {
  std::optional<FileLock> lock;
  if (store.is_writable()) {
    lock.emplace(store.lock_file(archive.sha256), archive.name);
    const Path* local = archive.is_users_file() ? fetcher.local(archive) : nullptr;
    record_origin(store, {archive, local == nullptr ? Path() : *local});
  }
  store.claim(archive.sha256);
  const std::optional<Stored> found = find_stored(store, archive, components, scrutiny);
  if (found && found->rules() == layout_rules) return *found;
  try {
    store.require_writable(archive.name);
    unpack_into_store(store, fetcher, archive, components, scrutiny);
  } catch (const Error& problem) {
    if (!found) throw;
    report::warn("another release chose which files of " + archive.name +
                 " the store has, and they must do: " + problem.with_cause());
    return *found;
  }
  if (auto stored = find_stored(store, archive, components, Scrutiny::quick)) return *stored;
  throw Error("cannot keep " + archive.name + " in the store",
              "its files changed as soon as they were written",
              "set CUDA_PROVISION_CACHE to a folder on a local disk");
}

}  // namespace

int Stored::rules() const {
  const auto other = std::find_if(trees.begin(), trees.end(),
                                  [](const Tree& tree) { return tree.rules != layout_rules; });
  return other == trees.end() ? layout_rules : other->rules;
}

Archives missing_from(const Store& store, const Archives& archives) {
  Archives missing = archives;
  std::erase_if(missing, [&](const Archive& archive) {
    return is_folder(store.tree_folder(archive.sha256));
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
  std::erase_if(archives, [&](const Archive& archive) {
    return find_stored(store, archive, components, Scrutiny::quick).has_value();
  });
  fetcher.announce(archives);
}

std::vector<Stored> take_in(Store& store, Fetcher& fetcher, const Archives& archives,
                            const Strings& components, Scrutiny scrutiny) {
  require_store_space(store, archives);
  announce_downloads(store, fetcher, archives, components);
  std::vector<size_t> order(archives.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return archives[a].size > archives[b].size; });
  std::vector<Stored> stored(archives.size());
  run_parallel(order.size(), std::clamp(os::cores(), 2U, 6U), [&](size_t turn) {
    stored[order[turn]] = take_in_one(store, fetcher, archives[order[turn]], components, scrutiny);
    report::note_download_done(archives[order[turn]].sha256);
  });
  return stored;
}

void learn_missing_hashes(Store& store, Fetcher& fetcher, Archives& archives) {
  for (Archive& archive : archives) {
    auto* installer = std::get_if<OldInstaller>(&archive.origin);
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
                   ", so this download fixes it in the lock: sha256 " + archive.sha256);
    }
    installer->md5.clear();
    std::error_code only_saves_a_download;
    fs::rename(folder, store.download_folder(archive.sha256), only_saves_a_download);
  }
}

std::string sha256_of_folder(const Path& folder) {
  Digest listing;
  walk_folder(folder, [&](const Entry& entry) {
    if (!place_of(entry.name)) return;
    Digest contents;
    if (entry.kind == Entry::Kind::file)
      entry.read([&](std::string_view bytes) { contents.update(bytes); });
    listing.update(join({entry.name, entry.target, contents.finish(), "\n"}, "\t"));
  });
  return listing.finish();
}

}  // namespace provision
