#include "catalog/suites.hpp"

#include "base/json.hpp"
#include "base/resource.hpp"

namespace provision {
namespace {

std::vector<Suite> suites_in_family_of(const Distribution& distribution) {
  static const Json data = Json::parse(resource("provider/catalog/data/suites.json"));
  const std::string family = distribution.ubuntu_family ? "ubuntu" : "debian";
  std::vector<Suite> suites;
  for (const Json& row : data.at(family)) {
    suites.push_back({family + "-" + text_at(row, "version"), text_at(row, "codename"),
                      Version::leading(text_at(row, "glibc")),
                      row.at("gcc").get<std::vector<int>>()});
  }
  return suites;
}

}  // namespace

std::optional<Suite> suite_of(const Distribution& distribution) {
  for (const Suite& suite : suites_in_family_of(distribution)) {
    if (suite.codename == distribution.codename) return suite;
  }
  return std::nullopt;
}

std::vector<Suite> older_suites(const Distribution& distribution, const Version& glibc) {
  std::vector<Suite> suites = suites_in_family_of(distribution);
  std::erase_if(suites, [&](const Suite& suite) {
    return suite.codename == distribution.codename || suite.glibc > glibc;
  });
  return suites;
}

}  // namespace provision
