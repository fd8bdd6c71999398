#include "source/resolve.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "catalog/components.hpp"
#include "catalog/releases.hpp"

namespace provision {
namespace {

std::string product_title(const std::string& product) {
  return product == "cuda" ? "CUDA" : find_component(product)->title;
}

bool is_product(const std::string& name) {
  const Component* component = find_component(without_static(name));
  return component != nullptr && component->role == Component::Role::product;
}

class Resolver {
 public:
  Resolver(const Request& request, Sources& sources, const Constraints& constraints)
      : request_(request),
        sources_(sources),
        constraints_(constraints),
        platform_(Platform::named(request.platform)) {}

  Resolution run() {
    resolve_toolkit();
    for (const std::string& name : pin_.components) {
      if (is_product(name) && !name.ends_with(static_suffix) && !constraints_.supplied.has(name))
        resolve_product(name);
    }
    append(pin_.archives, constraints_.supplied.archives);
    if (!constraints_.supplied.cudnn.empty()) pin_.cudnn = constraints_.supplied.cudnn;
    return {pin_, by_fallback_};
  }

 private:
  using Attempt = std::function<void(Source&, const Version&)>;

  // Gives each source a turn, and within it each fitting release, until one has everything.
  void first_that_works(const std::string& product, const Version& wanted, const Attempt& attempt) {
    const std::string subject = trim(product_title(product) + " " + wanted.str());
    Strings causes;
    std::string hint;
    Versions seen;
    bool all_answered = true;
    for (Source* source : sources_.in_order()) {
      if (!causes.empty())
        report::say(fmt::format("{}\nTrying {} for {}", causes.back(), source->name(), subject));
      try {
        try_releases(*source, product, wanted, attempt, seen);
        return;
      } catch (const Error& problem) {
        if (!problem.allows_next_source()) throw;
        causes.push_back(problem.with_cause());
        const bool unreachable = problem.kind == Error::Kind::unavailable;
        if (unreachable && hint.empty()) hint = problem.hint;
        all_answered &= !unreachable;
        if (source->name() != "nvidia" || !sources_.is_default_order()) continue;
        by_fallback_ |= unreachable;
        // Others stand in for an NVIDIA that is out of reach, or for a product it has no list of.
        if (!unreachable && !known_labels(product).empty()) break;
      }
    }
    append(seen, known_releases(product));
    const bool exists =
        std::any_of(seen.begin(), seen.end(), [&](const Version& v) { return wanted.overlaps(v); });
    if (!exists && !seen.empty()) {
      throw Error(all_answered ? "there is no " + subject : "cannot find " + subject,
                  join(causes, "\n"), "did you mean " + nearest(wanted, seen).str() + "?");
    }
    throw Error(fmt::format("cannot get {} for {}", subject, platform_.name), join(causes, "\n"),
                hint.empty() ? "choose another version or other SOURCES; `cuda-provision list "
                               "--available` shows what they offer"
                             : hint);
  }

  void try_releases(Source& source, const std::string& product, const Version& wanted,
                    const Attempt& attempt, Versions& seen) {
    Versions releases = source.releases(product, wanted, pin_.cuda, platform_);
    append(seen, releases);
    // A label's fourth number is not the product's, so that is checked on the offer.
    std::erase_if(releases, [&](const Version& release) {
      return !wanted.first(3).overlaps(release) || !fits(product, release);
    });
    // What the lock's other entries chose for the same words comes first.
    std::stable_partition(releases.begin(), releases.end(), [&](const Version& release) {
      return std::any_of(
          constraints_.siblings.begin(), constraints_.siblings.end(), [&](const Pin& sibling) {
            return product == "cuda" ? sibling.cuda == release
                                     : product == "cudnn" && release.covers(sibling.cudnn);
          });
    });
    std::string reason;
    for (const Version& release : releases) {
      try {
        return attempt(source, release);
      } catch (const Error& problem) {
        if (problem.kind != Error::Kind::lacking) throw;
        report::detail(problem.with_cause());
        // A release that is there and falls short says more than one that is missing.
        if (reason.empty() || reason.starts_with("cannot ")) reason = problem.with_cause();
      }
    }
    if (reason.empty()) {
      reason = fmt::format(
          "{} has no {}{}", source.name(), trim(product_title(product) + " " + wanted.str()),
          product == "cuda" ? " that fits" : " for CUDA " + pin_.cuda.first(2).str());
    }
    throw Error(Error::Kind::lacking, reason, "", "");
  }

  [[nodiscard]] bool fits(const std::string& product, const Version& release) const {
    if (product != "cuda") {
      return may_have_build(product, release, pin_.cuda) &&
             (product != "cudnn" || !constraints_.cudnn_fits ||
              constraints_.cudnn_fits(release, pin_.cuda));
    }
    const Strings names = request_.component_names();
    return (!constraints_.cuda_fits || constraints_.cuda_fits(release)) &&
           std::all_of(names.begin(), names.end(), [&](const std::string& name) {
             const std::string base = without_static(name);
             return !is_product(name) ||
                    may_have_build(base, request_.product_version(base), release);
           });
  }

  [[nodiscard]] Strings needed_components(const Version& release) const {
    Strings names = request_.component_names();
    std::erase(names, "all");
    return with_dependencies(names, release, platform_);
  }

  void resolve_toolkit() {
    const Pin& supplied = constraints_.supplied;
    const bool wants_all = contains(request_.components, "all");
    if (supplied.has("nvcc")) {
      pin_ = {supplied.cuda, {}, needed_components(supplied.cuda), {}};
      for (const std::string& name : supplied.components) {
        if ((wants_all && !is_product(name)) || contains(loaded_by(pin_.components), name))
          add_once(pin_.components, name);
      }
      if (std::all_of(pin_.components.begin(), pin_.components.end(), [&](const auto& name) {
            return is_product(name) || supplied.has(without_static(name));
          })) {
        return;
      }
    }
    first_that_works("cuda", request_.cuda_version(), [&](Source& source, const Version& release) {
      Pin pin{release, {}, needed_components(release), {}};
      for (const std::string& name : pin.components) add_toolkit_component(source, name, pin);
      for (const Component& component : components()) {
        const bool optional = wants_all ? component.role != Component::Role::product
                                        : component.windows_only ||
                                              contains(loaded_by(pin.components), component.name);
        if (optional && component.exists_in(release, platform_))
          add_if_offered(source, component.name, pin);
      }
      std::sort(pin.components.begin(), pin.components.end());
      pin_ = pin;
    });
  }

  void add_toolkit_component(Source& source, const std::string& name, Pin& pin) const {
    const std::string base = without_static(name);
    if (is_product(name) || constraints_.supplied.has(base)) return;
    const bool is_static = name != base && find_component(base) != nullptr;
    for (const Archive& archive : is_static ? source.static_archives(pin.cuda, base, platform_)
                                            : source.toolkit_archives(pin.cuda, base, platform_)) {
      add_archive(pin.archives, as_locked_before(archive), name);
    }
  }

  void add_if_offered(Source& source, const std::string& name, Pin& pin) const {
    try {
      Pin larger = pin;
      for (const std::string& needed : with_dependencies({name}, pin.cuda, platform_)) {
        if (larger.has(needed)) continue;
        add_toolkit_component(source, needed, larger);
        larger.components.push_back(needed);
      }
      pin = larger;
    } catch (const Error& problem) {
      if (problem.kind != Error::Kind::lacking) throw;
      report::detail(problem.what());
    }
  }

  void resolve_product(const std::string& product) {
    const Version wanted = request_.product_version(product);
    first_that_works(product, wanted, [&](Source& source, const Version& release) {
      const Offer offer = source.product_offer(product, release, pin_.cuda, platform_);
      if (!wanted.covers(offer.version)) {
        throw Error(
            Error::Kind::lacking,
            fmt::format("{} has {} {}", source.name(), product_title(product), offer.version.str()),
            "", "");
      }
      Archives archives = offer.archives;
      if (pin_.has(product + std::string(static_suffix)))
        append(archives, source.static_archives(release, product, platform_));
      for (Archive& archive : archives) {
        archive.product = product;
        archive.release = release.str();
        add_archive(pin_.archives, as_locked_before(archive), product);
      }
      if (product == "cudnn") pin_.cudnn = offer.version;
    });
  }

  // A file that the lock already pins keeps its hash, whatever the server says today.
  [[nodiscard]] Archive as_locked_before(Archive archive) const {
    for (const Pin& sibling : constraints_.siblings) {
      for (const Archive& locked : sibling.archives) {
        if (locked.source != archive.source || locked.file != archive.file ||
            locked.build != archive.build)
          continue;
        archive.sha256 = locked.sha256;
        archive.size = locked.size;
      }
    }
    return archive;
  }

  const Request& request_;
  Sources& sources_;
  const Constraints& constraints_;
  const Platform& platform_;
  Pin pin_;
  bool by_fallback_ = false;
};

}  // namespace

void check_pairing(const Request& request) {
  const Version cuda = request.cuda_version();
  for (const std::string& name : request.component_names()) {
    const std::string product = without_static(name);
    if (cuda.empty() || !is_product(name)) continue;
    const Version version = request.product_version(product);
    const std::vector<int> majors = cuda_majors_of(product, version);
    if (majors.empty() || may_have_build(product, version, cuda)) continue;

    const Versions releases = known_releases(product);
    const auto newest = [](const Versions& versions, const auto& fits) {
      const auto found = std::find_if(versions.begin(), versions.end(), fits);
      return found == versions.end() ? Version() : *found;
    };
    const Version exact =
        newest(releases, [&](const Version& v) { return !version.empty() && version.covers(v); });
    const Version other =
        newest(releases, [&](const Version& v) { return may_have_build(product, v, cuda); });
    const Version other_cuda = newest(known_releases("cuda"),
                                      [&](const Version& v) { return v.part(0) == majors.back(); });
    const std::string subject =
        trim(product_title(product) + " " + (exact.empty() ? version : exact).str());
    Strings built_for;
    for (const int major : majors) built_for.push_back(std::to_string(major));
    const std::string other_words =
        product == "cudnn" ? "CUDNN " + other
                                            .first(other.part(0) == releases.front().part(0) &&
                                                           other.part(0) != version.part(0)
                                                       ? 1
                                                       : 2)
                                            .str()
                           : product + "=" + other.first(2).str();
    throw Error(fmt::format("{} has no build for CUDA {}", subject, cuda.first(2).str()),
                fmt::format("NVIDIA builds {} for CUDA {}", subject, join(built_for, " and ")),
                fmt::format("use {}VERSION {}", other.empty() ? "" : other_words + ", or ",
                            other_cuda.first(2).str()));
  }
}

Resolution resolve(const Request& request, Sources& sources, const Constraints& constraints) {
  const report::Task task("Resolving versions");
  return Resolver(request, sources, constraints).run();
}

}  // namespace provision
