#include "fetch/fetcher.hpp"

#include <fmt/format.h>

#include <future>

#include "base/bad_archive.hpp"
#include "base/cancellation.hpp"
#include "base/downloads.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"
#include "fetch/download.hpp"
#include "source/micromamba.hpp"

namespace provision {
namespace {

bool is_plain_download(const Archive& archive) {
  return archive.source() == SourceKind::nvidia || archive.source() == SourceKind::micromamba;
}

// Whether an earlier run left some or all of the whole archive in its download folder.
bool has_whole_download(const Path& folder) {
  return is_file(folder / "whole") || !list_folder(folder / "pieces").empty();
}

struct Hashes {
  std::string sha256;
  std::string md5;
};

Hashes hash_as_it_arrives(Blob& blob, bool with_md5, const std::atomic<bool>& abandoned) {
  Digest sha256;
  std::optional<Digest> md5;
  if (with_md5) md5.emplace(Digest::Algorithm::md5);
  blob.for_each_chunk([&](std::string_view bytes) {
    if (abandoned) throw Error("abandoned", "", "");
    Cancellation::throw_if_asked_for();
    sha256.update(bytes);
    if (md5) md5->update(bytes);
  });
  return {sha256.finish(), md5 ? md5->finish() : ""};
}

struct HashedRead {
  Hashes hashes;
  std::exception_ptr unreadable;  // not thrown yet, because a wrong hash would explain it better
};

HashedRead hash_while_in_use(Blob& blob, bool with_md5, const std::function<void()>& use) {
  std::atomic<bool> abandoned{false};
  auto hashing =
      std::async(std::launch::async, [&] { return hash_as_it_arrives(blob, with_md5, abandoned); });
  std::exception_ptr unreadable;
  try {
    use();
  } catch (const BadArchive&) {
    unreadable = std::current_exception();
  } catch (...) {
    abandoned = true;
    throw;
  }
  return {hashing.get(), unreadable};
}

std::string published_md5(const Archive& archive) {
  return std::get<UnlistedFile>(archive.origin).md5;
}

bool is_as_expected(const Archive& archive, Blob& blob, const Hashes& got) {
  if (!archive.sha256.empty()) return got.sha256 == archive.sha256;
  const std::string md5 = published_md5(archive);
  return md5.empty() ? !looks_like_web_page(blob.read(0, 512)) : got.md5 == md5;
}

// For an old installer, whose size only the server knows.
void require_room_for(uint64_t archive_size, const Path& folder) {
  make_folders(folder);
  require_space(folder, room_to_unpack(archive_size, folder), store_space_hint);
}

std::string manual_download_hint(const Archive& archive) {
  return fmt::format(
      "download {0} in a browser, and add the line ARCHIVES path/to/{0} (--archive for the "
      "command)",
      archive.file);
}

Error wrong_bytes(const Archive& archive, Blob& blob, const Hashes& got) {
  const std::string name = archive.file.empty() ? archive.name : archive.file;
  if (looks_like_web_page(blob.read(0, 512))) {
    return {
        "the download of " + name + " is a web page",
        "a login form or a proxy's error came in place of the archive",
        archive.is_unlisted_file()
            ? manual_download_hint(archive)
            : "sign in to the proxy or the network, or put the mirror's credentials in ~/.netrc"};
  }
  const bool is_short = archive.size && blob.size() < *archive.size;
  const bool by_md5 = archive.sha256.empty();
  return {name + " does not have the expected hash" +
              (is_short ? ", and is shorter than expected" : ""),
          fmt::format("expected {0} {1}\nreceived {0} {2} ({3})", by_md5 ? "md5" : "sha256",
                      by_md5 ? published_md5(archive) : archive.sha256,
                      by_md5 ? got.md5 : got.sha256, human_size(blob.size())),
          is_host_archive(archive)
              ? "try again; if it comes from a mirror, run `cuda-provision mirror` on that again"
              : "try again; if the source has replaced the file and you trust the new one, run "
                "`cuda-provision lock --update`"};
}

}  // namespace

uint64_t room_to_unpack(uint64_t archive_size, const Path& download_folder) {
  // Shared libraries unpack to about twice their archive, or less where static ones are left out.
  const uint64_t needed = archive_size * 2;
  return needed - std::min(needed, tree_size(download_folder));
}

const Path* Fetcher::local(const Archive& archive) const {
  const auto found = local_.find(archive.sha256);
  return found == local_.end() ? nullptr : &found->second;
}

void Fetcher::announce(const Archives& archives) {
  size_t count = 0;
  uint64_t bytes = 0;
  bool sizes_are_known = true;
  for (const Archive& archive : archives) {
    const report::Download download{archive.sha256, archive.name,
                                    can_read_in_part(archive)
                                        ? bytes_in_all(usable_partial(archive)->ranges)
                                        : archive.size.value_or(0),
                                    !is_host_archive(archive)};
    if (local(archive) != nullptr || !report::expect_download(download)) continue;
    ++count;
    bytes += download.size;
    sizes_are_known &= download.size != 0;
  }
  if (count != 0 && !(sources_.server().is_offline() && !sources_.server().is_folder())) {
    report::say(
        fmt::format("Downloading {} in {} archive{}{}",
                    sizes_are_known ? human_size(bytes)
                    : bytes == 0    ? "an unknown amount"
                                    : "more than " + human_size(bytes),
                    count, count == 1 ? "" : "s",
                    is_host_archive(archives.front()) ? " for this machine's build tools" : ""));
  }
  announce_licences(archives);
}

void Fetcher::announce_licences(const Archives& archives) {
  const std::lock_guard held(mutex_);
  Strings lines;
  for (const Archive& archive : archives) {
    const Component* product = find_component(archive.product);
    if (contains(announced_, archive.product) || (product == nullptr && archive.product != "cuda"))
      continue;
    announced_.push_back(archive.product);
    lines.push_back(product != nullptr ? fmt::format("  {}: {}", product->title, product->licence)
                                       : "  CUDA: https://docs.nvidia.com/cuda/eula/");
  }
  if (!lines.empty())
    report::say("NVIDIA's licences apply to this software, and using it means accepting them:\n" +
                join(lines, "\n"));
}

std::string Fetcher::address_of(const Archive& archive) const {
  const Server& server = sources_.server();
  return archive.source() == SourceKind::micromamba && !server.is_mirror()
             ? micromamba_url(archive)
             : server.address(server_path(archive));
}

std::unique_ptr<Blob> Fetcher::open_on_server(const Archive& archive, const Path& folder) {
  const Server& server = sources_.server();
  const std::string address = address_of(archive);
  if (server.is_folder()) {
    if (is_file(address)) {
      if (!archive.size) require_room_for(fs::file_size(address), folder);
      return std::make_unique<FileBlob>(address);
    }
    throw Error(Error::Kind::not_found, "cannot read " + address, "the mirror has no such file",
                "add it with `cuda-provision mirror DIR` on a machine that reaches its source");
  }
  auto download = std::make_unique<Download>(
      Download::Options{address, archive.size, folder / "pieces", {}, [this, archive] {
                          return must_wait_for_others(archive);
                        }});
  download->read(0, 1);  // so that a missing file fails here
  if (!archive.size) require_room_for(download->announced_size(), folder);
  return download;
}

std::unique_ptr<Blob> Fetcher::open(const Archive& archive, const Path& folder) {
  if (const Path* file = local(archive)) return std::make_unique<FileBlob>(*file);
  const Server& server = sources_.server();
  const Path whole = folder / "whole";
  if (is_file(whole)) return std::make_unique<FileBlob>(whole);

  const bool needs_no_client = is_plain_download(archive);
  if (needs_no_client || server.is_mirror()) {
    try {
      if (server.is_folder() || !server.is_offline()) return open_on_server(archive, folder);
    } catch (const Error& problem) {
      if (problem.kind != Error::Kind::not_found || needs_no_client) throw;
    }
  }
  if (archive.is_users_file()) {
    throw Error(
        "cannot find the file of ARCHIVES that holds " + archive.name + " " + archive.version,
        "the lock knows it only by its sha256, " + archive.sha256,
        "name it in ARCHIVES (--archive for the command)");
  }
  if (server.is_offline()) {
    throw Error("cannot get " + archive.file + " while offline",
                "it is not in the store, and CUDA_PROVISION_OFFLINE is set",
                "run once with the network, or set CUDA_PROVISION_MIRROR to a folder made by "
                "`cuda-provision mirror`");
  }
  remove_tree(folder / "client");
  make_folders(folder / "client");
  sources_.client(archive.source()).download({archive}, folder / "client");
  os::rename(folder / "client" / archive.sha256, whole);
  return std::make_unique<FileBlob>(whole);
}

std::string Fetcher::read(const Archive& archive, const Path& folder,
                          const std::function<void(Blob&)>& use) try {
  const bool resumes = has_whole_download(folder);
  auto blob = open(archive, folder);
  const auto [got, unreadable] =
      hash_while_in_use(*blob, archive.sha256.empty(), [&] { use(*blob); });
  if (is_as_expected(archive, *blob, got)) {
    if (unreadable) std::rethrow_exception(unreadable);
    return got.sha256;
  }

  const Error problem = wrong_bytes(archive, *blob, got);
  blob.reset();
  remove_tree(folder);
  if (!resumes) throw Error(problem);
  report::say("What an earlier run had downloaded of " + archive.file +
              " was spoiled; starting over");
  return read(archive, folder, use);
} catch (const Error& problem) {
  if (archive.source() == SourceKind::micromamba && problem.kind == Error::Kind::not_found) {
    throw Error(problem.kind, problem.what(), problem.cause,
                "add it to the mirror with `cuda-provision mirror DIR --micromamba`");
  }
  if (!problem.allows_next_source() || is_host_archive(archive)) throw;
  // A pinned archive cannot come from another source, so the error must not allow a fallback.
  const bool dead_link =
      archive.is_unlisted_file() &&
      (problem.kind == Error::Kind::not_found || problem.reply == Error::Reply::wants_login ||
       problem.reply == Error::Reply::forbidden);
  throw Error(problem.what(), problem.cause,
              dead_link ? manual_download_hint(archive) : problem.hint);
}

void Fetcher::prioritize(const Archives& archives) {
  const std::lock_guard held(mutex_);
  urgent_.clear();
  for (const Archive& archive : archives) urgent_.insert(archive.sha256);
}

bool Fetcher::must_wait_for_others(const Archive& archive) const {
  const std::lock_guard held(mutex_);
  return !urgent_.empty() && !urgent_.contains(archive.sha256) && !is_host_archive(archive);
}

bool Fetcher::needs_client(const Archive& archive) const {
  const Server& server = sources_.server();
  return !is_plain_download(archive) && !archive.is_users_file() && local(archive) == nullptr &&
         !server.is_offline() && !(server.is_mirror() && server.size_of(server_path(archive)));
}

void Fetcher::download_with_clients(const Archives& archives, const Path& scratch,
                                    const Path& downloads) try {
  std::map<SourceKind, Archives> by_client;
  for (const Archive& archive : archives) {
    if (!is_file(downloads / archive.sha256 / "whole"))
      by_client[archive.source()].push_back(archive);
  }
  for (const auto& [source, packages] : by_client) {
    // A client cannot be paused, so do not start it before the prioritised downloads are done.
    while (must_wait_for_others(packages.front()) && !Cancellation::is_asked_for())
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (packages.size() == 1) continue;
    const report::Task task(
        fmt::format("Fetching {} packages through {}", packages.size(), name_of(source)));
    sources_.client(source).download(packages, scratch);
    for (const Archive& archive : packages) {
      make_folders(downloads / archive.sha256);
      os::rename(scratch / archive.sha256, downloads / archive.sha256 / "whole");
    }
  }
} catch (const Error& problem) {
  // Each archive is then downloaded on its own, and the error names the one that fails.
  if (!problem.allows_next_source()) throw;
  report::detail(problem.with_cause());
}

bool Fetcher::can_read_in_part(const Archive& archive) const {
  const Server& server = sources_.server();
  return usable_partial(archive) != nullptr && local(archive) == nullptr && !server.is_folder() &&
         !server.is_offline() && (is_plain_download(archive) || server.is_mirror());
}

void Fetcher::refuse_ranges(const Archive& archive, const std::string& why) {
  report::warn(fmt::format("refusing the lock's byte ranges of {}, as {}; downloading all of it",
                           archive.file, why));
  const std::lock_guard held(mutex_);
  refused_ranges_.insert(archive.sha256);
}

bool Fetcher::has_refused_ranges(const Archive& archive) const {
  const std::lock_guard held(mutex_);
  return refused_ranges_.contains(archive.sha256);
}

bool Fetcher::read_in_part(const Archive& archive, const Path& folder,
                           const std::function<void(Blob&)>& use) {
  if (archive.partial && !has_valid_ranges(archive)) refuse_ranges(archive, "they are malformed");
  // If an earlier run had started on the whole archive, continue that.
  if (!can_read_in_part(archive) || has_whole_download(folder)) return false;
  const PartialDownload& partial = *usable_partial(archive);
  const Path pieces = folder / ("ranges-" + partial.id());
  try {
    Download joined({address_of(archive), archive.size, pieces, partial.ranges,
                     [&] { return must_wait_for_others(archive); }});
    SparseBlob file(joined, partial.ranges);
    const auto [got, unreadable] = hash_while_in_use(joined, false, [&] { use(file); });
    if (got.sha256 == partial.sha256 && !unreadable) return true;
    refuse_ranges(archive, got.sha256 == partial.sha256 ? "it cannot be unpacked from them"
                                                        : "what arrived does not have their hash");
  } catch (const RangesNotServed& problem) {
    report::say(fmt::format("Downloading all of {}, as {}", archive.file, problem.what()));
  } catch (const Error& problem) {
    // Without any reply, the whole archive would not come either. The new error allows no fallback
    // to another source.
    if (problem.reply == Error::Reply::none)
      throw Error(problem.what(), problem.cause, problem.hint);
    report::detail(problem.with_cause());
  }
  if (has_refused_ranges(archive)) remove_tree(pieces);
  report::note_download_size(archive.sha256, archive.size.value_or(0));
  return false;
}

void Fetcher::copy(const Archive& archive, const Path& folder, const Path& file) {
  const report::Task task("Copying " + archive.file, archive.size.value_or(0), true);
  const Path draft = Path(file) += ".part";
  try {
    read(archive, folder, [&](Blob& blob) {
      make_folders(file.parent_path());
      const os::File out(draft, os::File::Mode::replace);
      blob.for_each_chunk([&](std::string_view bytes) {
        out.write(bytes);
        report::note_download_progress(archive.sha256, out.size());
      });
      out.flush();
    });
  } catch (...) {
    remove_tree(draft);
    throw;
  }
  os::rename(draft, file);
  report::note_download_done(archive.sha256);
  remove_tree(folder);
}

}  // namespace provision
