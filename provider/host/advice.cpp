#include "host/advice.hpp"

#include <fmt/format.h>

#include "catalog/series.hpp"
#include "catalog/suites.hpp"
#include "host/candidates.hpp"

namespace provision {
namespace {

bool is_native(const DeadEnd& dead_end) { return dead_end.target.same_machine(Platform::host()); }

// For a machine with no compiler at all, which also lacks the linker and the C library's headers.
std::string install_any_compiler(const DeadEnd& dead_end) {
  Strings family = dead_end.distribution.relatives;
  family.push_back(dead_end.distribution.id);
  const std::string debian_package =
      is_native(dead_end) ? "g++" : "g++-" + replace_all(dead_end.target.triplet, "_", "-");
  if (contains(family, "debian") || contains(family, "ubuntu"))
    return "install a C++ compiler (`sudo apt-get install " + debian_package + "`)";
  for (const auto& [id, command] : StringMap{{"fedora", "dnf install gcc-c++"},
                                             {"rhel", "dnf install gcc-c++"},
                                             {"suse", "zypper install gcc-c++"},
                                             {"arch", "pacman -S gcc"}}) {
    if (is_native(dead_end) && contains(family, id))
      return "install a C++ compiler (`sudo " + command + "`)";
  }
  return "install a C++ compiler for " + dead_end.target.name;
}

// Empty unless the distribution has a suitable GCC that is not installed yet.
std::string install_fitting_gcc(const DeadEnd& dead_end) {
  const auto suite = suite_of(dead_end.distribution);
  if (!suite || dead_end.glibc_clashes) return {};
  const Series& series = series_of(dead_end.cuda);
  for (int major = series.preferred_gcc; major >= series.compilers.at(CompilerFamily::gcc).first;
       --major) {
    const auto is_that_gcc = [&](const HostCompiler& compiler) {
      return compiler.family == CompilerFamily::gcc && compiler.version.part(0) == major;
    };
    if (!contains(suite->gcc_majors, major) ||
        std::any_of(dead_end.installed.begin(), dead_end.installed.end(), is_that_gcc))
      continue;
    return fmt::format(
        "install GCC {0} (`sudo apt-get install g++-{0}{1}`)", major,
        is_native(dead_end) ? "" : "-" + replace_all(dead_end.target.triplet, "_", "-"));
  }
  return {};
}

std::string remove_obstacle(const DeadEnd& dead_end) {
  const std::string carry = fmt::format(
      "run `cuda-provision mirror DIR --cuda {}` on a machine like this one that has a network, "
      "and set CUDA_PROVISION_MIRROR=DIR here",
      dead_end.cuda.str());
  switch (dead_end.obstacle) {
    case DeadEnd::Obstacle::offline:
      return "run once without CUDA_PROVISION_OFFLINE, or " + carry;
    case DeadEnd::Obstacle::conda_not_allowed:
      return fmt::format("let conda supply what is missing: set CUDA_PROVISION_SOURCES={},conda",
                         join(dead_end.listed_sources, ","));
    case DeadEnd::Obstacle::client_not_mirrored:
      return "add a conda client to the mirror with `cuda-provision mirror DIR --micromamba`, or " +
             carry;
    case DeadEnd::Obstacle::unreachable:
      return "try again with a network, or " + carry;
    case DeadEnd::Obstacle::none:
      break;
  }
  return {};
}

// Empty unless a newer CUDA would work with what is installed.
std::string use_newer_cuda(const DeadEnd& dead_end) {
  for (const Series& series : all_series()) {
    const auto is_accepted = [&](const HostCompiler& compiler) {
      return is_listed_for(compiler, series.version);
    };
    if (series.version > dead_end.cuda && !series.clashes_with(dead_end.glibc, dead_end.target) &&
        std::any_of(dead_end.installed.begin(), dead_end.installed.end(), is_accepted))
      return "use VERSION " + series.version.str() + " or newer";
  }
  return {};
}

}  // namespace

std::string advice_for(const DeadEnd& dead_end) {
  const bool may_choose = dead_end.compiler_was_named && !dead_end.glibc_clashes;
  Strings remedies{may_choose ? "leave HOST_COMPILER out to have one chosen" : ""};
  if (dead_end.target.windows()) {
    const auto& [oldest, newest] = series_of(dead_end.cuda).compilers.at(CompilerFamily::msvc);
    remedies.push_back(
        fmt::format("add an MSVC toolset from v14.{:02} to v14.{:02} in the Visual Studio "
                    "Installer, such as {}",
                    std::max(oldest, 1900) % 100, newest % 100, msvc_installer_component(newest)));
  } else {
    const std::string fitting = install_fitting_gcc(dead_end);
    const bool has_none = dead_end.installed.empty() && !dead_end.compiler_was_named;
    append(remedies, {fitting.empty() && has_none ? install_any_compiler(dead_end) : fitting,
                      remove_obstacle(dead_end), use_newer_cuda(dead_end)});
  }
  std::erase(remedies, "");
  if (remedies.empty()) return "name a compiler that this CUDA accepts in HOST_COMPILER";
  return join(remedies, ";\nor ");
}

}  // namespace provision
