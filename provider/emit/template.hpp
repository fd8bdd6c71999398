// Fills in the templates of toolchains/templates/, and quotes values for Meson.

#pragma once

#include "base/os.hpp"

namespace provision {

// Replaces each @NAME@ in a file of toolchains/templates/, and @@ with @. The values are inserted
// as they are.
std::string fill_template(const std::string& name, const StringMap& values);

// Quotes text as a Meson string.
std::string meson_quote(std::string_view text);
std::string meson_list(const Strings& words);

}  // namespace provision
