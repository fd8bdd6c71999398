#include "flow/mirror.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "flow/install.hpp"
#include "host/candidates.hpp"
#include "host/choose.hpp"

namespace provision {
namespace {

void copy_to_mirror(Workspace& workspace, const Archive& archive, const Path& file) {
  if (is_file(file) && sha256_of_file(file) == archive.sha256) return;
  workspace.store.require_writable("room to download " + archive.file);
  workspace.fetcher.announce_licences({archive});
  fs::create_directories(file.parent_path());
  require_space(file.parent_path(), archive.size.value_or(0),
                "free some, or name a folder on a larger disk");

  report::Task task("Copying " + archive.file, archive.size.value_or(0));
  const FileLock lock(workspace.store.lock_file(archive.sha256), archive.name);
  const Path draft = Path(file) += ".part";
  const Path downloads = workspace.store.download_folder(archive.sha256);
  try {
    workspace.fetcher.read(archive, downloads, [&](Blob& blob) {
      const os::File out(draft, os::File::Mode::replace);
      blob.for_each_chunk([&](std::string_view bytes) {
        out.write(bytes);
        task.reach(out.size());
      });
      out.flush();
    });
  } catch (...) {
    remove_tree(draft);
    throw;
  }
  fs::rename(draft, file);
  remove_tree(downloads);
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

// What an install here has supplied; before any install, what it would have to.
Archives compiler_for(Workspace& workspace, const LockEntry& entry) {
  if (const auto installed = last_installation(workspace, entry.pin))
    return installed->compiler.archives;
  const Platform& platform = Platform::named(entry.request.platform);
  if (platform.windows() || !platform.same_machine(Platform::host())) return {};
  const auto compilers = installed_compilers(platform, workspace.facts);
  if (std::any_of(compilers.begin(), compilers.end(), [&](const auto& c) {
        return c.family == "gcc" && is_listed_for(c, entry.pin.cuda);
      }))
    return {};
  Supplier supplier(workspace.sources, workspace.fetcher, workspace.store, workspace.facts,
                    workspace.prefix_folder);
  for (const int major : gcc_majors_to_supply(entry.pin.cuda, 0)) {
    for (PackageSource* source : supplier.sources()) {
      try {
        return supplier.gcc_archives(*source, major, platform);
      } catch (const Error& problem) {
        if (!problem.allows_next_source()) throw;
        report::detail(problem.what());
      }
    }
  }
  report::warn("the mirror gets no host compiler for " + entry.pin.title() +
               ", as neither apt nor conda has one here");
  return {};
}

}  // namespace

Strings fill_mirror(Workspace& workspace, const std::vector<LockEntry>& entries,
                    const Path& folder) {
  Strings paths;
  const auto add = [&](const Archive& archive) {
    const std::string path = server_path(archive);
    if (!contains(paths, path)) copy_to_mirror(workspace, archive, folder / path);
    add_once(paths, path);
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
    for (const Archive& archive : compiler_for(workspace, entry)) {
      add(archive);
      compilers[Supplier::key_of(archive)].push_back(archive);
    }
    for (const auto& compiler : compilers) {
      edit_json_file(folder / mirror_compilers_file,
                     [&](Json& list) { list[compiler.first] = to_json(compiler.second); });
    }
  }
  return paths;
}

}  // namespace provision
