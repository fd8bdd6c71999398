#include "emit/finders.hpp"

#include "base/files.hpp"
#include "catalog/components.hpp"
#include "emit/template.hpp"

namespace provision {

void write_product_finders(const Installation& installation, const Path& into) {
  for (const Component* product : products()) {
    if (!installation.pin().has(product->name)) continue;
    const std::string package = upper(product->name);
    Strings root_variables{package + "_ROOT"};
    for (const std::string& name : product->root_variables) add_once(root_variables, name);
    const StringMap values{{"PACKAGE", package},
                           {"NAME", product->name},
                           {"TITLE", product->title},
                           {"LIBRARY", product->library},
                           {"LINKED_TOO", join(product->linked_too, " ")},
                           {"HEADER", text_after(product->required.front(), "/", "")},
                           {"ROOT_VARIABLES", join(root_variables, " ")},
                           {"VERSION_HEADERS", join(product->version_headers, " ")},
                           {"VERSION_MACROS", join(product->version_macros, " ")},
                           {"VERSION", installation.pin().product_version(product->name).str()}};
    const Path folder = into / "share" / "cmake" / product->name;
    refresh_file(into / "share" / "cuda-provision" / ("Find" + package + ".cmake"),
                 fill_template("finder.cmake", values));
    refresh_file(folder / (product->name + "-config.cmake"),
                 fill_template("product-config.cmake", values));
    refresh_file(folder / (product->name + "-config-version.cmake"),
                 fill_template("product-config-version.cmake", values));
  }
}

}  // namespace provision
