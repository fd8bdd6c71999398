// Generates the shell commands that `env` prints, and the environment that `exec` uses.

#pragma once

#include <optional>

#include "guard/rules.hpp"

namespace provision {

// The changes to `current` that undo any earlier selection and then select this toolkit. An empty
// value unsets the variable. Without rules, they only undo. The `further` variables are set too.
StringMap environment_changes(const StringMap& current, const std::optional<PinRules>& rules,
                              const StringMap& further = {});

const Strings& shell_names();
// Commands that make those changes in that shell.
std::string shell_script(const StringMap& changes, const std::string& shell);

}  // namespace provision
