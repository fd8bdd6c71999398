#include "flow/mirror.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "flow/compiler.hpp"
#include "host/offers.hpp"
#include "source/micromamba.hpp"
#include "store/fetched_client.hpp"

namespace provision {
namespace {

void copy_to_mirror(Workspace& workspace, const Archive& archive, const Path& file) {
  if (is_file(file) && sha256_of_file(file) == archive.sha256) return;
  workspace.store.require_writable("room to download " + archive.file);
  workspace.fetcher.announce_licences({archive});
  fs::create_directories(file.parent_path());
  require_space(file.parent_path(), archive.size.value_or(0),
                "free some, or name a folder on a larger disk");

  const FileLock lock(workspace.store.lock_file(archive.sha256), archive.name);
  workspace.fetcher.copy(archive, workspace.store.download_folder(archive.sha256), file);
}

void edit_json_file(const Path& file, const std::function<void(Json&)>& change) {
  Json json =
      is_file(file) ? parse_json(read_file(file), file.string(), "remove it") : Json::object();
  change(json);
  write_file(file, dump_json(json));
}

// A manifest of what is there lets the mirror serve a project that has no lock yet.
void list_in_manifest(const Path& folder, const Archive& archive, const LockEntry& entry) {
  edit_json_file(
      folder / redist_folder(archive.product) / Manifest::file_name(archive.release),
      [&](Json& manifest) {
        Json leaf{{"relative_path", archive.relative_path}, {"sha256", archive.sha256}};
        if (archive.size) leaf["size"] = std::to_string(*archive.size);
        manifest[archive.name]["version"] = archive.version;
        Json& place = manifest[archive.name][entry.request.platform];
        const bool has_variants = archive.product != "cuda" && !place.contains("relative_path");
        (has_variants ? place["cuda" + entry.pin.cuda.first(1).str()] : place).update(leaf);
      });
}

// The packages of the compiler and the headers that an install on this machine is supplied with.
Archives supplied_packages(Workspace& workspace, const LockEntry& entry) {
  if (const auto installed = last_installation(workspace, entry.pin))
    return installed->compiler.archives;
  Installation planned;
  planned.entry = entry;
  if (planned.platform().windows() || !planned.runs_here()) return {};
  const auto warn = [&](const std::string& why) {
    report::warn(
        fmt::format("the mirror gets no host compiler for {}: {}", entry.pin.title(), why));
    return Archives();
  };
  const auto lacks_users_file = [&](const Archive& archive) {
    return archive.source == "files" && workspace.fetcher.local(archive) == nullptr;
  };
  if (std::any_of(entry.pin.archives.begin(), entry.pin.archives.end(), lacks_users_file) ||
      !can_create(workspace.prefix_folder / "file"))
    return warn("compilers cannot be tried here; run `cuda-provision install` first");
  workspace.prepare_prefix_folder();
  try {
    return find_host_compiler(workspace, planned, {entry.request}).archives;
  } catch (const Error& problem) {
    if (!problem.allows_next_source()) throw;
    return warn(problem.with_cause());
  }
}

// Lets the fetcher take micromamba from this machine, if that has the pinned bytes.
bool find_micromamba_here(Workspace& workspace, const Archive& micromamba) {
  for (const Path& file :
       {micromamba_file(workspace.store, micromamba), installed_conda_client()}) {
    if (is_file(file) && sha256_of_file(file) == micromamba.sha256) {
      workspace.fetcher.add_local(micromamba.sha256, file);
      return true;
    }
  }
  return false;
}

}  // namespace

Strings fill_mirror(Workspace& workspace, const std::vector<LockEntry>& entries, const Path& folder,
                    bool with_micromamba) {
  Strings paths;
  bool uses_conda = contains(workspace.sources.listed(), "conda");
  const auto add = [&](const Archive& archive) {
    const std::string path = server_path(archive);
    if (!contains(paths, path)) copy_to_mirror(workspace, archive, folder / path);
    add_once(paths, path);
    // The compiler's trial needs some of these, and must not download them again.
    if (workspace.fetcher.local(archive) == nullptr)
      workspace.fetcher.add_local(archive.sha256, folder / path);
    uses_conda |= archive.source == "conda";
  };
  for (const LockEntry& entry : entries) {
    for (const Archive& archive : entry.pin.archives) {
      const Path* local = workspace.fetcher.local(archive);
      if (archive.source == "files" && (local == nullptr || is_folder(*local))) {
        report::warn("the mirror lacks the " + archive.name +
                     " of ARCHIVES: name that file with --archive, or carry it yourself");
        continue;
      }
      add(archive);
      if (archive.source == "nvidia" && !archive.installer)
        list_in_manifest(folder, archive, entry);
    }
    std::map<std::string, Archives> compilers;
    for (const Archive& archive : supplied_packages(workspace, entry)) {
      add(archive);
      compilers[mirror_key_of(archive)].push_back(archive);
    }
    for (const auto& compiler : compilers) {
      edit_json_file(folder / mirror_compilers_file,
                     [&](Json& list) { list[compiler.first] = to_json(compiler.second); });
    }
  }
  if (with_micromamba || (uses_conda && has_pinned_micromamba(Platform::host()))) {
    const Archive micromamba = micromamba_archive(Platform::host());
    if (find_micromamba_here(workspace, micromamba) || with_micromamba) add(micromamba);
  }
  return paths;
}

}  // namespace provision
