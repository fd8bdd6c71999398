#include "flow/compiler.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "catalog/components.hpp"
#include "flow/prefixes.hpp"
#include "host/candidates.hpp"
#include "host/choose.hpp"
#include "host/clang.hpp"
#include "host/environment.hpp"
#include "host/msvc_environment.hpp"
#include "prefix/folder.hpp"
#include "prefix/placing.hpp"
#include "prefix/profile.hpp"
#include "scan/torch.hpp"

namespace provision {
namespace {

HostWish wish_of(const Installation& installation, const CompilerOptions& options) {
  const Platform& platform = installation.platform();
  const Path named = options.named.empty() ? Path() : locate_compiler(options.named);
  if (named.empty() && !options.named.empty()) {
    throw Error("cannot use the host compiler " + options.named, "there is no such program",
                "correct HOST_COMPILER, or leave it out");
  }
  Path projects = options.projects.empty() ? Path() : locate_compiler(options.projects);
  if (projects.empty()) projects = default_compiler(platform);
  // A Visual Studio generator ignores the compiler on PATH.
  if (!options.msvc_limits.empty()) projects.clear();
  return {named,
          projects,
          installation.pin().cuda,
          platform,
          installation.entry.request.cuda.is_torchs() ? oldest_gcc_for_torch : 0,
          options.msvc_limits};
}

// MSVC cannot be supplied, so without a supported one the install will probably fail.
bool may_find_compiler(const HostWish& wish, Facts& facts) {
  if (!os::windows) return true;
  std::vector<HostCompiler> candidates =
      wish.named.empty() ? installed_compilers(wish.target, facts, wish.msvc_limits)
                         : std::vector<HostCompiler>();
  if (auto own =
          identify_compiler(wish.named.empty() ? wish.projects : wish.named, wish.target, facts))
    candidates.push_back(*own);
  return std::any_of(candidates.begin(), candidates.end(), [&](const HostCompiler& compiler) {
    return is_listed_for(compiler, wish.cuda);
  });
}

std::optional<HostCompiler> remembered_choice(const Path& file, const Path& prefix_folder) {
  const Json json = Json::parse(read_if_present(file), nullptr, false);
  if (!json.is_object()) return std::nullopt;
  const HostCompiler compiler = compiler_from_json(json, prefix_folder);
  const bool holds = compiler.supplied_folder.empty()
                         ? text_at(json, "fingerprint") == compiler_fingerprint(compiler.path)
                         : supply_is_sound(compiler);
  return holds && msvc_environment_holds(compiler.environment) ? std::optional(compiler)
                                                               : std::nullopt;
}

// Builds just enough of the toolkit for nvcc to compile.
Toolkit make_core_toolkit(Supplies supplies, const Installation& installation, const Path& folder) {
  const Platform& platform = installation.platform();
  const Pin core = core_of(installation.pin(), platform);
  // Pass all the pin's components, so that an archive with wanted static libraries is not fetched
  // twice.
  fill_temporary_folder(
      folder,
      plan_prefix(
          take_in(supplies.store, supplies.fetcher, core.archives, installation.pin().components),
          take_in(supplies.store, supplies.fetcher, installation.tools, {}), core, platform));
  write_profile(folder, platform, {});
  return Toolkit::prefix(folder, platform);
}

HostCompiler try_compilers(Supplies supplies, const Path& prefix_folder,
                           const Installation& installation, const HostWish& wish) {
  const bool external = installation.pin().archives.empty();
  const Path temporary = state_folder(prefix_folder) / "tmp";
  std::optional<Scratch> scratch;
  std::optional<Toolkit> core = external ? std::optional(installation.toolkit) : std::nullopt;
  const auto core_toolkit = [&] {
    if (!core) core = make_core_toolkit(supplies, installation, scratch.emplace(temporary).path());
    return *core;
  };
  Trial trial(core_toolkit, installation, temporary, supplies.facts);
  Supplier supplier(supplies.sources, supplies.fetcher, supplies.store, supplies.facts,
                    prefix_folder);
  return choose_compiler(wish, trial, external ? nullptr : &supplier, supplies.facts);
}

}  // namespace

Architectures check_cuda_compiler(Supplies supplies, const Path& prefix_folder,
                                  const Installation& installation,
                                  bool architectures_were_chosen) {
  const Pin& pin = installation.pin();
  const Path result_file = state_folder(prefix_folder) / "compilers" /
                           short_id({toolkit_id_of(installation), os::glibc_version(),
                                     compiler_fingerprint(installation.cuda_compiler.path),
                                     join(architecture_names(installation.architectures)),
                                     architectures_were_chosen ? "chosen" : ""});
  if (const Strings names = split(read_if_present(result_file), " "); !names.empty())
    return resolve_architectures(names, pin.cuda, {});
  require_store_space(supplies.store, pin.archives);
  announce_downloads_of(supplies.store, supplies.fetcher, installation);
  const Scratch scratch(state_folder(prefix_folder) / "tmp");
  const Scratch core(state_folder(prefix_folder) / "tmp");
  Architectures able =
      try_clang(installation, architectures_were_chosen,
                pin.archives.empty() ? installation.toolkit
                                     : make_core_toolkit(supplies, installation, core.path()),
                scratch.path());
  refresh_file(result_file, join(architecture_names(able), " "));
  return able;
}

HostCompiler find_host_compiler(Supplies supplies, const Path& prefix_folder,
                                const Installation& installation, const CompilerOptions& options,
                                const std::function<void()>& before_trials) {
  const Platform& platform = installation.platform();
  if (platform.windows() != os::windows) return {};
  const HostWish wish = wish_of(installation, options);
  const Pin& pin = installation.pin();
  const std::string toolkit_id = toolkit_id_of(installation);
  const Path choice_file =
      state_folder(prefix_folder) / "compilers" /
      short_id({toolkit_id, wish.named.string(),
                compiler_fingerprint(wish.named.empty() ? wish.projects : wish.named),
                os::glibc_version(), join(user_allowances()),
                std::to_string(wish.oldest_gcc) + wish.msvc_limits.visual_studio +
                    wish.msvc_limits.instance.string() + wish.msvc_limits.toolset});
  if (auto compiler = remembered_choice(choice_file, prefix_folder)) return *compiler;

  require_store_space(supplies.store, pin.archives);
  announce_downloads_of(supplies.store, supplies.fetcher, installation);
  if (os::windows && options.only_unpacks && wish.named.empty() && wish.projects.empty() &&
      installed_compilers(platform, supplies.facts).empty()) {
    report::warn(
        "there is no MSVC on this machine, so nvcc cannot compile until Visual Studio's C++ tools "
        "are installed");
    return {};
  }
  if (may_find_compiler(wish, supplies.facts)) before_trials();
  HostCompiler compiler = try_compilers(supplies, prefix_folder, installation, wish);
  Json choice = to_json(compiler, prefix_folder);
  choice["fingerprint"] = compiler_fingerprint(compiler.path);
  refresh_file(choice_file, dump_json(choice));
  return compiler;
}

}  // namespace provision
