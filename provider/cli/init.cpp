#include <fmt/format.h>

#include "base/files.hpp"
#include "cli/selection.hpp"
#include "emit/template.hpp"

namespace provision {
namespace {

std::string cmake_lines(const Request& request) {
  std::string call = "VERSION " + request.cuda.str();
  std::string targets;
  for (const auto& [product, version] : request.keyword_versions()) {
    call += fmt::format(" {} {}", find_component(product)->keyword, version);
    targets += fmt::format(" {}::{}", upper(product), product);
  }
  if (const Strings listed = request.listed_components(); !listed.empty())
    call += " COMPONENTS " + join(listed, " ");
  return fill_template("init.cmake", {{"ARGUMENTS", call}, {"PRODUCTS", targets}});
}

std::string meson_lines(const Request& request) {
  Strings options{"cuda=" + request.cuda.str()};
  std::string dependencies;
  for (const auto& [product, version] : request.keyword_versions()) {
    options.push_back(fmt::format("{}={}", product, version));
    dependencies += fmt::format(", dependency('{}')", product);
  }
  if (const Strings listed = request.listed_components(); !listed.empty())
    options.push_back("components=" + join(listed, ","));
  return fill_template("init.meson",
                       {{"OPTIONS", meson_list(options)}, {"PRODUCTS", dependencies}});
}

}  // namespace

Answer init_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  Arguments asked = arguments;
  const bool chooses_version = asked.cuda.empty() && workspace.pins.entries(Asker::project).empty();
  if (chooses_version)
    asked.cuda = workspace.driver.get().state == Driver::State::ok ? "auto" : "latest";
  Pinned pinned = workspace.pinner.pin(one_request(asked, workspace.pins, Asker::project), {},
                                       Pinning::for_lock);
  // The lines should name a version, not the word that found it.
  Request& request = pinned.entry.request;
  if (chooses_version) request.cuda = WantedVersion::of(pinned.entry.pin.cuda.first(2));
  workspace.pinner.save({pinned});

  const Path lock_file = workspace.pins.file_of(pinned.origin);
  const Path& project = workspace.project.folder;
  const bool only_meson = is_file(project / "meson.build") && !is_file(project / "CMakeLists.txt");
  const std::string system = !arguments.build_system.empty() ? arguments.build_system
                             : only_meson                    ? "meson"
                                                             : "cmake";
  const std::string lines = system == "meson" ? meson_lines(request) : cmake_lines(request);
  return {{{"build_system", system},
           {"lines", lines},
           {"lock_file", lock_file.generic_string()},
           {"cuda_version", pinned.entry.pin.cuda.str()}},
          fmt::format("# {} is locked in {}. Commit that file.\n{}", pinned.entry.pin.title(),
                      lock_file.filename().string(), lines)};
}

}  // namespace provision
