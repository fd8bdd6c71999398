#include "source/resolve.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "catalog/components.hpp"
#include "catalog/drivers.hpp"
#include "catalog/releases.hpp"

namespace provision {
namespace {

const Precedents no_precedents;

class Resolver {
 public:
  Resolver(const Request& request, Sources& sources, const Constraints& constraints)
      : request_(request),
        sources_(sources),
        constraints_(constraints),
        precedents_(constraints.precedents == nullptr ? no_precedents : *constraints.precedents),
        platform_(Platform::named(request.platform)) {}

  Resolution run() {
    resolve_toolkit();
    for (const std::string& name : pin_.components) {
      if (is_product(name) && !name.ends_with(static_suffix) && !constraints_.supplied.has(name))
        resolve_product(name);
    }
    for (const auto& product : ProductVersions(pin_.products))
      add_products_brought_by(product.first);
    append(pin_.archives, constraints_.supplied.archives);
    for (const auto& [product, version] : constraints_.supplied.products) {
      if (pin_.has(product)) pin_.products[product] = version;
    }
    return {pin_, by_fallback_};
  }

 private:
  using Attempt = std::function<void(Source&, const Version&)>;

  // Tries each source in order, and each matching release of it, until one has everything.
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
        if (source->kind() != SourceKind::nvidia || !sources_.is_default_order()) continue;
        by_fallback_ |= unreachable;
        // Fall back to the other sources only if NVIDIA is unreachable, or does not list all
        // releases of this product.
        if (!unreachable && !is_listed_in_part(product)) break;
      }
    }
    append(seen, known_releases(product));
    const bool exists =
        std::any_of(seen.begin(), seen.end(), [&](const Version& v) { return wanted.overlaps(v); });
    const Error::Kind kind = all_answered ? Error::Kind::lacking : Error::Kind::unavailable;
    if (!exists && !seen.empty()) {
      throw Error(kind, all_answered ? "there is no " + subject : "cannot find " + subject,
                  join(causes, "\n"), "did you mean " + nearest(wanted, seen).str() + "?");
    }
    throw Error(kind, fmt::format("cannot get {} for {}", subject, platform_.name),
                join(causes, "\n"), hint.empty() ? advice_for_absent(product) : hint);
  }

  [[nodiscard]] std::string advice_for_absent(const std::string& product) const {
    Versions fitting = product == "cuda" ? Versions() : known_releases(product);
    std::erase_if(fitting, [&](const Version& release) {
      return !may_have_build(product, release, pin_.cuda);
    });
    const std::string range =
        fitting.empty()
            ? ""
            : fmt::format("NVIDIA's releases for CUDA {} are {} to {}; ", pin_.cuda.part(0),
                          fitting.back().str(), fitting.front().str());
    return range +
           "choose another version or other SOURCES; `cuda-provision list --available` shows what "
           "they offer";
  }

  void try_releases(Source& source, const std::string& product, const Version& wanted,
                    const Attempt& attempt, Versions& seen) {
    Versions releases = source.releases(product, wanted, pin_.cuda,
                                        platform_for(product == "cuda" ? wanted : pin_.cuda));
    append(seen, releases);
    // The fourth number of a label is not that of the product, so it is checked later, on the
    // offer.
    std::erase_if(releases, [&](const Version& release) {
      return !wanted.first(3).overlaps(release) || !fits(product, release);
    });
    // A lock must work on every machine, so prefer products that need no newer driver than the
    // toolkit does.
    if (product != "cuda" && !constraints_.product_fits &&
        request_.version_of(product).kind != WantedVersion::Kind::latest) {
      std::stable_partition(releases.begin(), releases.end(), [&](const Version& release) {
        return product_driver_floor(product, release, pin_.cuda).part(0) <=
               full_driver_floor(pin_.cuda, false).part(0);
      });
    }
    // Prefer the releases that other lock entries with the same VERSION chose.
    std::stable_partition(releases.begin(), releases.end(), [&](const Version& release) {
      return precedents_.has_release(product, release);
    });
    std::string reason;
    bool found_a_release = false;
    for (const Version& release : releases) {
      try {
        return attempt(source, release);
      } catch (const Error& problem) {
        if (problem.kind != Error::Kind::lacking) throw;
        report::detail(problem.with_cause());
        // Report a release that exists and lacks something, rather than one that does not exist.
        if (!found_a_release) reason = problem.with_cause();
        found_a_release |= problem.reply == Error::Reply::none;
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
             (!constraints_.product_fits || constraints_.product_fits(product, release, pin_.cuda));
    }
    return (!constraints_.cuda_fits || constraints_.cuda_fits(release)) &&
           std::all_of(request_.components.begin(), request_.components.end(),
                       [&](const WantedComponent& wanted) {
                         return !is_product(wanted.name) ||
                                may_have_build(wanted.name, wanted.version.numbers, release);
                       });
  }

  [[nodiscard]] Strings needed_components(const Version& release) const {
    return with_dependencies(request_.component_names(), release, platform_);
  }

  void resolve_toolkit() {
    const Pin& supplied = constraints_.supplied;
    const bool wants_all = request_.wants_all();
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
    first_that_works("cuda", request_.cuda.numbers, [&](Source& source, const Version& release) {
      Pin pin{release, {}, needed_components(release), {}};
      Strings from_source = pin.components;
      std::erase_if(from_source, [&](const std::string& name) {
        return is_product(name) || supplied.has(without_static(name));
      });
      source.expect_components(release, from_source, platform_for(release));
      for (const std::string& name : pin.components) add_toolkit_component(source, name, pin);
      for (const std::string& name :
           optional_components(pin.components, wants_all, release, platform_))
        add_if_offered(source, name, pin);
      std::sort(pin.components.begin(), pin.components.end());
      Strings lacking = optional_components({}, true, release, platform_);
      std::erase_if(lacking, [&](const std::string& name) { return pin.has(name); });
      if (wants_all && !lacking.empty())
        report::say(fmt::format("`all` goes without {}, which {} does not have for CUDA {}",
                                join(lacking), source.name(), release.str()));
      pin_ = pin;
    });
  }

  void add_toolkit_component(Source& source, const std::string& name, Pin& pin) const {
    const std::string base = without_static(name);
    if (is_product(name) || constraints_.supplied.has(base)) return;
    const bool is_static = name != base && find_component(base) != nullptr;
    for (const Archive& archive :
         is_static ? source.static_archives(pin.cuda, base, platform_for(pin.cuda))
                   : source.toolkit_archives(pin.cuda, base, platform_for(pin.cuda))) {
      add_archive(pin.archives, precedents_.as_pinned_before(archive), name);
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

  // Some products have a separate Jetson build even for CUDA 13, so try that first.
  Offer offer_of(Source& source, const std::string& product, const Version& release) const {
    try {
      return source.product_offer(product, release, pin_.cuda, platform_);
    } catch (const Error& problem) {
      if (problem.kind != Error::Kind::lacking || &platform_for(pin_.cuda) == &platform_) throw;
      return source.product_offer(product, release, pin_.cuda, platform_for(pin_.cuda));
    }
  }

  void resolve_product(const std::string& product) {
    const Version wanted = request_.version_of(product).numbers;
    first_that_works(product, wanted, [&](Source& source, const Version& release) {
      const Offer offer = offer_of(source, product, release);
      if (!wanted.covers(offer.version)) {
        throw Error(
            Error::Kind::lacking,
            fmt::format("{} has {} {}", source.name(), product_title(product), offer.version.str()),
            "", "");
      }
      Archives archives = offer.archives;
      if (pin_.has(product + std::string(static_suffix)))
        append(archives, source.static_archives(release, product, platform_for(pin_.cuda)));
      for (Archive& archive : archives) {
        archive.product = product;
        archive.release = release.str();
        add_archive(pin_.archives, precedents_.as_pinned_before(archive), product);
      }
      pin_.products[product] = offer.version;
    });
  }

  // A product that no source has is left out. The smoke test then shows whether it was needed.
  void add_products_brought_by(const std::string& product) {
    for (const std::string& other : products_brought_by(product, pin_.product_version(product))) {
      if (pin_.has(other)) continue;
      try {
        resolve_product(other);
      } catch (const Error& problem) {
        if (problem.kind != Error::Kind::lacking) throw;
        report::say(fmt::format("{} may need {}, which the sources do not have",
                                product_title(product), product_title(other)));
        continue;
      }
      pin_.components.insert(
          std::lower_bound(pin_.components.begin(), pin_.components.end(), other), other);
      add_products_brought_by(other);
    }
  }

  // From CUDA 13 on, a Jetson uses the build for Arm servers.
  [[nodiscard]] const Platform& platform_for(const Version& cuda) const {
    return cuda.part(0) >= 13 ? platform_.generic() : platform_;
  }

  const Request& request_;
  Sources& sources_;
  const Constraints& constraints_;
  const Precedents& precedents_;
  const Platform& platform_;
  Pin pin_;
  bool by_fallback_ = false;
};

// The shortest request text that selects the release `other` in place of `asked`.
std::string words_for(const Component& product, const Version& other, const Version& asked) {
  const bool major_is_enough = other.part(0) != asked.part(0) &&
                               other.part(0) == known_releases(product.name).front().part(0);
  const std::string version = other.first(major_is_enough ? 1 : 2).str();
  return product.keyword.empty() ? product.name + "=" + version : product.keyword + " " + version;
}

}  // namespace

void Precedents::add(const Pin& pin) {
  if (first_cuda_.empty()) first_cuda_ = pin.cuda;
  versions_["cuda"].insert(pin.cuda);
  for (const auto& [product, version] : pin.products) versions_[product].insert(version);
  for (const Archive& archive : pin.all_archives()) {
    if (find(archive) == nullptr) archives_.emplace(archive.file, archive);
  }
}

bool Precedents::has_release(const std::string& product, const Version& release) const {
  const auto versions = versions_.find(product);
  if (versions == versions_.end()) return false;
  const auto first = versions->second.lower_bound(release);
  return first != versions->second.end() && release.covers(*first);
}

const Archive* Precedents::find(const Archive& archive) const {
  // The lock does not store an installer's MD5, so the two origins would not compare equal.
  for (auto [at, end] = archives_.equal_range(archive.file); at != end; ++at) {
    if (archive.is_installer() ? at->second.is_installer() : at->second.origin == archive.origin)
      return &at->second;
  }
  return nullptr;
}

Archive Precedents::as_pinned_before(Archive archive) const {
  if (const Archive* pinned = find(archive)) {
    archive.sha256 = pinned->sha256;
    archive.size = pinned->size;
    archive.partial = pinned->partial;
  }
  return archive;
}

void check_pairing(const Request& request) {
  const Version cuda = request.cuda.numbers;
  for (const std::string& name : request.component_names()) {
    const std::string product = without_static(name);
    if (!is_product(name)) continue;
    if (find_component(product)->linux_only && Platform::named(request.platform).windows()) {
      throw Error(Error::Kind::lacking,
                  fmt::format("{} has no build for {}", product_title(product), request.platform),
                  "NVIDIA builds it only for Linux", "leave it out of COMPONENTS on Windows");
    }
    if (cuda.empty()) continue;
    const Version version = request.version_of(product).numbers;
    const Versions built_for = cuda_series_of(product, version);
    if (built_for.empty() || may_have_build(product, version, cuda)) continue;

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
                                      [&](const Version& v) { return built_for.back().covers(v); });
    const std::string subject =
        trim(product_title(product) + " " + (exact.empty() ? version : exact).str());
    throw Error(
        Error::Kind::lacking,
        fmt::format("{} has no build for CUDA {}", subject, cuda.first(2).str()),
        fmt::format("NVIDIA builds {} for CUDA {}", subject,
                    replace_all(join(built_for), ", ", " and ")),
        fmt::format(
            "use {}VERSION {}",
            other.empty() ? "" : words_for(*find_component(product), other, version) + ", or ",
            other_cuda.first(2).str()));
  }
}

Resolution resolve(const Request& request, Sources& sources, const Constraints& constraints) {
  const report::Task task("Resolving versions");
  return Resolver(request, sources, constraints).run();
}

}  // namespace provision
