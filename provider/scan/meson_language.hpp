// Interprets Meson's statements and expressions without running anything. If a condition is
// unknown, both branches count. The caller decides what each function call does.

#pragma once

#include <functional>
#include <optional>

#include "base/text.hpp"
#include "scan/tristate.hpp"

namespace provision {

// Any Meson value, represented by all the strings that may be in it.
struct MesonValue {
  struct Element {
    std::string text;
    Tristate certainty = Tristate::yes;
  };

  std::vector<Element> elements{};
  Tristate truth =
      Tristate::maybe;  // its value as a condition; for a dependency, whether it is found
  bool is_list = false;
  bool is_disabler = false;  // a call that is given a disabler does nothing

  static MesonValue of_text(const std::string& text) { return {{{text}}}; }
  static MesonValue of_truth(Tristate truth) { return {{}, truth}; }
  // Returns nothing unless the value is exactly one known string.
  [[nodiscard]] std::optional<std::string> text() const;
};

struct MesonCall {
  std::string name;  // of the function or method
  MesonValue object{};
  std::vector<MesonValue> arguments{};
  std::map<std::string, MesonValue> keywords{};
  Tristate is_reached = Tristate::yes;

  [[nodiscard]] MesonValue argument(size_t at) const {
    return at < arguments.size() ? arguments[at] : MesonValue();
  }
};

struct MesonScope {
  std::function<MesonValue(const MesonCall&)> call;
  std::map<std::string, MesonValue> variables{};
  size_t statements_run = 0;
};

void run_meson(std::string_view text, MesonScope& scope, Tristate is_reached);

}  // namespace provision
