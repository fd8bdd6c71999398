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
#include "host/gcc_layout.hpp"
#include "host/msvc_environment.hpp"
#include "prefix/folder.hpp"
#include "prefix/placing.hpp"
#include "prefix/profile.hpp"
#include "scan/torch.hpp"

namespace provision {
namespace {

CompilerRequirements compiler_requirements(const Installation& installation,
                                           const CompilerOptions& options) {
  const Platform& platform = installation.platform();
  const Path named = options.named.empty() ? Path() : locate_compiler(options.named);
  if (named.empty() && !options.named.empty()) {
    throw Error("cannot use the host compiler " + options.named, "there is no such program",
                "correct HOST_COMPILER, or leave it out");
  }
  Path project_compiler =
      options.project_compiler.empty() ? Path() : locate_compiler(options.project_compiler);
  if (project_compiler.empty()) project_compiler = default_compiler(platform);
  // A Visual Studio generator ignores the compiler on PATH.
  if (!options.msvc_limits.empty()) project_compiler.clear();
  return {named,
          project_compiler,
          installation.pin().cuda,
          platform,
          installation.entry.request.cuda.is_torch() ? oldest_gcc_for_torch : 0,
          options.msvc_limits};
}

// False if no compiler can be supplied, as on Windows, and the machine has no supported one.
bool may_find_compiler(const CompilerRequirements& requirements, SavedResults& saved_results) {
  if (!os::windows && has_system_files_for(requirements.target)) return true;
  std::vector<HostCompiler> candidates =
      requirements.named.empty()
          ? installed_compilers(requirements.target, saved_results, requirements.msvc_limits)
          : std::vector<HostCompiler>();
  if (auto own = identify_compiler(
          requirements.named.empty() ? requirements.project_compiler : requirements.named,
          requirements.target, saved_results))
    candidates.push_back(*own);
  return std::ranges::any_of(candidates, [&](const HostCompiler& compiler) {
    return is_listed_for(compiler, requirements.cuda);
  });
}

std::optional<HostCompiler> remembered_choice(const Path& file, const Path& prefix_folder) {
  const Json json = Json::parse(read_if_present(file), nullptr, false);
  if (!json.is_object()) return std::nullopt;
  const HostCompiler compiler = compiler_from_json(json, prefix_folder);
  const bool holds = compiler.supplied_folder.empty()
                         ? text_at(json, "fingerprint") == compiler_fingerprint(compiler.path)
                         : supplied_compiler_is_intact(compiler);
  return holds && msvc_environment_holds(compiler.environment) ? std::optional(compiler)
                                                               : std::nullopt;
}

// Builds just enough of the toolkit for nvcc to compile.
Toolkit make_core_toolkit(ArchiveServices services, const Installation& installation,
                          const Path& folder) {
  const Platform& platform = installation.platform();
  const Pin core = core_pin(installation.pin(), platform);
  // Pass all the pin's components, so that an archive with wanted static libraries is not fetched
  // twice.
  fill_temporary_folder(
      folder, plan_prefix(add_to_store(services.store, services.fetcher, core.archives,
                                       installation.pin().components),
                          add_to_store(services.store, services.fetcher, installation.tools, {}),
                          core, platform));
  write_profile(folder, platform, {});
  return Toolkit::prefix(folder, platform);
}

HostCompiler try_compilers(ArchiveServices services, const Path& prefix_folder,
                           const Installation& installation,
                           const CompilerRequirements& requirements) {
  const bool external = installation.pin().archives.empty();
  const Path temporary = state_folder(prefix_folder) / "tmp";
  std::optional<TemporaryFolder> scratch;
  std::optional<Toolkit> core = external ? std::optional(installation.toolkit) : std::nullopt;
  const auto core_toolkit = [&] {
    if (!core) core = make_core_toolkit(services, installation, scratch.emplace(temporary).path());
    return *core;
  };
  TrialCompile trial(core_toolkit, installation, temporary, services.saved_results);
  CompilerSupplier supplier(services.sources, services.fetcher, services.store,
                            services.saved_results, prefix_folder);
  return choose_compiler(requirements, trial, external ? nullptr : &supplier,
                         services.saved_results);
}

}  // namespace

Architectures check_cuda_compiler(ArchiveServices services, const Path& prefix_folder,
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
  require_store_space(services.store, pin.archives);
  announce_downloads_of(services.store, services.fetcher, installation);
  const TemporaryFolder scratch(state_folder(prefix_folder) / "tmp");
  const TemporaryFolder core(state_folder(prefix_folder) / "tmp");
  Architectures able =
      try_clang(installation, architectures_were_chosen,
                pin.archives.empty() ? installation.toolkit
                                     : make_core_toolkit(services, installation, core.path()),
                scratch.path());
  refresh_file(result_file, join(architecture_names(able), " "));
  return able;
}

HostCompiler find_host_compiler(ArchiveServices services, const Path& prefix_folder,
                                const Installation& installation, const CompilerOptions& options,
                                const std::function<void()>& before_trials) {
  const Platform& platform = installation.platform();
  if (platform.windows() != os::windows) return {};
  const CompilerRequirements requirements = compiler_requirements(installation, options);
  const Pin& pin = installation.pin();
  const std::string toolkit_id = toolkit_id_of(installation);
  const Path choice_file =
      state_folder(prefix_folder) / "compilers" /
      short_id({toolkit_id, requirements.named.string(),
                compiler_fingerprint(requirements.named.empty() ? requirements.project_compiler
                                                                : requirements.named),
                os::glibc_version(), join(user_nvcc_flags()),
                std::to_string(requirements.oldest_gcc) + requirements.msvc_limits.visual_studio +
                    requirements.msvc_limits.instance.string() + requirements.msvc_limits.toolset});
  if (auto compiler = remembered_choice(choice_file, prefix_folder)) return *compiler;

  require_store_space(services.store, pin.archives);
  announce_downloads_of(services.store, services.fetcher, installation);
  if (os::windows && options.only_unpacks && requirements.named.empty() &&
      requirements.project_compiler.empty() &&
      installed_compilers(platform, services.saved_results).empty()) {
    report::warn(
        "there is no MSVC on this machine, so nvcc cannot compile until Visual Studio's C++ tools "
        "are installed");
    return {};
  }
  if (may_find_compiler(requirements, services.saved_results)) before_trials();
  HostCompiler compiler = try_compilers(services, prefix_folder, installation, requirements);
  Json choice = to_json(compiler, prefix_folder);
  choice["fingerprint"] = compiler_fingerprint(compiler.path);
  refresh_file(choice_file, dump_json(choice));
  return compiler;
}

}  // namespace provision
