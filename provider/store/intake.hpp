#pragma once

#include <vector>

#include "fetch/fetcher.hpp"
#include "store/store.hpp"

namespace provision {

// An archive as the store holds it: its main tree, then the static parts that were asked for.
struct Stored {
  Archive archive;
  std::vector<Tree> trees;

  // The revision of the layout rules that filled them: ours, unless one could not be filled again.
  [[nodiscard]] int rules() const;
  // Then only the lock that has those ranges vouches for it.
  [[nodiscard]] bool is_from_partial_download() const;
};

// Brings the archives into the store, largest first, and returns them in the given order.
// `components` says which static libraries are wanted. A damaged entry goes only once its
// replacement has been unpacked.
std::vector<Stored> take_in(Store& store, Fetcher& fetcher, const Archives& archives,
                            const Strings& components, Scrutiny scrutiny = Scrutiny::quick);

// The key of the store's entry that the archive's partial download fills; empty if it has none.
std::string partial_key_of(const Archive& archive);

// What was learnt when the store read the whole archive; nothing if it has not, or it does not pay.
std::optional<PartialDownload> partial_download_learnt(const Store& store, const Archive& archive);

// Downloads the files that have only a published MD5, or no hash, and fills in their SHA-256.
void learn_missing_hashes(Store& store, Fetcher& fetcher, Archives& archives);

// Tells the user of those that take_in will download.
void announce_downloads(const Store& store, Fetcher& fetcher, Archives archives,
                        const Strings& components);

// What take_in would have to fetch.
Archives missing_from(const Store& store, const Archives& archives);

// Throws unless the store's disk has room for these.
void require_store_space(Store& store, const Archives& archives);

// The hash that stands for an unpacked folder: that of the list of its toolkit files.
std::string sha256_of_folder(const Path& folder);

}  // namespace provision
