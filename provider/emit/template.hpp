#pragma once

#include "base/os.hpp"

namespace provision {

// Fills the @NAME@ marks of a file in toolchains/templates/; @@ is an @. Values are never searched
// for marks.
std::string fill_template(const std::string& name, const StringMap& values);

// Text as a literal of Meson.
std::string meson_quote(std::string_view text);
std::string meson_list(const Strings& words);

}  // namespace provision
