#include "flow/user_files.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"
#include "catalog/releases.hpp"
#include "prefix/identify.hpp"
#include "prefix/sonames.hpp"

namespace provision {
namespace {

std::string remembered_hash(Facts& facts, const Path& path) {
  Strings stamps;
  for (const Path& file : is_folder(path) ? list_tree(path) : std::vector<Path>{path}) {
    std::error_code dangling;
    const os::FileInfo info = os::info(fs::canonical(file, dangling));
    stamps.push_back(fmt::format("{} {} {}", file.string(), info.size, info.modified_ns));
  }
  const std::string key = "hash-" + short_id(stamps);
  if (const auto known = facts.get(key)) return text_at(*known, "sha256");
  const report::Task task("Hashing " + path.filename().string());
  std::string sha256 = is_folder(path) ? sha256_of_folder(path) : sha256_of_file(path);
  facts.put(key, {{"sha256", sha256}});
  return sha256;
}

std::string shown_name(const Workspace& workspace, const Archive& archive) {
  const Path* path = workspace.fetcher.local(archive);
  return path == nullptr ? archive.name : path->filename().string();
}

struct UserFile {
  Archive archive;
  std::string name;
  Contents contents;

  [[nodiscard]] bool has_nvcc() const {
    return contents.files.contains("bin/nvcc") || contents.files.contains("bin/nvcc.exe");
  }
  [[nodiscard]] Version newest_library() const {
    Version newest;
    for (const auto& item : contents.files) newest = std::max(newest, version_in_name(item.first));
    return newest;
  }
};

void check_against_request(const UserFile& file, const Request& request) {
  const Contents& contents = file.contents;
  const auto mismatch = [&](const std::string& holds, const std::string& asked) {
    return Error(fmt::format("{} is not the version asked for", file.name),
                 fmt::format("it holds {}, and the request is for {}", holds, asked),
                 "correct the version in the request, or name another file in ARCHIVES");
  };
  if (!contents.foreign_platform.empty()) {
    throw Error(file.name + " is for another platform",
                fmt::format("it is built for {}, and the target is {}", contents.foreign_platform,
                            request.platform),
                "download the file for " + request.platform);
  }
  if (std::all_of(contents.files.begin(), contents.files.end(),
                  [](const auto& item) { return item.first.starts_with("licenses/"); })) {
    throw Error(file.name + " holds nothing for this toolkit",
                "it has no bin, include or lib folder with files for CUDA " + request.cuda,
                "name a CUDA installer or a cuDNN archive; a network installer holds no toolkit");
  }
  const Version wanted = request.cuda_version();
  if (!contents.cuda.overlaps(wanted))
    throw mismatch("CUDA " + contents.cuda.str(), "CUDA " + request.cuda);
  if (!contents.releases.empty() &&
      std::none_of(contents.releases.begin(), contents.releases.end(),
                   [&](const Version& r) { return wanted.overlaps(r); })) {
    throw mismatch("part of CUDA " + contents.releases.front().str(), "CUDA " + request.cuda);
  }
  if (!contents.cudnn.overlaps(request.product_version("cudnn")))
    throw mismatch("cuDNN " + contents.cudnn.str(), "cuDNN " + request.cudnn);
}

Error mixed_releases(const std::string& cause) {
  return {"the files of ARCHIVES are from different releases", cause, "name files of one release"};
}

// Narrows `known` to `found`, which must agree with it.
void merge_version(Version& known, const Version& found, const std::string& product,
                   const UserFile& file) {
  if (!known.overlaps(found)) {
    throw mixed_releases(fmt::format("{} holds {} {}, and another file {}", file.name, product,
                                     found.str(), known.str()));
  }
  if (found.size() > known.size()) known = found;
}

Version release_of(const std::vector<UserFile>& files, const Request& request) {
  Version cuda;
  Versions candidates = known_releases("cuda");
  bool narrowed = false;
  for (const UserFile& file : files) {
    merge_version(cuda, file.contents.cuda, "CUDA", file);
    Versions releases = file.contents.releases;
    for (const Installer& installer : installers()) {
      if (installer.product == "cuda" && installer.sha256 == file.archive.sha256)
        releases = {installer.version};
    }
    if (releases.empty()) continue;
    narrowed = true;
    std::erase_if(candidates, [&](const Version& release) {
      return !contains(releases, release) || !request.cuda_version().overlaps(release);
    });
    if (candidates.empty())
      throw mixed_releases(fmt::format("{} is from CUDA {}, and another file is not", file.name,
                                       releases.front().str()));
  }
  if (narrowed) merge_version(cuda, candidates.front(), "CUDA", files.back());
  return cuda;
}

void require_both_cudnn_halves(const Plan& all, bool windows) {
  const Strings missing = missing_files(all, "cudnn", windows);
  if (missing.size() != 1) return;
  const bool lacks_headers = missing.front().starts_with("include/");
  throw Error(
      lacks_headers ? "ARCHIVES has cuDNN's libraries but not its headers"
                    : "ARCHIVES has cuDNN's headers but not its libraries",
      "cuDNN's packages come as a run-time one and a -dev one",
      fmt::format("add the matching {} package to ARCHIVES", lacks_headers ? "-dev" : "run-time"));
}

Strings components_in(const Plan& files, bool windows) {
  Strings names;
  for (const Component& component : components()) {
    const bool has_its_files =
        component.required.empty()
            ? std::any_of(files.begin(), files.end(),
                          [&](const auto& item) { return owner_of(item.first) == &component; })
            : missing_files(files, component.name, windows).empty();
    if (has_its_files) names.push_back(component.name);
  }
  return names;
}

}  // namespace

Archives hash_user_files(Workspace& workspace, const std::vector<Path>& paths) {
  Archives archives;
  for (const Path& path : paths) {
    if (!is_file(path) && !is_folder(path)) continue;
    Archive archive{.source = "files",
                    .name = "archive",
                    .version = "",
                    .sha256 = remembered_hash(workspace.facts, normal_path(path))};
    if (is_file(path)) archive.size = fs::file_size(path);
    workspace.facts.put("user-file-" + archive.sha256, Json::object());
    workspace.fetcher.add_local(archive.sha256, normal_path(path));
    if (!contains(archives, archive)) archives.push_back(archive);
  }
  return archives;
}

Pin read_user_files(Workspace& workspace, const Archives& archives, Request& request) {
  const Platform& platform = Platform::named(request.platform);
  std::vector<UserFile> files;
  for (const Stored& stored :
       take_in(workspace.store, workspace.fetcher, archives,
               with_dependencies(request.component_names(), request.cuda_version(), platform))) {
    files.push_back({stored.archive, shown_name(workspace, stored.archive),
                     identify(stored, platform, request.cuda_version())});
    check_against_request(files.back(), request);
  }
  // A patch goes over its installer, and over older patches, in whatever order they were named.
  std::sort(files.begin(), files.end(), [](const UserFile& a, const UserFile& b) {
    return std::tuple(!a.has_nvcc(), a.newest_library(), a.archive.sha256) <
           std::tuple(!b.has_nvcc(), b.newest_library(), b.archive.sha256);
  });

  Pin supplied{release_of(files, request), {}, {}, {}};
  Plan all;
  Plan apart;
  for (UserFile& file : files) {
    const Contents& contents = file.contents;
    all.insert(contents.files.begin(), contents.files.end());
    if (!file.has_nvcc()) apart.insert(contents.files.begin(), contents.files.end());
    if (!file.has_nvcc() || !request.cudnn.empty())
      merge_version(supplied.cudnn, contents.cudnn, "cuDNN", file);
    const bool is_cudnn = !file.has_nvcc() && !contents.cudnn.empty();
    file.archive.name = file.archive.product = is_cudnn ? "cudnn" : "cuda";
    file.archive.version = (is_cudnn ? contents.cudnn : supplied.cuda).str();
    file.archive.file = file.archive.name;
    file.archive.components = components_in(contents.files, platform.windows());
    supplied.archives.push_back(file.archive);
  }
  require_both_cudnn_halves(request.cudnn.empty() ? apart : all, platform.windows());
  supplied.components = components_in(all, platform.windows());
  for (const std::string& name : components_in(apart, platform.windows())) {
    if (name != "cudnn") add_once(request.components, name);
  }
  if (!supplied.cudnn.empty()) request.cudnn = supplied.cudnn.str();
  return supplied;
}

void check_user_cudnn(Workspace& workspace, const Pin& pin, const Platform& platform) {
  for (const Archive& archive : pin.archives) {
    if (archive.source != "files" || !pin.has("cudnn")) continue;
    const Version built_for =
        identify(take_in(workspace.store, workspace.fetcher, {archive}, {}).front(), platform,
                 pin.cuda)
            .cudnn_cuda;
    if (built_for.first(built_for.part(0) < 11 ? 2 : 1).covers(pin.cuda)) continue;
    throw Error(fmt::format("{} is a cuDNN for another CUDA", shown_name(workspace, archive)),
                fmt::format("it holds cuDNN {} for CUDA {}, and the toolkit is CUDA {}",
                            pin.cudnn.str(), built_for.str(), pin.cuda.first(2).str()),
                fmt::format("download a cuDNN for CUDA {}, or use VERSION {}", pin.cuda.part(0),
                            built_for.str()));
  }
}

}  // namespace provision
