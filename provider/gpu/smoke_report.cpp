#include "gpu/smoke_report.hpp"

#include <fmt/format.h>

#include <array>

#include "base/version.hpp"

namespace provision {
namespace {

using CheckStatus = SmokeReport::Check::Status;

// As the smoke program prints them.
const std::map<CheckStatus, std::string> status_words{
    {CheckStatus::pass, "pass"}, {CheckStatus::error, "error"}, {CheckStatus::wrong, "wrong"}};

CheckStatus status_named(const std::string& word) {
  for (const auto& [status, its_word] : status_words) {
    if (its_word == word) return status;
  }
  return CheckStatus::error;
}

}  // namespace

std::string SmokeReport::result_name() const {
  constexpr std::array names{"passed", "skipped", "failed"};
  return names.at(static_cast<size_t>(result));
}

SmokeReport SmokeReport::parse(std::string_view output) {
  SmokeReport report;
  for (const std::string& line : split(output, "\n")) {
    Strings fields = split(line, "\t");
    fields.resize(5);
    const int gpu = Version::leading(fields[1]).part(0);
    if (fields[0] == "property") report.properties.push_back({gpu, fields[2], fields[3]});
    if (fields[0] == "check")
      report.checks.push_back({gpu, fields[2], status_named(fields[3]), fields[4]});
    if (fields[0] == "version") report.versions.push_back({fields[1], fields[2], fields[3]});
    if (fields[0] == "library") report.libraries.push_back(fields[1]);
    if (fields[0] == "unloadable") report.unloadable[fields[1]] = fields[2];
    report.reached_end |= fields[0] == "end";
  }
  return report;
}

Json SmokeReport::json() const {
  Json gpus = Json::array();
  for (const Property& row : properties)
    gpus[static_cast<size_t>(row.gpu)]["properties"][row.name] = row.value;
  for (const Check& row : checks) {
    gpus[static_cast<size_t>(row.gpu)]["checks"][row.name] = {
        {"result", status_words.at(row.status)}, {"detail", text_or_null(row.detail)}};
  }
  Json pairs = Json::object();
  for (const Versions& pair : versions)
    pairs[pair.name] = {{"header", pair.header}, {"library", pair.library}};
  return {{"result", result_name()},    {"cause", text_or_null(cause)},
          {"cure", text_or_null(hint)}, {"gpus", gpus},
          {"versions", pairs},          {"libraries", libraries}};
}

std::string SmokeReport::table() const {
  std::string text;
  const auto line = [&](const std::string& name, const std::string& value) {
    text += fmt::format("  {:<20}{}\n", name, value);
  };
  for (int gpu = 0; !checks.empty() && gpu <= checks.back().gpu; ++gpu) {
    text += fmt::format("GPU {}\n", gpu);
    for (const Property& row : properties) {
      if (row.gpu == gpu) line(row.name, row.value);
    }
    for (const Check& row : checks) {
      if (row.gpu == gpu)
        line(row.name, row.status == CheckStatus::pass ? "pass" : "FAIL: " + row.detail);
    }
  }
  if (!versions.empty()) text += "Versions\n";
  for (const Versions& pair : versions)
    line(pair.name, fmt::format("header {}, library {}", pair.header, pair.library));
  if (!libraries.empty()) text += "Loaded\n  " + join(libraries, "\n  ") + "\n";
  if (!cause.empty()) text += "Cause: " + cause + "\n";
  if (!hint.empty()) text += "Hint: " + hint + "\n";
  return text + "Result = " + (passed() ? "PASS" : failed() ? "FAIL" : "SKIPPED") + "\n";
}

}  // namespace provision
