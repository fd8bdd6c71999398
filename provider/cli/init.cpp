#include <fmt/format.h>

#include "base/files.hpp"
#include "cli/selection.hpp"
#include "emit/template.hpp"

namespace provision {
namespace {

std::string cmake_lines(const Request& request) {
  std::string call = "VERSION " + request.cuda;
  if (!request.cudnn.empty()) call += " CUDNN " + request.cudnn;
  if (!request.components.empty()) call += " COMPONENTS " + join(request.components, " ");
  return fill_template(
      "init.cmake", {{"ARGUMENTS", call}, {"CUDNN", request.cudnn.empty() ? "" : " CUDNN::cudnn"}});
}

std::string meson_lines(const Request& request) {
  Strings options{"cuda=" + request.cuda};
  if (!request.cudnn.empty()) options.push_back("cudnn=" + request.cudnn);
  if (!request.components.empty()) options.push_back("components=" + join(request.components, ","));
  return fill_template("init.meson",
                       {{"OPTIONS", meson_list(options)},
                        {"CUDNN", request.cudnn.empty() ? "" : ", dependency('cudnn')"}});
}

}  // namespace

Answer init_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  Arguments asked = arguments;
  if (asked.cuda.empty() && locked_entries(workspace).empty())
    asked.cuda = workspace.driver().state == Driver::State::ok ? "auto" : "latest";
  Pinned pinned =
      pin_request(workspace, install_options(asked, workspace).request, {}, Pinning::keep);
  // The lines should name a version, not the word that found it.
  Request& request = pinned.entry.request;
  if (pinned.is_new && arguments.cuda.empty()) request.cuda = pinned.entry.pin.cuda.first(2).str();
  save_pin(workspace, pinned);

  const Path project = normal_path(arguments.settings.project);
  const bool only_meson = is_file(project / "meson.build") && !is_file(project / "CMakeLists.txt");
  const std::string system = !arguments.build_system.empty() ? arguments.build_system
                             : only_meson                    ? "meson"
                                                             : "cmake";
  const std::string lines = system == "meson" ? meson_lines(request) : cmake_lines(request);
  return {{{"build_system", system},
           {"lines", lines},
           {"lock_file", pinned.lock_file.generic_string()},
           {"cuda_version", pinned.entry.pin.cuda.str()}},
          fmt::format("# {} is locked in {}. Commit that file.\n{}", pinned.entry.pin.title(),
                      pinned.lock_file.filename().string(), lines)};
}

}  // namespace provision
