// Reads apt's text formats, and turns the machine's list of sources into our private one.

#pragma once

#include <string_view>
#include <vector>

#include "base/platform.hpp"

namespace provision {

// The paragraphs of a Debian control file, with lower-case keys.
std::vector<StringMap> parse_stanzas(std::string_view text);

// Keeps the distribution's own entries of a sources file, and adds its non-free part. With an
// `older_codename`, the entries name that suite instead, with the same addresses, keys and options.
std::string private_sources(std::string_view sources, bool deb822, const Distribution& distribution,
                            const std::string& older_codename);

}  // namespace provision
