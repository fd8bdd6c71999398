#include "scan/cmake_templates.hpp"

#include <fmt/format.h>

#include "scan/directives.hpp"

namespace provision {

std::string configured_header(std::string_view text, const CMakeVariables& variables) {
  std::string header;
  for (auto [name, rest] : directives_in(text)) {
    const std::string macro = leading_identifier(rest);
    const std::string reference = "@" + text_after(rest, "@", "@") + "@";
    rest = variables.expand(
        replace_all(rest, reference, variables.get(replace_all(reference, "@", ""))));
    const Tristate is_on = truth_of_value(variables.get(macro));
    // The include scanner treats a macro that starts with __ as unknown.
    const char* condition = is_on == Tristate::maybe ? "__unknown"
                            : is_on == Tristate::yes ? "1"
                                                     : "0";
    if (name == "cmakedefine") {
      header += fmt::format("#if {}\n#define {}\n#endif\n", condition, rest);
    } else if (name == "cmakedefine01") {
      header += fmt::format("#define {} {}\n", macro, condition);
    } else {
      header += fmt::format("#{} {}\n", name, rest);
    }
  }
  return header;
}

}  // namespace provision
