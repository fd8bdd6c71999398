#include "user_files/user_files.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"
#include "catalog/releases.hpp"
#include "prefix/sonames.hpp"
#include "user_files/identify.hpp"

namespace provision {
namespace {

std::string remembered_hash(SavedResults& saved_results, const Path& path) {
  Strings stamps;
  for (const Path& file : is_folder(path) ? list_tree(path) : std::vector<Path>{path}) {
    std::error_code dangling;
    const os::FileInfo info = os::info(fs::canonical(file, dangling));
    stamps.push_back(fmt::format("{} {} {}", file.string(), info.size, info.modified_ns));
  }
  const std::string key = "hash-" + short_id(stamps);
  if (const auto known = saved_results.get(key)) return text_at(*known, "sha256");
  const report::Task task("Hashing " + path.filename().string());
  std::string sha256 = is_folder(path) ? sha256_of_folder(path) : sha256_of_file(path);
  saved_results.put(key, {{"sha256", sha256}});
  return sha256;
}

std::string shown_name(const Fetcher& fetcher, const Archive& archive) {
  const Path* path = fetcher.local(archive);
  return path == nullptr ? archive.name : path->filename().string();
}

struct UserFile {
  Archive archive;
  std::string name;
  FileContents contents;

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
  const FileContents& contents = file.contents;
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
  if (std::ranges::all_of(contents.files,
                          [](const auto& item) { return item.first.starts_with("licenses/"); })) {
    throw Error(
        file.name + " holds nothing for this toolkit",
        "it has no bin, include or lib folder with files for CUDA " + request.cuda.str(),
        "name a CUDA installer or a library's archive; a network installer holds no toolkit");
  }
  const Version wanted = request.cuda.numbers;
  if (!contents.cuda.overlaps(wanted))
    throw mismatch("CUDA " + contents.cuda.str(), "CUDA " + request.cuda.str());
  if (!contents.releases.empty() && std::ranges::none_of(contents.releases, [&](const Version& r) {
        return wanted.overlaps(r);
      })) {
    throw mismatch("part of CUDA " + contents.releases.front().str(), "CUDA " + request.cuda.str());
  }
  for (const auto& [product, version] : contents.products) {
    const WantedVersion asked = request.version_of(product);
    if (!version.overlaps(asked.numbers))
      throw mismatch(product_title(product) + " " + version.str(),
                     product_title(product) + " " + asked.str());
  }
}

Error mixed_releases(const std::string& cause) {
  return {"the files of ARCHIVES are from different releases", cause, "name files of one release"};
}

// Replaces `known` with `found` if that is more precise. Throws if they disagree.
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
      return !contains(releases, release) || !request.cuda.numbers.overlaps(release);
    });
    if (candidates.empty())
      throw mixed_releases(fmt::format("{} is from CUDA {}, and another file is not", file.name,
                                       releases.front().str()));
  }
  if (narrowed) merge_version(cuda, candidates.front(), "CUDA", files.back());
  return cuda;
}

void require_both_halves(const Component& product, const Plan& files, bool windows) {
  const Strings missing = missing_files(files, product.name, windows);
  if (missing.size() != 1) return;
  const bool lacks_headers = missing.front().starts_with("include/");
  throw Error(
      fmt::format(
          "ARCHIVES has {}'s {}", product.title,
          lacks_headers ? "libraries but not its headers" : "headers but not its libraries"),
      product.title + "'s packages come as a run-time one and a -dev one",
      fmt::format("add the matching {} package to ARCHIVES", lacks_headers ? "-dev" : "run-time"));
}

Strings components_in(const Plan& files, bool windows) {
  Strings names;
  for (const Component& component : components()) {
    const bool has_its_files =
        component.required.empty()
            ? std::ranges::any_of(
                  files, [&](const auto& item) { return owner_of(item.first) == &component; })
            : missing_files(files, component.name, windows).empty();
    if (has_its_files) names.push_back(component.name);
  }
  return names;
}

// Sorted in the order in which they are applied: a patch comes after its installer and after older
// patches.
std::vector<UserFile> identify_user_files(Store& store, Fetcher& fetcher, const Archives& archives,
                                          const Request& request) {
  const Platform& platform = Platform::named(request.platform);
  const Strings wanted =
      with_dependencies(request.component_names(), request.cuda.numbers, platform);
  std::vector<UserFile> files;
  for (const StoredArchive& stored : add_to_store(store, fetcher, archives, wanted)) {
    files.push_back({stored.archive, shown_name(fetcher, stored.archive),
                     identify(stored, platform, request.cuda.numbers)});
    check_against_request(files.back(), request);
  }
  std::ranges::sort(files, [](const UserFile& a, const UserFile& b) {
    return std::tuple(!a.has_nvcc(), a.newest_library(), a.archive.sha256) <
           std::tuple(!b.has_nvcc(), b.newest_library(), b.archive.sha256);
  });
  return files;
}

Archive locked_form(const UserFile& file, const Version& cuda, bool windows) {
  const ProductVersions& held = file.contents.products;
  const bool is_a_products = !file.has_nvcc() && !held.empty();
  Archive archive = file.archive;
  archive.name = archive.product = archive.file = is_a_products ? held.begin()->first : "cuda";
  archive.version = (is_a_products ? held.begin()->second : cuda).str();
  archive.components = components_in(file.contents.files, windows);
  return archive;
}

void adopt_versions(Request& request, const Pin& from_user) {
  if (from_user.cuda.size() > request.cuda.numbers.size())
    request.cuda = WantedVersion::of(from_user.cuda);
  for (WantedComponent& wanted : request.components) {
    if (from_user.products.contains(wanted.name))
      wanted.version = WantedVersion::of(from_user.products.at(wanted.name));
  }
}

}  // namespace

Archives hash_user_files(SavedResults& saved_results, Fetcher& fetcher,
                         const std::vector<Path>& paths) {
  Archives archives;
  for (const Path& path : paths) {
    if (!is_file(path) && !is_folder(path)) continue;
    Archive archive{.origin = UsersFile{},
                    .name = "archive",
                    .version = "",
                    .sha256 = remembered_hash(saved_results, normal_path(path))};
    if (is_file(path)) archive.size = fs::file_size(path);
    fetcher.add_local(archive.sha256, normal_path(path));
    if (!contains(archives, archive)) archives.push_back(archive);
  }
  return archives;
}

Pin read_user_files(Store& store, Fetcher& fetcher, const Archives& archives, Request& request) {
  const bool windows = Platform::named(request.platform).windows();
  const std::vector<UserFile> files = identify_user_files(store, fetcher, archives, request);
  Pin from_user{release_of(files, request)};
  Plan all;
  Plan apart;  // the files that did not come bundled with nvcc
  for (const UserFile& file : files) {
    const FileContents& contents = file.contents;
    all.insert(contents.files.begin(), contents.files.end());
    if (!file.has_nvcc()) apart.insert(contents.files.begin(), contents.files.end());
    for (const auto& [product, version] : contents.products) {
      if (!file.has_nvcc() || request.names(product))
        merge_version(from_user.products[product], version, product_title(product), file);
    }
    from_user.archives.push_back(locked_form(file, from_user.cuda, windows));
  }
  for (const Component* product : products())
    require_both_halves(*product, request.names(product->name) ? all : apart, windows);
  from_user.components = components_in(all, windows);
  for (const std::string& name : components_in(apart, windows)) {
    if (!request.names(name)) request.add({name});
  }
  adopt_versions(request, from_user);
  return from_user;
}

void check_user_products(Store& store, Fetcher& fetcher, const Pin& pin, const Platform& platform) {
  for (const Archive& archive : pin.archives) {
    if (!archive.is_users_file() || pin.products.empty()) continue;
    const StoredArchive stored = add_to_store(store, fetcher, {archive}, {}).front();
    const Plan files = identify(stored, platform, pin.cuda).files;
    for (const auto& [name, version] : pin.products) {
      const Component& product = *find_component(name);
      const Version built_for = cuda_of_product(product, stored, files);
      if (built_for.first(built_for.part(0) < 11 ? 2 : 1).covers(pin.cuda)) continue;
      throw Error(
          fmt::format("{} is a {} for another CUDA", shown_name(fetcher, archive), product.title),
          fmt::format("it holds {} {} for CUDA {}, and the toolkit is CUDA {}", product.title,
                      version.str(), built_for.str(), pin.cuda.first(2).str()),
          fmt::format("download a {} for CUDA {}, or use VERSION {}", product.title,
                      pin.cuda.part(0), built_for.str()));
    }
  }
}

}  // namespace provision
