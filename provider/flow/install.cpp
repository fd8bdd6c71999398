#include "flow/install.hpp"

#include <utility>

#include "base/files.hpp"
#include "emit/stable_names.hpp"
#include "flow/compat_switch.hpp"
#include "flow/early_download.hpp"
#include "flow/external.hpp"
#include "flow/prefixes.hpp"
#include "gpu/compat.hpp"
#include "host/clang.hpp"
#include "host/supply.hpp"
#include "prefix/folder.hpp"
#include "prefix/profile.hpp"
#include "store/projects.hpp"

namespace provision {
namespace {

// The steps that install and provide_for_shell share. `gc` leaves the prefix folder alone while
// this object lives.
class PrefixJob {
 public:
  // Chooses the pin and the architectures. Only pip and a few old installers need a large download
  // for that.
  PrefixJob(Workspace& workspace, const InstallOptions& options, PinMode mode)
      : workspace_(workspace), project_(workspace.project), options_(options) {
    check_architecture_words(options.architectures);
    require_usable_path(project_.prefix_folder);
    project_.prepare_prefix_folder();
    in_use_.emplace(project_.prefix_folder);
    choose_pin(mode);
    if (pinned_ && !options.compiler.msvc_limits.visual_studio.empty())
      require_msbuild_files(installation_.entry);
    last_ = last_installation(project_.prefix_folder, installation_.pin());
    choose_cuda_compiler();
    choose_architectures();
  }

  [[nodiscard]] const Installation& installation() const { return installation_; }
  [[nodiscard]] bool was_installed_before() const { return last_.has_value(); }
  [[nodiscard]] bool is_covered() const {
    return pinned_ && pinned_->lock_state == PinResult::LockState::covered;
  }
  [[nodiscard]] Path lock_file() const {
    return workspace_.pins.file_of(pinned_ ? pinned_->origin : PinOrigin::project);
  }

  void make_prefix() {
    EarlyDownload download;
    installation_.compiler = choose_host_compiler([&] {
      if (!has_prefix_of_pin()) download.start(workspace_.services(), installation_);
    });
    download.finish();
    installation_.folder = project_.prefix_folder / installation_.folder_name();
    if (pinned_)
      installation_.toolkit = Toolkit::prefix(installation_.folder, installation_.platform());
    project_.record_prefix_use(
        {installation_.folder.filename().string(), project_.lock_file, is_covered()});
    ensure_prefix(workspace_.store, workspace_.fetcher, installation_);
    warn_of_missing_windows_files(installation_);
  }

  void record_byte_ranges() {
    if (pinned_) workspace_.pinner.record_byte_ranges(*pinned_);
  }

  void save_pin() {
    if (pinned_) workspace_.pinner.save({*pinned_});
  }

 private:
  void choose_pin(PinMode mode) {
    if (!options_.external_toolkit.empty()) {
      Request request = options_.request;
      // an external toolkit cannot be extended
      std::erase(request.components, WantedComponent{"auto"});
      const auto locked = workspace_.pins.find(request, Requester::project);
      installation_ = external_installation(
          workspace_.needs.with_pytorch_versions(request),
          locked ? std::optional(locked->entry.pin) : std::nullopt, options_.external_toolkit);
      installation_.entry.request = request;
      return;
    }
    pinned_ = workspace_.pinner.pin(options_.request, options_.user_files, mode);
    installation_.entry = pinned_->entry;
    installation_.tools = std::exchange(installation_.entry.pin.tools, {})[Platform::host().name];
  }

  void choose_cuda_compiler() {
    std::string name = options_.compiler.for_cuda;
    if (name.empty() && options_.reuses_last_choices && last_ && is_file(last_->cuda_compiler.path))
      name = last_->cuda_compiler.path.string();
    if (name.empty() || name == "nvcc") return;
    installation_.cuda_compiler = identify_cuda_compiler(
        name, installation_.pin().cuda, installation_.platform(), workspace_.saved_results);
  }

  void choose_architectures() {
    if (options_.reuses_last_choices && last_ && options_.architectures.empty() &&
        last_->cuda_compiler.path == installation_.cuda_compiler.path) {
      installation_.architectures = last_->architectures;
      return;
    }
    const bool native = options_.architectures == Strings{"native"};
    installation_.architectures =
        resolve_architectures(options_.architectures, installation_.pin().cuda,
                              native ? workspace_.driver.get().capabilities() : std::vector<int>());
    if (!installation_.uses_clang()) return;
    const bool were_chosen =
        !options_.architectures.empty() && !options_.architectures.front().starts_with("all");
    installation_.architectures = check_cuda_compiler(workspace_.services(), project_.prefix_folder,
                                                      installation_, were_chosen);
  }

  // An existing prefix works without the store, so it needs no early download.
  [[nodiscard]] bool has_prefix_of_pin() const {
    const std::vector<Installation> all = installations_in(project_.prefix_folder);
    return std::ranges::any_of(all, [&](const Installation& other) {
      return other.pin().id() == installation_.pin().id();
    });
  }

  HostCompiler choose_host_compiler(const std::function<void()>& before_trials) {
    CompilerOptions wanted = options_.compiler;
    if (options_.reuses_last_choices && last_ && wanted.named.empty() &&
        wanted.project_compiler.empty()) {
      const HostCompiler& last = last_->compiler;
      if (!last.supplied_folder.empty() && supplied_compiler_is_intact(last)) return last;
      if (last.supplied_folder.empty() && is_file(last.path))
        wanted.project_compiler = last.path.string();
    }
    return find_host_compiler(workspace_.services(), project_.prefix_folder, installation_, wanted,
                              before_trials);
  }

  Workspace& workspace_;
  const Project& project_;
  const InstallOptions& options_;
  std::optional<PrefixFolderInUse> in_use_;
  std::optional<PinResult> pinned_;  // none under CUDA_PROVISION_USE
  std::optional<Installation> last_;
  Installation installation_;
};

// Records this install as the default for later commands that name no version and no folders.
void record_as_last_used(Store& store, const Project& project, const Installation& installation,
                         const Path& build_folder) {
  record_last_prefix_of_pin(installation);
  LastInstall last{project.folder, project.prefix_folder};
  for (const Archives* archives :
       {&installation.pin().archives, &installation.tools, &installation.compiler.archives}) {
    for (const Archive& archive : *archives) last.archives.push_back(archive.sha256);
  }
  record_project_folders(store, project.folder, last);
  if (is_folder(build_folder)) record_project_folders(store, build_folder, last);
}

}  // namespace

InstallResult install(Workspace& workspace, const InstallOptions& options) {
  PrefixJob job(workspace, options, PinMode::for_build);
  const Installation& installation = job.installation();
  const bool has_compat = installation.pin().has(compat_component);
  const bool asks_driver = installation.runs_here() && (options.smoke != SmokeMode::off ||
                                                        !job.was_installed_before() || has_compat);
  Driver driver = asks_driver ? workspace.driver.get() : Driver();
  // Whether compat works here can only be tested after it is installed.
  const bool awaits_compat = needs_compat(installation.pin(), driver);
  DriverVerdict verdict;
  if (!awaits_compat) verdict = check_machine(installation, driver, options.smoke);
  job.make_prefix();
  if (has_compat) driver = switch_compat_driver(workspace, installation);
  if (awaits_compat) verdict = check_machine(installation, driver, options.smoke);

  const SmokeReport smoke =
      options.smoke == SmokeMode::off
          ? SmokeReport{.cause = "SMOKE is off"}
          : run_smoke_test(installation, driver, SmokeDepth::brief, workspace.saved_results);
  // A broken toolkit must not be left behind looking like a good one, or become the project's pin.
  if (smoke.toolkit_at_fault && !job.was_installed_before()) remove_folder(installation.folder);
  act_on_smoke_report(smoke, verdict, options.smoke);
  job.record_byte_ranges();
  job.save_pin();
  workspace.project.record_last_use({installation.entry.request, job.is_covered()});
  record_as_last_used(workspace.store, workspace.project, installation, options.build_folder);
  write_stable_names(installation, options.moves_stable_names);
  return {installation, job.lock_file(), verdict, smoke, !job.was_installed_before()};
}

Installation provide_for_shell(Workspace& workspace, const InstallOptions& options) {
  PrefixJob job(workspace, options, PinMode::for_shell);
  job.make_prefix();
  job.save_pin();
  if (!job.was_installed_before()) record_last_prefix_of_pin(job.installation());
  return job.installation();
}

}  // namespace provision
