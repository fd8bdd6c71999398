#include "lock/entry.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "catalog/components.hpp"
#include "source/server.hpp"

namespace provision {
namespace {

// Reads a field that may only have harmless characters, because it goes into file names and onto
// the command lines of package clients.
std::string plain_word(const Json& object, const std::string& key, bool required,
                       std::string_view also = "") {
  std::string word = text_at(object, key);
  const bool plain = std::ranges::all_of(word, [&](unsigned char c) {
    return std::isalnum(c) != 0 || has_text("_.+-~", std::string(1, static_cast<char>(c))) ||
           also.find(static_cast<char>(c)) != std::string_view::npos;
  });
  if (!plain || word.starts_with('-') || word.starts_with('.') || (required && word.empty())) {
    throw_damaged(fmt::format("'{}' is not a valid {} for an archive", word.substr(0, 80), key));
  }
  return word;
}

const Json& limited_list(const Json& list) {
  if (!list.is_array() || list.size() > max_entry_items)
    throw_damaged(
        fmt::format("a list is none, or has more than the limit of {} items", max_entry_items));
  return list;
}

// A lock may use NVIDIA's name for a component that was not in the catalog when the lock was
// written.
Strings component_names_from_json(const Json& list) {
  Strings names = limited_list(list).get<Strings>();
  for (std::string& name : names) {
    if (const Component* known = find_component(name)) name = known->name;
  }
  return names;
}

decltype(Archive::origin) origin_from_json(const Json& item) {
  const std::string source = text_at(item, "source");
  const std::string build = plain_word(item, "build", false, "/");
  const std::string path = text_at(item, "relative_path");
  switch (source_named(source).value_or(SourceKind::micromamba)) {
    case SourceKind::nvidia:
      if (item.value("installer", false)) return UnlistedFile{path};
      return RedistArchive{path};
    case SourceKind::conda:
      return CondaBuild{build.substr(0, build.find('/')), text_after(build, "/", "")};
    case SourceKind::pip:
      return Wheel{build};
    case SourceKind::apt:
      return AptPackage{build, plain_word(item, "distribution", false)};
    case SourceKind::files:
      return UsersFile{};
    case SourceKind::micromamba:
      break;
  }
  throw_damaged("'" + source + "' is not a source");
}

Json origin_json(const Archive& archive) {
  if (const auto* redist = archive.from<RedistArchive>())
    return {{"relative_path", redist->relative_path}};
  if (const auto* installer = archive.from<UnlistedFile>())
    return {{"relative_path", installer->path}, {"installer", true}};
  if (const auto* conda = archive.from<CondaBuild>())
    return {{"build", conda->subdir + "/" + conda->build}};
  if (const auto* wheel = archive.from<Wheel>()) return {{"build", wheel->platform}};
  if (const auto* package = archive.from<AptPackage>())
    return {{"build", package->architecture}, {"distribution", package->distribution}};
  return Json::object();
}

// Format 1 has a key such as cudnn_version for products with a keyword. Other products' versions
// come from their archives.
ProductVersions product_versions_from_json(const Json& entry, const Archives& archives) {
  ProductVersions versions;
  for (const Component* product : products()) {
    std::string text = text_at(entry.value("products", Json::object()), product->name);
    if (text.empty()) text = text_at(entry, product->name + "_version");
    for (const Archive& archive : archives) {
      if (text.empty() && archive.product == product->name) text = archive.version;
    }
    if (!Version::leading(text).empty()) versions[product->name] = Version::leading(text);
  }
  return versions;
}

bool answers_its_request(const LockEntry& entry) {
  const Request& request = entry.request;
  const Pin& pin = entry.pin;
  const auto is_met = [&](const WantedComponent& wanted) {
    if (find_component(wanted.name) != nullptr && !entry.pin.has(wanted.name)) return false;
    // A product that came from the user's files may have no known version.
    const Version pinned = pin.product_version(wanted.name);
    const bool needs_version = is_product(wanted.name) && request.archives == 0;
    return pinned.empty() ? !needs_version
                          : request.version_of(wanted.name).numbers.overlaps(pinned);
  };
  return !pin.cuda.empty() && request.cuda.numbers.overlaps(pin.cuda) &&
         std::ranges::all_of(request.components, is_met);
}

}  // namespace

void throw_damaged(const std::string& cause) { throw Error("it is damaged", cause, ""); }

Json to_json(const Archive& archive) {
  Json json = origin_json(archive);
  json.update({{"source", name_of(archive.source())},
               {"name", archive.name},
               {"version", archive.version},
               {"product", archive.product},
               {"sha256", archive.sha256},
               {"size", archive.size ? Json(*archive.size) : Json()},
               {"components", archive.components}});
  if (!archive.release.empty()) json["release"] = archive.release;
  if (!archive.file.empty()) json["file"] = archive.file;
  if (has_valid_ranges(archive))
    json["partial"] = to_json(archive.partial.value_or(PartialDownload()));
  return json;
}

Json to_json(const Archives& archives) {
  Json list = Json::array();
  for (const Archive& archive : archives) list.push_back(to_json(archive));
  return list;
}

Json to_json(const Request& request) {
  Json json{{"cuda", request.cuda.str()}, {"components", Json::array()}};
  for (const WantedComponent& component : request.components)
    json["components"].push_back(component.str());
  if (request.archives != 0) json["archives"] = request.archives;
  return json;
}

Json to_json(const LockEntry& entry) {
  Json json{{"request", to_json(entry.request)},
            {"platform", entry.request.platform},
            {"cuda_version", entry.pin.cuda.str()},
            {"components", entry.pin.components},
            {"archives", to_json(entry.pin.archives)}};
  for (const auto& [product, version] : entry.pin.products)
    json["products"][product] = version.str();
  for (const auto& [platform, archives] : entry.pin.tools)
    json["tools"][platform] = to_json(archives);
  return json;
}

Archive archive_from_json(const Json& item) {
  Archive archive{.origin = origin_from_json(item),
                  .name = plain_word(item, "name", true),
                  .version = plain_word(item, "version", false, ":"),
                  .product = plain_word(item, "product", true),
                  .release = plain_word(item, "release", false),
                  .file = plain_word(item, "file", false, "%"),
                  .sha256 = text_at(item, "sha256"),
                  .components = component_names_from_json(item.value("components", Json::array()))};
  if (const Json size = item.value("size", Json()); !size.is_null())
    archive.size = size.get<uint64_t>();
  if (item.contains("partial")) archive.partial = partial_from_json(item.at("partial"));
  if (!is_sha256(archive.sha256)) throw_damaged(archive.name + " has no valid sha256");
  if (!archive.is_users_file()) server_path(archive);
  return archive;
}

Archives archives_from_json(const Json& list) {
  Archives archives;
  for (const Json& item : limited_list(list)) archives.push_back(archive_from_json(item));
  return archives;
}

Request request_from_json(const Json& asked, const std::string& platform) {
  Request request{.cuda = WantedVersion::parse(text_at(asked, "cuda"), "CUDA"),
                  .platform = Platform::named(platform).name,
                  .archives = asked.value("archives", size_t{0})};
  for (const Json& spelling : limited_list(asked.at("components")))
    request.add(WantedComponent::parse(spelling.get<std::string>()));
  // Format 1 stores these as keys of their own, such as "cudnn".
  for (const Component* product : keyword_products()) {
    if (const std::string version = text_at(asked, product->name); !version.empty())
      request.add({product->name, false, WantedVersion::parse(version, product->title)});
  }
  return request;
}

LockEntry entry_from_json(const Json& entry) {
  LockEntry result{request_from_json(entry.at("request"), text_at(entry, "platform")),
                   {.cuda = Version::leading(text_at(entry, "cuda_version")),
                    .components = component_names_from_json(entry.at("components")),
                    .archives = archives_from_json(entry.at("archives"))}};
  result.pin.products = product_versions_from_json(entry, result.pin.archives);
  const Json tools = entry.value("tools", Json::object());
  for (const auto& [platform, archives] : tools.items()) {
    Archives& programs = result.pin.tools[Platform::named(platform).name] =
        archives_from_json(archives);
    for (Archive& archive : programs) archive.partial.reset();
  }
  if (!answers_its_request(result))
    throw_damaged(
        fmt::format("its entry for {} pins {}", result.request.flags(), result.pin.title()));
  return result;
}

Json version_keys(const Pin& pin) {
  Json json{{"cuda_version", pin.cuda.str()}};
  for (const Component* product : keyword_products())
    json[product->name + "_version"] = text_or_null(pin.product_version(product->name).str());
  return json;
}

}  // namespace provision
