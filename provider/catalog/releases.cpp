#include "catalog/releases.hpp"

#include "base/json.hpp"
#include "base/resource.hpp"

namespace provision {
namespace {

const Json& release_table() {
  static const Json table = Json::parse(resource("provider/catalog/data/releases.json"));
  return table;
}

const Json& product_table() {
  static const Json table = Json::parse(resource("provider/catalog/data/products.json"));
  return table;
}

Versions file_versions(const std::string& product) {
  Versions versions;
  for (const std::string& text :
       product_table().value(product, Json::object()).value("file_versions", Strings()))
    versions.push_back(Version::leading(text));
  return versions;
}

}  // namespace

Versions known_labels(const std::string& product) {
  Versions labels;
  if (product == "cuda") {
    for (const auto& row : release_table().items()) labels.push_back(Version::leading(row.key()));
  } else {
    for (const Json& label : product_table().at(product).at("labels")) {
      labels.push_back(Version::leading(label.get<std::string>()));
    }
  }
  return newest_first(labels);
}

Versions known_releases(const std::string& product) {
  Versions releases = known_labels(product);
  for (const Version& version : file_versions(product)) releases.push_back(version.first(3));
  for (const Installer& installer : installers()) {
    if (installer.product == product) releases.push_back(installer.version.first(3));
  }
  return newest_first(releases);
}

Version component_version(const Version& release, const std::string& component) {
  const auto row = release_table().find(release.str());
  return row == release_table().end() ? Version() : Version::leading(text_at(*row, component));
}

Versions releases_holding(const std::string& component, const Version& version) {
  Versions releases = known_labels("cuda");
  std::erase_if(releases, [&](const Version& release) {
    return component_version(release, component) != version;
  });
  return releases;
}

Versions cuda_series_of(const std::string& product, const Version& version) {
  Versions all;
  for (const auto& [series, ends] : product_table().at(product).at("cuda").items()) {
    const VersionRange range{Version::leading(ends[0].get<std::string>()),
                             Version::leading(ends[1].get<std::string>())};
    if (range.has(version)) all.push_back(Version::leading(series));
  }
  std::ranges::sort(all);
  return all;
}

bool may_have_build(const std::string& product, const Version& version, const Version& cuda) {
  const Versions built_for = cuda_series_of(product, version);
  return cuda.part(0) > known_labels("cuda").front().part(0) ||
         std::ranges::any_of(built_for,
                             [&](const Version& series) { return series.overlaps(cuda); });
}

Strings label_spellings(const std::string& product) {
  return product == "cuda" ? Strings() : product_table().at(product).at("labels").get<Strings>();
}

bool predates_manifests(const std::string& product, const Version& release) {
  const Versions labels = known_labels(product);
  return std::ranges::any_of(
             installers(),
             [&](const Installer& installer) { return installer.product == product; }) &&
         (labels.empty() || release < labels.back());
}

bool is_listed_in_part(const std::string& product) {
  return product != "cuda" && product_table().at(product).value("listed_in_part", false);
}

std::string file_pattern_of(const std::string& product, const Platform& platform) {
  return text_at(product_table().at(product).value("file_patterns", Json::object()), platform.name);
}

Version full_file_version(const std::string& product, const Version& release) {
  for (const Version& version : file_versions(product)) {
    if (release.covers(version)) return version;
  }
  return release;
}

std::string path_on_portal(const std::string& path) {
  for (const auto& [name, product] : product_table().items()) {
    if (product.contains("portal_folder") &&
        path.starts_with(text_at(product, "plain_files_below") + "/"))
      return text_at(product, "portal_folder") + "/" + path;
  }
  const bool is_there = std::ranges::any_of(installers(), [&](const Installer& installer) {
    return installer.on_portal && installer.path == path;
  });
  return is_there ? path : "";
}

bool serves_whole_major(const std::string& product, const Version& version, const Version& cuda) {
  return cuda.part(0) >= 11 &&
         version >= Version::leading(text_at(product_table().at(product), "whole_major_from"));
}

const std::vector<Installer>& installers() {
  static const std::vector<Installer> all = [] {
    std::vector<Installer> rows;
    for (const Json& row : Json::parse(resource("provider/catalog/data/installers.json"))) {
      rows.push_back({text_at(row, "product"), Version::leading(text_at(row, "version")),
                      Version::leading(text_at(row, "cuda")), text_at(row, "platform"),
                      text_at(row, "path"), row.value("portal", false), row.value("patch", false),
                      text_at(row, "sha256"), text_at(row, "md5")});
      if (row.contains("size")) rows.back().size = row.at("size").get<uint64_t>();
    }
    return rows;
  }();
  return all;
}

}  // namespace provision
