#pragma once

#include "prefix/plan.hpp"

namespace provision {

// Gives each shared library one real file and its conventional links, whatever the archive had.
void link_by_soname(Plan& plan, const ProductVersions& versions);

// Takes out the libraries that `newer` has under the same soname, as a patch does.
void drop_superseded_libraries(Plan& plan, const Plan& newer);

// libfoo.so for libfoo.so.1.2; empty if the name is not a shared library's.
std::string link_name_of(const std::string& library);
Version version_in_name(const std::string& library);

}  // namespace provision
