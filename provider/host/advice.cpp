#include "host/advice.hpp"

#include <fmt/format.h>

#include "catalog/series.hpp"
#include "catalog/suites.hpp"
#include "host/candidates.hpp"

namespace provision {
namespace {

bool is_native(const FailedSearch& search) { return search.target.same_machine(Platform::host()); }

// For a machine with no compiler at all, which also lacks the linker and the C library's headers.
std::string install_any_compiler(const FailedSearch& search) {
  Strings family = search.distribution.relatives;
  family.push_back(search.distribution.id);
  const std::string debian_package =
      is_native(search) ? "g++" : "g++-" + replace_all(search.target.triplet, "_", "-");
  if (contains(family, "debian") || contains(family, "ubuntu"))
    return "install a C++ compiler (`sudo apt-get install " + debian_package + "`)";
  for (const auto& [id, command] : StringMap{{"fedora", "dnf install gcc-c++"},
                                             {"rhel", "dnf install gcc-c++"},
                                             {"suse", "zypper install gcc-c++"},
                                             {"arch", "pacman -S gcc"}}) {
    if (is_native(search) && contains(family, id))
      return "install a C++ compiler (`sudo " + command + "`)";
  }
  return "install a C++ compiler for " + search.target.name;
}

// Empty unless the distribution has a suitable GCC that is not installed yet.
std::string install_fitting_gcc(const FailedSearch& search) {
  const auto suite = suite_of(search.distribution);
  if (!suite || search.glibc_clashes) return {};
  const Series& series = series_of(search.cuda);
  for (int major = series.preferred_gcc; major >= series.compilers.at(CompilerFamily::gcc).first;
       --major) {
    const auto is_that_gcc = [&](const HostCompiler& compiler) {
      return compiler.family == CompilerFamily::gcc && compiler.version.part(0) == major;
    };
    if (!contains(suite->gcc_majors, major) || std::ranges::any_of(search.installed, is_that_gcc))
      continue;
    return fmt::format("install GCC {0} (`sudo apt-get install g++-{0}{1}`)", major,
                       is_native(search) ? "" : "-" + replace_all(search.target.triplet, "_", "-"));
  }
  return {};
}

std::string remove_obstacle(const FailedSearch& search) {
  const std::string carry = fmt::format(
      "run `cuda-provision mirror DIR --cuda {}` on a machine like this one that has a network, "
      "and set CUDA_PROVISION_MIRROR=DIR here",
      search.cuda.str());
  switch (search.obstacle) {
    case FailedSearch::Obstacle::offline:
      return "run once without CUDA_PROVISION_OFFLINE, or " + carry;
    case FailedSearch::Obstacle::conda_not_allowed:
      return fmt::format("let conda supply what is missing: set CUDA_PROVISION_SOURCES={},conda",
                         join(search.listed_sources, ","));
    case FailedSearch::Obstacle::client_not_mirrored:
      return "add a conda client to the mirror with `cuda-provision mirror DIR --micromamba`, or " +
             carry;
    case FailedSearch::Obstacle::unreachable:
      return "try again with a network, or " + carry;
    case FailedSearch::Obstacle::none:
      break;
  }
  return {};
}

// Empty unless a newer CUDA would work with what is installed.
std::string use_newer_cuda(const FailedSearch& search) {
  for (const Series& series : all_series()) {
    const auto is_accepted = [&](const HostCompiler& compiler) {
      return is_listed_for(compiler, series.version);
    };
    if (series.version > search.cuda && !series.clashes_with(search.glibc, search.target) &&
        std::ranges::any_of(search.installed, is_accepted))
      return "use VERSION " + series.version.str() + " or newer";
  }
  return {};
}

}  // namespace

std::string hint_for(const FailedSearch& search) {
  const bool may_choose = search.compiler_was_named && !search.glibc_clashes;
  Strings hints{may_choose ? "leave HOST_COMPILER out to have one chosen" : ""};
  if (search.target.windows()) {
    const auto& [oldest, newest] = series_of(search.cuda).compilers.at(CompilerFamily::msvc);
    hints.push_back(
        fmt::format("add an MSVC toolset from v14.{:02} to v14.{:02} in the Visual Studio "
                    "Installer, such as {}",
                    std::max(oldest, 1900) % 100, newest % 100, msvc_installer_component(newest)));
  } else {
    const std::string fitting = install_fitting_gcc(search);
    const bool has_none = search.installed.empty() && !search.compiler_was_named;
    append(hints, {fitting.empty() && has_none ? install_any_compiler(search) : fitting,
                   remove_obstacle(search), use_newer_cuda(search)});
  }
  std::erase(hints, "");
  if (hints.empty()) return "name a compiler that this CUDA accepts in HOST_COMPILER";
  return join(hints, ";\nor ");
}

}  // namespace provision
