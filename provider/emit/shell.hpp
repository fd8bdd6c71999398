#pragma once

#include <optional>

#include "prefix/toolkit.hpp"

namespace provision {

// The changes to `current` that undo any earlier selection and then make this one.
// An empty value unsets. With no toolkit, only the undoing is left.
StringMap environment_changes(const StringMap& current, const std::optional<Toolkit>& toolkit,
                              const Path& host_compiler);

const Strings& shell_names();
// Commands that make those changes in that shell.
std::string shell_script(const StringMap& changes, const std::string& shell);

}  // namespace provision
