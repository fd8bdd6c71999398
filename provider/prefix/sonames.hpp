// Plans the links between a shared library's names: libfoo.so, libfoo.so.1 and libfoo.so.1.2.3.

#pragma once

#include "prefix/plan.hpp"

namespace provision {

// Gives each shared library one real file and the usual links to it, whatever the archive had.
void link_by_soname(Plan& plan, const ProductVersions& versions);

// Removes the libraries that `newer` has under the same soname, as installing a patch does.
void drop_superseded_libraries(Plan& plan, const Plan& newer);

// libfoo.so for libfoo.so.1.2; empty if the name is not a shared library's.
std::string link_name_of(const std::string& library);
Version version_in_name(const std::string& library);

}  // namespace provision
