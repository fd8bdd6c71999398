// Downloads, verifies and unpacks archives into the store.

#pragma once

#include <vector>

#include "fetch/fetcher.hpp"
#include "store/store.hpp"

namespace provision {

// An archive in the store. `trees` holds its main tree, then the static parts that were asked for.
struct StoredArchive {
  Archive archive;
  std::vector<Tree> trees;

  // The revision of the layout rules that filled the trees. It is the current one, unless refilling
  // failed.
  [[nodiscard]] int rules() const;
  // If so, its files were verified only against the ranges in one lock.
  [[nodiscard]] bool is_from_partial_download() const;
};

// Makes sure that the store has the archives, and returns them in the given order. `components`
// says which static libraries are wanted. A damaged entry is removed only after its replacement is
// unpacked.
std::vector<StoredArchive> add_to_store(Store& store, Fetcher& fetcher, const Archives& archives,
                                        const Strings& components,
                                        CheckDepth check_depth = CheckDepth::quick);

// The key of the store entry for the archive's partial download. Empty if it has none.
std::string partial_key_of(const Archive& archive);

// The ranges that were recorded when the whole archive was unpacked. Nothing if there are none.
std::optional<PartialDownload> partial_download_learnt(const Store& store, const Archive& archive);

// Downloads the archives that have only a published MD5, or no hash at all, and fills in their
// SHA-256.
void learn_missing_hashes(Store& store, Fetcher& fetcher, Archives& archives);

// Tells the user what add_to_store will download.
void announce_downloads(const Store& store, Fetcher& fetcher, Archives archives,
                        const Strings& components);

// The archives that add_to_store would have to fetch.
Archives missing_from(const Store& store, const Archives& archives);

// Throws unless the store's disk has room for these archives.
void require_store_space(Store& store, const Archives& archives);

// The hash of an unpacked toolkit folder, computed from the names and contents of its toolkit
// files.
std::string sha256_of_folder(const Path& folder);

}  // namespace provision
