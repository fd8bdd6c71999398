#include "flow/compiler.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"
#include "host/candidates.hpp"
#include "host/choose.hpp"
#include "host/environment.hpp"
#include "prefix/folder.hpp"
#include "prefix/profile.hpp"

namespace provision {
namespace {

Pin core_of(const Pin& pin, const Platform& platform) {
  Pin core{pin.cuda, {}, with_dependencies({}, pin.cuda, platform), pin.archives};
  std::erase_if(core.archives, [&](const Archive& archive) {
    return std::none_of(archive.components.begin(), archive.components.end(),
                        [&](const std::string& name) { return core.has(name); });
  });
  return core;
}

HostWish wish_of(const Installation& installation, const InstallOptions& options) {
  const Platform& platform = installation.platform();
  const Path named =
      options.host_compiler.empty() ? Path() : locate_compiler(options.host_compiler);
  if (named.empty() && !options.host_compiler.empty()) {
    throw Error("cannot use the host compiler " + options.host_compiler, "there is no such program",
                "correct HOST_COMPILER, or leave it out");
  }
  const Path projects =
      options.project_compiler.empty() ? Path() : locate_compiler(options.project_compiler);
  return {named, projects.empty() ? default_compiler(platform) : projects, installation.pin().cuda,
          platform};
}

std::optional<HostCompiler> remembered_choice(const Path& file, const Path& prefix_folder) {
  const Json json = Json::parse(read_if_present(file), nullptr, false);
  if (!json.is_object()) return std::nullopt;
  const HostCompiler compiler = compiler_from_json(json, prefix_folder);
  const bool holds = compiler.supplied_folder.empty()
                         ? text_at(json, "fingerprint") == compiler_fingerprint(compiler.path)
                         : supply_is_sound(compiler);
  return holds ? std::optional(compiler) : std::nullopt;
}

}  // namespace

HostCompiler find_host_compiler(Workspace& workspace, const Installation& installation,
                                const InstallOptions& options) {
  const Platform& platform = installation.platform();
  if (platform.windows() != os::windows) return {};
  const HostWish wish = wish_of(installation, options);
  const Pin& pin = installation.pin();
  const Pin core = core_of(pin, platform);
  const bool external = !options.use.empty();
  const std::string toolkit_id =
      external ? compiler_fingerprint(installation.toolkit.nvcc) : pin_id(core) + platform.name;

  const Path state = state_folder(workspace.prefix_folder);
  const Path choice_file =
      state / "compilers" /
      short_id({toolkit_id, wish.named.string(),
                compiler_fingerprint(wish.named.empty() ? wish.projects : wish.named),
                os::glibc_version(), join(user_allowances())});
  if (auto compiler = remembered_choice(choice_file, workspace.prefix_folder)) return *compiler;

  require_store_space(workspace.store, pin.archives);
  workspace.fetcher.announce_licences(missing_from(workspace.store, pin.archives));
  std::optional<Scratch> scratch;
  const auto core_toolkit = [&] {
    if (external) return installation.toolkit;
    if (!scratch) {
      // The pin's static parts are named, so that an archive that has them is not fetched twice.
      const Plan plan = plan_prefix(
          take_in(workspace.store, workspace.fetcher, core.archives, pin.components),
          take_in(workspace.store, workspace.fetcher, installation.tools, {}), core, platform);
      fill_folder(scratch.emplace(state / "tmp").path(), plan);
      write_profile(scratch->path(), platform, {});
    }
    return Toolkit::prefix(scratch->path(), platform);
  };
  Trial trial(core_toolkit, toolkit_id, pin.cuda, state / "tmp", workspace.facts);
  Supplier supplier(workspace.sources, workspace.fetcher, workspace.store, workspace.facts,
                    workspace.prefix_folder);

  const bool only_unpacks = os::windows && options.smoke == SmokeMode::off && wish.named.empty();
  if (only_unpacks && wish.projects.empty() &&
      installed_compilers(platform, workspace.facts).empty()) {
    report::warn(
        "there is no MSVC on this machine, so nvcc cannot compile until Visual Studio's C++ tools "
        "are installed");
    return {};
  }
  HostCompiler compiler =
      choose_compiler(wish, trial, external ? nullptr : &supplier, workspace.facts);
  Json choice = to_json(compiler, workspace.prefix_folder);
  choice["fingerprint"] = compiler_fingerprint(compiler.path);
  refresh_file(choice_file, dump_json(choice));
  return compiler;
}

}  // namespace provision
