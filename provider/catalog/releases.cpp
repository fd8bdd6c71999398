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

std::vector<int> cuda_majors_of(const std::string& product, const Version& version) {
  std::vector<int> majors;
  for (const auto& [major, range] : product_table().at(product).at("cuda").items()) {
    const Version oldest = Version::leading(range[0].get<std::string>());
    const Version newest = Version::leading(range[1].get<std::string>());
    if ((version >= oldest || version.covers(oldest)) &&
        (version <= newest || newest.covers(version))) {
      majors.push_back(std::stoi(major));
    }
  }
  std::sort(majors.begin(), majors.end());
  return majors;
}

bool may_have_build(const std::string& product, const Version& version, const Version& cuda) {
  return cuda.part(0) > known_labels("cuda").front().part(0) ||
         contains(cuda_majors_of(product, version), cuda.part(0));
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
    }
    return rows;
  }();
  return all;
}

}  // namespace provision
