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

void require_no_other_clangd_file(const Path& file) {
  const std::string ours = fill_template("clangd.yaml", {});
  if (os::info(file).kind == os::FileInfo::Kind::missing || read_if_present(file) == ours) return;
  throw Error("cannot write " + file.string(), "there is one already, with other contents",
              "add these lines to it, after a line ---\n" + trim(ours));
}

}  // namespace

CommandOutput init_command(const Arguments& arguments) {
  Workspace workspace(arguments.settings);
  Arguments asked = arguments;
  const bool chooses_version =
      asked.cuda.empty() && workspace.pins.entries(Requester::project).empty();
  if (chooses_version)
    asked.cuda = workspace.driver.get().state == Driver::State::ok ? "auto" : "latest";
  Request wanted = one_request(asked, workspace.pins, Requester::project);
  const BuildSystem build_system = workspace.needs.build_system();
  if (arguments.components.empty() && build_system != BuildSystem::other) wanted.add({"auto"});
  const Path clangd_file = workspace.project.folder / ".clangd";
  if (arguments.clangd) require_no_other_clangd_file(clangd_file);
  PinResult pinned = workspace.pinner.pin(wanted, {}, PinMode::for_lock);
  // The printed lines should name the chosen version, not `auto` or `latest`.
  Request& request = pinned.entry.request;
  if (chooses_version) request.cuda = WantedVersion::of(pinned.entry.pin.cuda.first(2));
  workspace.pinner.save({pinned});

  const Path lock_file = workspace.pins.file_of(pinned.origin);
  const std::string system = build_system == BuildSystem::meson ? "meson" : "cmake";
  const std::string lines = system == "meson" ? meson_lines(request) : cmake_lines(request);
  std::string advice;
  if (wanted.wants_auto() && !request.components.empty()) {
    advice += fmt::format(
        "\n# The project uses {}. With the component auto, that list keeps itself current.\n",
        join(request.component_names()));
  }
  if (arguments.clangd) {
    write_file(clangd_file, fill_template("clangd.yaml", {}));
    advice += "\n# Commit .clangd too. It takes effect with the next configure.\n";
  } else if (!is_file(clangd_file)) {
    advice +=
        "\n# For an editor with clangd, run `cuda-provision init --clangd`, which writes "
        ".clangd.\n";
  }
  return {{{"build_system", system},
           {"lines", lines},
           {"components", request.component_names()},
           {"clangd", fill_template("clangd.yaml", {})},
           {"lock_file", lock_file.generic_string()},
           {"cuda_version", pinned.entry.pin.cuda.str()}},
          fmt::format("# {} is locked in {}. Commit that file.\n{}{}", pinned.entry.pin.title(),
                      lock_file.filename().string(), lines, advice)};
}

}  // namespace provision
