#pragma once

#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"

namespace provision {

// What the smoke program printed, and the result that follows.
struct SmokeReport {
  struct Row {
    int gpu = 0;
    std::string name;
    std::string value;  // for a check: pass, error or wrong
    std::string detail{};
  };
  struct Versions {
    std::string name;
    std::string header;
    std::string library;
  };

  std::string result = "skipped";  // or passed, or failed
  std::string cause{};
  std::string cure{};
  bool toolkit_at_fault = false;  // then no SMOKE mode lets it pass

  std::vector<Row> properties{};
  std::vector<Row> checks{};
  std::vector<Versions> versions{};
  Strings libraries{};
  StringMap unloadable{};
  bool reached_end = false;

  static SmokeReport parse(std::string_view output);
  [[nodiscard]] Json json() const;
  // Ends in Result = PASS, FAIL or SKIPPED.
  [[nodiscard]] std::string table() const;
};

}  // namespace provision
