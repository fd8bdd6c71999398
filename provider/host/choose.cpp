#include "host/choose.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "catalog/series.hpp"
#include "host/candidates.hpp"

namespace provision {
namespace {

class Chooser {
 public:
  Chooser(const HostWish& wish, Trial& trial, Supplier* supplier)
      : wish_(wish), trial_(trial), supplier_(supplier) {}

  std::optional<HostCompiler> accept(const HostCompiler& compiler) {
    std::string objection = trial_.objection_to(compiler);
    if (objection.empty()) return compiler;
    note(fmt::format("{} ({}): {}", compiler.title(), compiler.path.string(), objection));
    if (!is_glibc_clash(objection)) return std::nullopt;

    // No other compiler would help against the C library.
    const Version clashing = series_of(wish_.cuda).glibc_breaks;
    if (supplier_ != nullptr && wish_.target.same_machine(Platform::host())) {
      std::optional<HostCompiler> wrapped;
      attempt("older headers", [&] {
        wrapped = supplier_->with_older_glibc(
            compiler, clashing.empty() ? Version::leading(os::glibc_version()) : clashing);
      });
      if (wrapped && (objection = trial_.objection_to(*wrapped)).empty()) return wrapped;
      if (wrapped) note("with older headers: " + objection);
    }
    throw glibc_error();
  }

  std::optional<HostCompiler> supply(int newest_installed) {
    if (supplier_ == nullptr || wish_.target.windows()) return std::nullopt;
    std::vector<PackageSource*> sources = supplier_->sources();
    for (const int major : gcc_majors_to_supply(wish_.cuda, newest_installed)) {
      for (PackageSource* source : sources) {
        std::optional<HostCompiler> supplied;
        attempt(source->name(), [&] { supplied = supplier_->gcc(*source, major, wish_.target); });
        if (auto accepted = supplied ? accept(*supplied) : std::nullopt) return accepted;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Error failure(const std::string& what) const {
    const Series& series = series_of(wish_.cuda);
    const auto& [oldest_msvc, newest_msvc] = series.compilers.at("msvc");
    const bool native = wish_.target.same_machine(Platform::host());
    const std::string install =
        wish_.target.windows()
            ? fmt::format(
                  "add an MSVC toolset from v14.{:02} to v14.{:02} in the Visual Studio Installer",
                  oldest_msvc % 100, newest_msvc % 100)
            : fmt::format("install GCC {0} (Debian and Ubuntu: g++-{0}{1})", series.preferred_gcc,
                          native ? "" : "-" + wish_.target.triplet);
    return {
        what,
        causes_.empty() ? "there is no C++ compiler for " + wish_.target.name : join(causes_, "\n"),
        wish_.named.empty() ? install + ", or name a compiler in HOST_COMPILER"
                            : "leave HOST_COMPILER out to have one chosen, or " + install};
  }

 private:
  void note(const std::string& cause) {
    report::detail(cause);
    add_once(causes_, cause);
  }

  void attempt(const std::string& subject, const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& problem) {
      if (!problem.allows_next_source()) throw;
      note(fmt::format("{}: {}{}", subject, problem.what(),
                       problem.cause.empty() ? "" : ": " + problem.cause));
    }
  }

  [[nodiscard]] Error glibc_error() const {
    const Version glibc = Version::leading(os::glibc_version());
    Version working;
    for (const Series& series : all_series()) {
      const bool fits = series.glibc_breaks.empty() || series.glibc_breaks > glibc;
      if (working.empty() && series.version > wish_.cuda && fits) working = series.version;
    }
    return {fmt::format("the headers of CUDA {} clash with those of this machine's glibc {}",
                        wish_.cuda.first(2).str(), glibc.str()),
            join(causes_, "\n"),
            fmt::format("install micromamba, through which older headers are supplied{}",
                        working.empty() ? "" : ", or use VERSION " + working.str() + " or newer")};
  }

  const HostWish& wish_;
  Trial& trial_;
  Supplier* supplier_;
  Strings causes_;
};

}  // namespace

std::vector<int> gcc_majors_to_supply(const Version& cuda, int newest_installed) {
  const Series& series = series_of(cuda);
  // Programs use the system's libstdc++, which serves no newer compiler than its own.
  const int newest = newest_installed == 0 ? series.preferred_gcc
                                           : std::min(series.preferred_gcc, newest_installed);
  std::vector<int> majors;
  for (int major = newest; major >= series.compilers.at("gcc").first && majors.size() < 3; --major)
    majors.push_back(major);
  return majors;
}

HostCompiler choose_compiler(const HostWish& wish, Trial& trial, Supplier* supplier, Facts& facts) {
  Chooser chooser(wish, trial, supplier);
  const std::string cuda = "CUDA " + wish.cuda.first(2).str();
  if (!wish.named.empty()) {
    const auto named = identify_compiler(wish.named, wish.target, facts);
    if (!named) {
      throw Error("cannot use the host compiler " + wish.named.string(),
                  "it is not a GCC, Clang or MSVC that builds for " + wish.target.name,
                  "name a C++ compiler in HOST_COMPILER, or leave it out");
    }
    if (auto accepted = chooser.accept(*named)) return *accepted;
    throw chooser.failure(
        fmt::format("{} does not accept the host compiler {}", cuda, wish.named.string()));
  }

  const auto own = identify_compiler(wish.projects, wish.target, facts);
  if (auto accepted = own ? chooser.accept(*own) : std::nullopt) return *accepted;
  std::vector<HostCompiler> installed = installed_compilers(wish.target, facts);
  order_candidates(installed, own ? &*own : nullptr, wish.cuda);
  int newest_gcc = 0;
  for (const HostCompiler& compiler : installed) {
    if (compiler.family == "gcc") newest_gcc = std::max(newest_gcc, compiler.version.part(0));
    if (own && compiler.path == own->path) continue;
    if (auto accepted = chooser.accept(compiler)) return *accepted;
  }
  if (auto supplied = chooser.supply(newest_gcc)) return *supplied;
  throw chooser.failure("found no host compiler that " + cuda + " accepts");
}

}  // namespace provision
