// Parses the smoke program's output, and presents the result as JSON or as a table.

#pragma once

#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"

namespace provision {

struct SmokeReport {
  enum class Result { passed, skipped, failed };

  struct Property {
    int gpu = 0;
    std::string name;
    std::string value;
  };
  struct Check {
    enum class Status { pass, error, wrong };

    int gpu = 0;
    std::string name;
    Status status = Status::error;
    std::string detail{};
  };
  struct Versions {
    std::string name;
    std::string header;
    std::string library;
  };

  Result result = Result::skipped;
  std::string cause{};
  std::string hint{};
  bool toolkit_at_fault = false;  // if so, the install fails unless SMOKE is off

  std::vector<Property> properties{};
  std::vector<Check> checks{};
  std::vector<Versions> versions{};
  Strings libraries{};
  StringMap unloadable{};
  bool reached_end = false;

  static SmokeReport parse(std::string_view output);
  [[nodiscard]] bool passed() const { return result == Result::passed; }
  [[nodiscard]] bool failed() const { return result == Result::failed; }
  [[nodiscard]] std::string result_name() const;
  [[nodiscard]] Json json() const;
  // The report for people. Its last line is Result = PASS, FAIL or SKIPPED.
  [[nodiscard]] std::string table() const;
};

}  // namespace provision
