#include "flow/compat_switch.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "emit/preload.hpp"
#include "gpu/compat.hpp"
#include "prefix/folder.hpp"
#include "prefix/generated.hpp"

namespace provision {

Driver switch_compat_driver(Workspace& workspace, const Installation& installation) {
  if (!installation.runs_here()) return {};
  const Driver& system_driver = workspace.driver.get();
  Driver driver = driver_for(installation, system_driver, workspace.saved_results);
  const bool with_compat = driver.compat == Driver::Compat::in_use;
  const Path& folder = installation.folder;
  // A login node has no driver, and must not undo the setting that its compute nodes made.
  if (system_driver.state != Driver::State::ok || with_compat == preloads_compat(folder))
    return driver;
  if (!os::can_write(folder)) {
    report::warn(fmt::format(
        "{} is read-only, so programs that start directly {}", folder.string(),
        with_compat ? "do not get its compat" : "load a compat that does not suit this machine"));
    return driver;
  }
  const FileLock lock(folder_lock_file(folder), folder.string());
  set_aside_edited_files(folder);
  write_preload_folder(installation, folder, with_compat);
  record_generated_files(folder);
  report::say(
      with_compat
          ? fmt::format("The driver runs up to CUDA {}, so programs use the pin's compat, {}",
                        system_driver.highest_cuda.str(), driver.version)
          : "Programs use this machine's driver again, and not the pin's compat");
  return driver;
}

}  // namespace provision
