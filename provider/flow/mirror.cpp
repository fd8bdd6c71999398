#include "flow/mirror.hpp"

#include <fmt/format.h>

#include <set>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "flow/compiler.hpp"
#include "flow/prefixes.hpp"
#include "host/offers.hpp"
#include "source/micromamba.hpp"
#include "store/fetched_client.hpp"

namespace provision {
namespace {

void copy_to_mirror(ArchiveServices services, const Archive& archive, const Path& file) {
  if (is_file(file) && sha256_of_file(file) == archive.sha256) return;
  services.store.require_writable("room to download " + archive.file);
  services.fetcher.announce({archive});
  make_folders(file.parent_path());
  require_space(file.parent_path(), archive.size.value_or(0),
                "free some, or name a folder on a larger disk");

  const FileLock lock(services.store.lock_file(archive.sha256), archive.name);
  services.fetcher.copy(archive, services.store.download_folder(archive.sha256), file);
}

void edit_json_file(const Path& file, const std::function<void(Json&)>& change) {
  Json json =
      is_file(file) ? parse_json(read_file(file), file.string(), "remove it") : Json::object();
  change(json);
  write_file(file, dump_json(json));
}

// With a manifest of its archives, the mirror also works for a project that has no lock yet.
void list_in_manifest(const Path& folder, const Archive& archive, const std::string& platform,
                      const Version& cuda) {
  edit_json_file(
      folder / redist_folder(archive.product) / Manifest::file_name(archive.release),
      [&](Json& manifest) {
        Json leaf{{"relative_path", std::get<RedistArchive>(archive.origin).relative_path},
                  {"sha256", archive.sha256}};
        if (archive.size) leaf["size"] = std::to_string(*archive.size);
        manifest[archive.name]["version"] = archive.version;
        Json& place = manifest[archive.name][platform];
        const bool has_variants = archive.product != "cuda" && !place.contains("relative_path");
        (has_variants ? place["cuda" + cuda.first(1).str()] : place).update(leaf);
      });
}

// The packages of the compiler and headers that an install on this machine would be supplied with.
Archives supplied_packages(ArchiveServices services, const Project& project,
                           const LockEntry& entry) {
  if (const auto installed = last_installation(project.prefix_folder, entry.pin))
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
    return archive.is_users_file() && services.fetcher.local(archive) == nullptr;
  };
  if (std::ranges::any_of(entry.pin.archives, lacks_users_file) ||
      !can_create(project.prefix_folder / "file"))
    return warn("compilers cannot be tried here; run `cuda-provision install` first");
  project.prepare_prefix_folder();
  const PrefixFolderInUse in_use(project.prefix_folder);
  try {
    return find_host_compiler(services, project.prefix_folder, planned, {}).archives;
  } catch (const Error& problem) {
    if (!problem.allows_next_source()) throw;
    return warn(problem.with_cause());
  }
}

// Lets the fetcher use this machine's micromamba, if it has the pinned hash.
bool find_micromamba_here(ArchiveServices services, const Archive& micromamba) {
  for (const Path& file : {micromamba_file(services.store, micromamba), installed_conda_client()}) {
    if (is_file(file) && sha256_of_file(file) == micromamba.sha256) {
      services.fetcher.add_local(micromamba.sha256, file);
      return true;
    }
  }
  return false;
}

class MirrorFiller {
 public:
  MirrorFiller(ArchiveServices services, const Path& folder)
      : services_(services),
        folder_(folder),
        uses_conda_(services.sources.lists(SourceKind::conda)) {}

  [[nodiscard]] Strings paths() const { return {paths_.begin(), paths_.end()}; }

  void add_toolkit(const Archives& archives, const std::string& platform, const Version& cuda) {
    for (const Archive& archive : archives) {
      const Path* local = services_.fetcher.local(archive);
      if (archive.is_users_file() && (local == nullptr || is_folder(*local))) {
        report::warn("the mirror lacks the " + archive.name +
                     " of ARCHIVES: name that file with --archive, or carry it yourself");
        continue;
      }
      add(archive);
      if (archive.from<RedistArchive>() != nullptr)
        list_in_manifest(folder_, archive, platform, cuda);
    }
  }

  void add_compilers(const Archives& archives) {
    Archives absent = archives;
    std::erase_if(absent,
                  [&](const Archive& archive) { return is_file(folder_ / server_path(archive)); });
    services_.fetcher.announce(absent);
    std::map<std::string, Archives> compilers;
    for (const Archive& archive : archives) {
      add(archive);
      compilers[mirror_key_of(archive)].push_back(archive);
    }
    for (const auto& compiler : compilers) {
      edit_json_file(folder_ / mirror_compilers_file,
                     [&](Json& list) { list[compiler.first] = to_json(compiler.second); });
    }
  }

  void add_micromamba(bool was_asked_for) {
    if (!was_asked_for && !(uses_conda_ && has_pinned_micromamba(Platform::host()))) return;
    const Archive micromamba = micromamba_archive(Platform::host());
    if (find_micromamba_here(services_, micromamba) || was_asked_for) add(micromamba);
  }

 private:
  void add(const Archive& archive) {
    const std::string path = server_path(archive);
    if (paths_.insert(path).second) copy_to_mirror(services_, archive, folder_ / path);
    // The trial compile needs some of these archives, and should not download them again.
    if (services_.fetcher.local(archive) == nullptr)
      services_.fetcher.add_local(archive.sha256, folder_ / path);
    uses_conda_ |= archive.source() == SourceKind::conda;
  }

  ArchiveServices services_;
  const Path& folder_;
  bool uses_conda_;
  std::set<std::string> paths_;
};

}  // namespace

Strings fill_mirror(ArchiveServices services, const Project& project,
                    const std::vector<LockEntry>& entries, const Path& folder,
                    bool with_micromamba) {
  Archives absent;
  for (const LockEntry& entry : entries) append(absent, entry.pin.all_archives());
  std::erase_if(absent, [&](const Archive& archive) {
    return archive.is_users_file() || is_file(folder / server_path(archive));
  });
  for (Archive& archive : absent) archive.partial.reset();  // a mirror holds whole archives
  services.fetcher.announce(absent);
  MirrorFiller filler(services, folder);
  for (const LockEntry& entry : entries) {
    const Pin& pin = entry.pin;
    filler.add_toolkit(pin.archives, entry.request.platform, pin.cuda);
    for (const auto& [platform, tools] : pin.tools) filler.add_toolkit(tools, platform, pin.cuda);
    filler.add_compilers(supplied_packages(services, project, entry));
  }
  filler.add_micromamba(with_micromamba);
  return filler.paths();
}

}  // namespace provision
