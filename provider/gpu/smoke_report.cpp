#include "gpu/smoke_report.hpp"

#include <fmt/format.h>

#include "base/version.hpp"

namespace provision {

SmokeReport SmokeReport::parse(std::string_view output) {
  SmokeReport report;
  for (const std::string& line : split(output, "\n")) {
    Strings fields = split(line, "\t");
    fields.resize(5);
    const Row row{Version::leading(fields[1]).part(0), fields[2], fields[3], fields[4]};
    if (fields[0] == "property") report.properties.push_back(row);
    if (fields[0] == "check") report.checks.push_back(row);
    if (fields[0] == "version") report.versions.push_back({fields[1], fields[2], fields[3]});
    if (fields[0] == "library") report.libraries.push_back(fields[1]);
    if (fields[0] == "unloadable") report.unloadable[fields[1]] = fields[2];
    report.reached_end |= fields[0] == "end";
  }
  return report;
}

Json SmokeReport::json() const {
  Json gpus = Json::array();
  for (const Row& row : properties)
    gpus[static_cast<size_t>(row.gpu)]["properties"][row.name] = row.value;
  for (const Row& row : checks) {
    gpus[static_cast<size_t>(row.gpu)]["checks"][row.name] = {{"result", row.value},
                                                              {"detail", text_or_null(row.detail)}};
  }
  Json pairs = Json::object();
  for (const Versions& pair : versions)
    pairs[pair.name] = {{"header", pair.header}, {"library", pair.library}};
  return {{"result", result},           {"cause", text_or_null(cause)},
          {"cure", text_or_null(cure)}, {"gpus", gpus},
          {"versions", pairs},          {"libraries", libraries}};
}

std::string SmokeReport::table() const {
  std::string text;
  const auto line = [&](const std::string& name, const std::string& value) {
    text += fmt::format("  {:<20}{}\n", name, value);
  };
  for (int gpu = 0; !checks.empty() && gpu <= checks.back().gpu; ++gpu) {
    text += fmt::format("GPU {}\n", gpu);
    for (const Row& row : properties) {
      if (row.gpu == gpu) line(row.name, row.value);
    }
    for (const Row& row : checks) {
      if (row.gpu == gpu) line(row.name, row.value == "pass" ? "pass" : "FAIL: " + row.detail);
    }
  }
  if (!versions.empty()) text += "Versions\n";
  for (const Versions& pair : versions)
    line(pair.name, fmt::format("header {}, library {}", pair.header, pair.library));
  if (!libraries.empty()) text += "Loaded\n  " + join(libraries, "\n  ") + "\n";
  if (!cause.empty()) text += "Cause: " + cause + "\n";
  if (!cure.empty()) text += "Hint: " + cure + "\n";
  return text + "Result = " +
         (result == "passed"   ? "PASS"
          : result == "failed" ? "FAIL"
                               : "SKIPPED") +
         "\n";
}

}  // namespace provision
