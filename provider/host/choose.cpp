#include "host/choose.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "catalog/series.hpp"
#include "host/advice.hpp"
#include "host/candidates.hpp"
#include "host/gcc_layout.hpp"
#include "host/headers_layout.hpp"
#include "host/msvc_environment.hpp"

namespace provision {
namespace {

// The most sets of older glibc headers to try with one compiler.
constexpr int max_header_trials = 3;

class CompilerChooser {
 public:
  CompilerChooser(const CompilerRequirements& requirements, TrialCompile& trial,
                  CompilerSupplier* supplier, SavedResults& saved_results)
      : requirements_(requirements),
        trial_(trial),
        supplier_(supplier),
        saved_results_(saved_results) {}

  // Returns the compiler if nvcc accepts it, either as it is or with older C library headers.
  std::optional<HostCompiler> accept(HostCompiler compiler) {
    if (compiler.family == CompilerFamily::msvc && !set_up_msvc(compiler)) return std::nullopt;
    const bool is_too_old = compiler.family == CompilerFamily::gcc &&
                            compiler.version.part(0) < requirements_.oldest_gcc;
    const auto rejection =
        is_too_old
            ? Rejection{fmt::format("PyTorch needs GCC {} or newer", requirements_.oldest_gcc)}
            : trial_.rejection_of(compiler);
    if (!rejection) return compiler;
    const std::string whose =
        compiler.supplied_folder.empty() ? compiler.path.string() : "supplied";
    note(fmt::format("{} ({}): {}", compiler.title(), whose, rejection->message));
    if (!rejection->in_c_library || requirements_.target.windows()) return std::nullopt;
    clashing_glibc_ = glibc_headers_of(compiler);
    return clashing_glibc_.empty() ? std::nullopt : accept_with_older_headers(compiler);
  }

  std::optional<HostCompiler> accept_supplied_gcc() {
    if (supplier_ == nullptr || requirements_.target.windows()) return std::nullopt;
    if (!has_system_files_for(requirements_.target)) {
      note("a cross compiler cannot be supplied, as /usr/" + requirements_.target.triplet +
           " lacks the target's C library or binutils");
      return std::nullopt;
    }
    const std::vector<int> majors = gcc_majors_to_supply(
        requirements_.cuda, newest_gcc_of_system_runtime(requirements_.target));
    for (const SupplyOffer& offer : supplier_->offers().gcc(majors, requirements_.target)) {
      const auto gcc = try_offer(offer, [&](const Archives& archives) {
        return supplier_->gcc(archives, requirements_.target);
      });
      if (auto accepted = gcc ? accept(*gcc) : std::nullopt) return accepted;
    }
    return std::nullopt;
  }

  // One error that lists everything that was tried.
  [[nodiscard]] Error failure() const {
    const std::string cuda = "CUDA " + requirements_.cuda.first(2).str();
    std::string what = "found no host compiler that " + cuda + " accepts";
    if (!clashing_glibc_.empty()) {
      what = fmt::format("the headers of {} clash with those of this machine's glibc {}", cuda,
                         clashing_glibc_.str());
    } else if (!requirements_.named.empty()) {
      what = fmt::format("{} does not accept the host compiler {}", cuda,
                         requirements_.named.string());
    }
    std::vector<HostCompiler> installed =
        installed_compilers(requirements_.target, saved_results_, requirements_.msvc_limits);
    Strings causes = causes_;
    if (installed.empty() && requirements_.named.empty())
      causes.insert(causes.begin(), "there is no C++ compiler for " + requirements_.target.name +
                                        (requirements_.msvc_limits.empty()
                                             ? ""
                                             : " in the generator's Visual Studio and toolset"));
    const Version glibc =
        clashing_glibc_.empty() ? Version::leading(os::glibc_version()) : clashing_glibc_;
    return {Error::Kind::not_found, what, join(causes, "\n"),
            hint_for({.cuda = requirements_.cuda,
                      .target = requirements_.target,
                      .distribution = Distribution::host(),
                      .glibc = glibc,
                      .installed = std::move(installed),
                      .glibc_clashes =
                          !clashing_glibc_.empty() ||
                          series_of(requirements_.cuda).clashes_with(glibc, requirements_.target),
                      .compiler_was_named = !requirements_.named.empty(),
                      .obstacle = obstacle(),
                      .listed_sources =
                          supplier_ == nullptr ? Strings() : supplier_->sources().listed_names()})};
  }

 private:
  using BuildCompiler = std::function<HostCompiler(const Archives&)>;

  bool set_up_msvc(HostCompiler& compiler) try {
    compiler.environment = capture_msvc_environment(compiler.path, trial_.work_folder());
    return true;
  } catch (const Error& problem) {
    if (!problem.allows_next_source()) throw;
    note(compiler.title() + ": " + problem.with_cause());
    return false;
  }

  std::optional<HostCompiler> accept_with_older_headers(const HostCompiler& compiler) {
    const Series& series = series_of(requirements_.cuda);
    const bool is_known_clash = series.clashes_with(clashing_glibc_, requirements_.target);
    Version older_than =
        is_known_clash ? series.first_clashing_glibc(requirements_.target) : clashing_glibc_;
    for (int trials = 0; trials < max_header_trials; ++trials) {
      auto wrapped = with_headers_before(older_than, compiler);
      // CUDA's declarations clash with this glibc's, so no other compiler would help.
      if (!wrapped && is_known_clash && trials == 0) throw failure();
      if (!wrapped) break;
      const auto rejection = trial_.rejection_of(*wrapped);
      if (!rejection) return wrapped;
      older_than = Version::leading(wrapped->archives.back().version).first(2);
      note(fmt::format("{} with the headers of glibc {}: {}", compiler.title(), older_than.str(),
                       rejection->message));
      if (!rejection->in_c_library) break;
    }
    return std::nullopt;
  }

  std::optional<HostCompiler> with_headers_before(const Version& glibc,
                                                  const HostCompiler& compiler) {
    if (supplier_ == nullptr) return std::nullopt;
    for (const SupplyOffer& offer :
         supplier_->offers().glibc_headers(glibc, requirements_.target)) {
      if (auto wrapped = try_offer(offer, [&](const Archives& archives) {
            return supplier_->with_headers(compiler, archives.front(), requirements_.target);
          }))
        return wrapped;
    }
    return std::nullopt;
  }

  // Returns nothing if the offer's packages cannot be had.
  std::optional<HostCompiler> try_offer(const SupplyOffer& offer, const BuildCompiler& build) {
    try {
      return build(offer.archives());
    } catch (const Error& problem) {
      if (!problem.allows_next_source()) throw;
      if (problem.kind == Error::Kind::unavailable) add_once(unavailable_, offer.origin);
      note(problem.with_cause());
      return std::nullopt;
    }
  }

  [[nodiscard]] FailedSearch::Obstacle obstacle() const {
    using Obstacle = FailedSearch::Obstacle;
    if (unavailable_.empty()) return Obstacle::none;
    const Sources& sources = supplier_->sources();
    if (sources.server().is_offline()) return Obstacle::offline;
    if (contains(unavailable_, "conda") && !sources.has_conda_client()) {
      if (!sources.allows(SourceKind::conda)) return Obstacle::conda_not_allowed;
      if (sources.server().is_mirror()) return Obstacle::client_not_mirrored;
    }
    // A machine that has no apt at all does not have a network problem.
    const bool only_lacks_apt = unavailable_ == Strings{"apt"} && find_program("apt-get").empty();
    return only_lacks_apt ? Obstacle::none : Obstacle::unreachable;
  }

  void note(const std::string& cause) {
    report::detail(cause);
    add_once(causes_, cause);
  }

  const CompilerRequirements& requirements_;
  TrialCompile& trial_;
  CompilerSupplier* supplier_;
  SavedResults& saved_results_;
  Strings causes_;
  Strings unavailable_;     // the origins that could not be asked
  Version clashing_glibc_;  // set once a compile has failed in the headers of this glibc
};

}  // namespace

std::vector<int> gcc_majors_to_supply(const Version& cuda, int newest_usable) {
  const Series& series = series_of(cuda);
  const int newest =
      newest_usable == 0 ? series.preferred_gcc : std::min(series.preferred_gcc, newest_usable);
  std::vector<int> majors;
  for (int major = newest;
       major >= series.compilers.at(CompilerFamily::gcc).first && majors.size() < 3; --major)
    majors.push_back(major);
  return majors;
}

HostCompiler choose_compiler(const CompilerRequirements& requirements, TrialCompile& trial,
                             CompilerSupplier* supplier, SavedResults& saved_results) {
  CompilerChooser chooser(requirements, trial, supplier, saved_results);
  if (!requirements.named.empty()) {
    const auto named = identify_compiler(requirements.named, requirements.target, saved_results);
    if (!named) {
      throw Error("cannot use the host compiler " + requirements.named.string(),
                  "it is not a GCC, Clang or MSVC that builds for " + requirements.target.name,
                  "name a C++ compiler in HOST_COMPILER, or leave it out");
    }
    if (auto accepted = chooser.accept(*named)) return *accepted;
    throw chooser.failure();
  }

  const auto own =
      identify_compiler(requirements.project_compiler, requirements.target, saved_results);
  if (auto accepted = own ? chooser.accept(*own) : std::nullopt) return *accepted;
  std::vector<HostCompiler> installed =
      installed_compilers(requirements.target, saved_results, requirements.msvc_limits);
  order_candidates(installed, own ? &*own : nullptr, requirements.cuda);
  for (const HostCompiler& compiler : installed) {
    if (own && compiler.path == own->path) continue;
    if (auto accepted = chooser.accept(compiler)) return *accepted;
  }
  if (auto supplied = chooser.accept_supplied_gcc()) return *supplied;
  throw chooser.failure();
}

}  // namespace provision
