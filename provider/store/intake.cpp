#include "store/intake.hpp"

#include <numeric>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/report.hpp"
#include "source/layout.hpp"
#include "store/tree_writer.hpp"

namespace provision {
namespace {

// Notes for the progress display how far the bytes have been read.
class WatchedBlob : public Blob {
 public:
  WatchedBlob(Blob& blob, report::Task& task) : blob_(blob), task_(task) {}
  size_t read_at(uint64_t offset, std::span<char> into) override {
    const size_t got = blob_.read_at(offset, into);
    task_.reach(offset + got);
    return got;
  }
  uint64_t size() override { return blob_.size(); }

 private:
  Blob& blob_;
  report::Task& task_;
};

// Nothing unless the main tree and every wanted part are there and sound.
std::optional<Stored> find_stored(const Store& store, const Archive& archive,
                                  const Strings& components) {
  auto main = store.find(archive.sha256);
  if (!main) return std::nullopt;
  Stored stored{archive, {}};
  for (const Record& record : main->inventory) {
    if (record.kind != Record::Kind::left_out || !contains(components, record.name)) continue;
    auto part = store.find(archive.sha256 + "-" + record.name);
    if (!part) return std::nullopt;
    stored.trees.push_back(std::move(*part));
  }
  stored.trees.insert(stored.trees.begin(), std::move(*main));
  return stored;
}

void unpack_into_store(Store& store, Fetcher& fetcher, const Archive& archive,
                       const Strings& components) {
  const Path* local = fetcher.local(archive);
  const std::string name = local != nullptr ? local->filename().string() : archive.file;
  report::Task task((local != nullptr ? "Unpacking " + name : "Fetching " + archive.name),
                    archive.size.value_or(0));
  const Path staging = store.make_folder();
  // A sound main tree stays, because other installs may be linking to it.
  const bool needs_main = !store.find(archive.sha256);
  std::optional<TreeWriter> writer;
  const auto start = [&]() -> EntryVisitor {
    remove_tree(staging);
    writer.emplace(staging, is_host_archive(archive), components, needs_main);
    return [&](const Entry& entry) { writer->add(entry); };
  };

  if (local != nullptr && is_folder(*local)) {
    walk_folder(*local, start());
  } else {
    fetcher.read(archive, store.download_folder(archive.sha256), [&](Blob& blob) {
      WatchedBlob watched(blob, task);
      try {
        walk_archive(watched, staging, start());
      } catch (const Error& problem) {
        throw Error(problem.kind,
                    std::string(problem.what()).ends_with(" it")
                        ? replace_all(problem.what(), " it", " " + name)
                        : problem.what(),
                    problem.cause, problem.hint);
      }
    });
  }
  remove_tree(store.download_folder(archive.sha256));
  for (const auto& [part, inventory] : writer.value().finish()) {
    store.publish(writer.value().folder_of(part),
                  part.empty() ? archive.sha256 : archive.sha256 + "-" + part, inventory);
  }
}

Stored take_in_one(Store& store, Fetcher& fetcher, const Archive& archive,
                   const Strings& components) {
  std::optional<FileLock> lock;
  if (store.is_writable()) lock.emplace(store.lock_file(archive.sha256), archive.name);
  store.claim(archive.sha256);
  if (auto stored = find_stored(store, archive, components)) return *stored;
  store.require_writable(archive.name);
  unpack_into_store(store, fetcher, archive, components);
  if (auto stored = find_stored(store, archive, components)) return *stored;
  throw Error("cannot keep " + archive.name + " in the store",
              "its files changed as soon as they were written",
              "set CUDA_PROVISION_CACHE to a folder on a local disk");
}

}  // namespace

Archives missing_from(const Store& store, const Archives& archives) {
  Archives missing = archives;
  std::erase_if(missing, [&](const Archive& archive) {
    return is_folder(store.tree_folder(archive.sha256));
  });
  return missing;
}

void require_store_space(Store& store, const Archives& archives) {
  // Shared libraries unpack to about twice their archive, or less where static ones are left out.
  uint64_t bytes = 0;
  for (const Archive& archive : missing_from(store, archives)) {
    const uint64_t needed = archive.size.value_or(0) * 2;
    bytes += needed - std::min(needed, tree_size(store.download_folder(archive.sha256)));
  }
  if (bytes != 0 && store.is_writable()) {
    require_space(
        store.root(), bytes,
        "free some (`cuda-provision gc` may help), or set CUDA_PROVISION_CACHE to a larger disk");
  }
}

std::vector<Stored> take_in(Store& store, Fetcher& fetcher, const Archives& archives,
                            const Strings& components) {
  require_store_space(store, archives);
  fetcher.announce_licences(missing_from(store, archives));
  std::vector<size_t> order(archives.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return archives[a].size > archives[b].size; });
  std::vector<Stored> stored(archives.size());
  run_parallel(order.size(), std::clamp(os::cores(), 2U, 6U), [&](size_t turn) {
    stored[order[turn]] = take_in_one(store, fetcher, archives[order[turn]], components);
  });
  return stored;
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
