#pragma once

#include <optional>

#include "guard/rules.hpp"

namespace provision {

// The changes to `current` that undo any earlier selection and then make this one.
// An empty value unsets. With no rules, only the undoing is left. `further` are set too.
StringMap environment_changes(const StringMap& current, const std::optional<PinRules>& rules,
                              const StringMap& further = {});

const Strings& shell_names();
// Commands that make those changes in that shell.
std::string shell_script(const StringMap& changes, const std::string& shell);

}  // namespace provision
