#include "catalog/series.hpp"

#include "base/json.hpp"
#include "base/resource.hpp"
#include "base/text.hpp"

namespace provision {
namespace {

const std::map<CompilerFamily, std::string> family_names{
    {CompilerFamily::gcc, "gcc"}, {CompilerFamily::clang, "clang"}, {CompilerFamily::msvc, "msvc"}};

}  // namespace

std::string name_of(CompilerFamily family) {
  return family == CompilerFamily::none ? "" : family_names.at(family);
}

CompilerFamily compiler_family_named(const std::string& name) {
  for (const auto& [family, its_name] : family_names) {
    if (its_name == name) return family;
  }
  return CompilerFamily::none;
}

const std::vector<Series>& all_series() {
  static const std::vector<Series> all = [] {
    std::vector<Series> rows;
    const Json data = Json::parse(resource("provider/catalog/data/series.json"));
    for (const auto& [version, row] : data.items()) {
      Series series;
      series.version = Version::leading(version);
      row.at("sm").get_to(series.architectures);
      for (const auto& [family, name] : family_names) {
        series.compilers[family] = {row.at(name)[0], row.at(name)[1]};
      }
      series.preferred_gcc =
          row.value("gcc_preferred", series.compilers[CompilerFamily::gcc].second);
      series.oldest_cuda_clang = row.at("cuda_clang");
      series.glibc_breaks = Version::leading(text_at(row, "glibc_breaks"));
      series.glibc_breaks_on_arm = Version::leading(text_at(row, "glibc_breaks_on_arm"));
      rows.push_back(series);
    }
    std::ranges::sort(rows, [](const auto& a, const auto& b) { return a.version < b.version; });
    return rows;
  }();
  return all;
}

const Series& series_of(const Version& cuda) {
  const Series* found = &all_series().front();
  for (const Series& series : all_series()) {
    if (series.version <= cuda) found = &series;
  }
  return *found;
}

bool is_known_series(const Version& cuda) { return series_of(cuda).version.covers(cuda); }

}  // namespace provision
