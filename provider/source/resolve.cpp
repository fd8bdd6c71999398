#include "source/resolve.hpp"

#include <fmt/format.h>

#include "base/report.hpp"
#include "catalog/components.hpp"
#include "catalog/drivers.hpp"
#include "catalog/releases.hpp"

namespace provision {
namespace {

const EarlierPins no_earlier_pins;

class Resolver {
 public:
  Resolver(const Request& request, Sources& sources, const Constraints& constraints)
      : request_(request),
        sources_(sources),
        constraints_(constraints),
        earlier_pins_(constraints.earlier_pins == nullptr ? no_earlier_pins
                                                          : *constraints.earlier_pins),
        platform_(Platform::named(request.platform)) {}

  Resolution run() {
    resolve_toolkit();
    for (const std::string& name : pin_.components) {
      if (is_product(name) && !name.ends_with(static_suffix) && !constraints_.user_files.has(name))
        resolve_product(name);
    }
    for (const auto& product : ProductVersions(pin_.products))
      add_products_brought_by(product.first);
    append(pin_.archives, constraints_.user_files.archives);
    for (const auto& [product, version] : constraints_.user_files.products) {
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
        if (unreachable && constraints_.fallback == Fallback::forbidden) break;
        by_fallback_ |= unreachable;
        // Fall back to the other sources only if NVIDIA is unreachable, or does not list all
        // releases of this product.
        if (!unreachable && !is_listed_in_part(product)) break;
      }
    }
    append(seen, known_releases(product));
    const bool exists =
        std::ranges::any_of(seen, [&](const Version& v) { return wanted.overlaps(v); });
    const Error::Kind kind = all_answered ? Error::Kind::not_found : Error::Kind::unavailable;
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

  // Drops the releases that cannot be used, and puts the preferred ones first.
  void filter_and_order(Versions& releases, const std::string& product,
                        const Version& wanted) const {
    // Compare only three numbers here. A manifest's fourth number can differ from the product's.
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
      return earlier_pins_.has_release(product, release);
    });
  }

  void try_releases(Source& source, const std::string& product, const Version& wanted,
                    const Attempt& attempt, Versions& seen) {
    Versions releases = source.releases(product, wanted, pin_.cuda,
                                        platform_for(product == "cuda" ? wanted : pin_.cuda));
    append(seen, releases);
    filter_and_order(releases, product, wanted);

    std::string reason;
    bool found_a_release = false;
    for (const Version& release : releases) {
      try {
        return attempt(source, release);
      } catch (const Error& problem) {
        if (problem.kind != Error::Kind::not_found) throw;
        report::detail(problem.with_cause());
        // Prefer to report a release that exists and lacks something. An error with a server reply
        // is about a manifest that does not exist.
        if (!found_a_release) reason = problem.with_cause();
        found_a_release |= problem.reply == Error::Reply::none;
      }
    }
    if (reason.empty()) {
      reason = fmt::format(
          "{} has no {}{}", source.name(), trim(product_title(product) + " " + wanted.str()),
          product == "cuda" ? " that fits" : " for CUDA " + pin_.cuda.first(2).str());
    }
    throw Error(Error::Kind::not_found, reason, "", "");
  }

  [[nodiscard]] bool fits(const std::string& product, const Version& release) const {
    if (product != "cuda") {
      return may_have_build(product, release, pin_.cuda) &&
             (!constraints_.product_fits || constraints_.product_fits(product, release, pin_.cuda));
    }
    return (!constraints_.cuda_fits || constraints_.cuda_fits(release)) &&
           std::ranges::all_of(request_.components, [&](const WantedComponent& wanted) {
             return !is_product(wanted.name) ||
                    may_have_build(wanted.name, wanted.version.numbers, release);
           });
  }

  [[nodiscard]] Strings needed_components(const Version& release) const {
    return with_dependencies(request_.component_names(), release, platform_);
  }

  // Whether the component has to come from a source, as part of the toolkit.
  [[nodiscard]] bool needs_source(const std::string& name) const {
    return !is_product(name) && !constraints_.user_files.has(without_static(name));
  }

  void resolve_toolkit() {
    if (constraints_.user_files.has("nvcc")) {
      pin_ = toolkit_of_user_files();
      if (std::ranges::none_of(pin_.components,
                               [&](const auto& name) { return needs_source(name); }))
        return;
    }
    first_that_works("cuda", request_.cuda.numbers, [&](Source& source, const Version& release) {
      pin_ = toolkit_from(source, release);
    });
  }

  [[nodiscard]] Pin toolkit_of_user_files() const {
    const Pin& from_user = constraints_.user_files;
    Pin pin{from_user.cuda, {}, needed_components(from_user.cuda), {}};
    for (const std::string& name : from_user.components) {
      if ((request_.wants_all() && !is_product(name)) || contains(loaded_by(pin.components), name))
        add_once(pin.components, name);
    }
    return pin;
  }

  Pin toolkit_from(Source& source, const Version& release) const {
    const bool wants_all = request_.wants_all();
    Pin pin{release, {}, needed_components(release), {}};
    Strings from_source = pin.components;
    std::erase_if(from_source, [&](const std::string& name) { return !needs_source(name); });
    source.expect_components(release, from_source, platform_for(release));
    for (const std::string& name : from_source) add_toolkit_component(source, name, pin);
    for (const std::string& name :
         optional_components(pin.components, wants_all, release, platform_))
      add_if_offered(source, name, pin);
    std::ranges::sort(pin.components);

    Strings absent = optional_components({}, true, release, platform_);
    std::erase_if(absent, [&](const std::string& name) { return pin.has(name); });
    if (wants_all && !absent.empty())
      report::say(fmt::format("`all` omits {}, which {} does not have for CUDA {}", join(absent),
                              source.name(), release.str()));
    return pin;
  }

  void add_toolkit_component(Source& source, const std::string& name, Pin& pin) const {
    if (!needs_source(name)) return;
    const std::string base = without_static(name);
    const bool is_static = name != base && find_component(base) != nullptr;
    for (const Archive& archive :
         is_static ? source.static_archives(pin.cuda, base, platform_for(pin.cuda))
                   : source.toolkit_archives(pin.cuda, base, platform_for(pin.cuda))) {
      add_archive(pin.archives, earlier_pins_.as_pinned_before(archive), name);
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
      if (problem.kind != Error::Kind::not_found) throw;
      report::detail(problem.what());
    }
  }

  // Some products have a separate Jetson build even for CUDA 13, so try that first.
  ProductOffer offer_of(Source& source, const std::string& product, const Version& release) const {
    try {
      return source.product_offer(product, release, pin_.cuda, platform_);
    } catch (const Error& problem) {
      if (problem.kind != Error::Kind::not_found || &platform_for(pin_.cuda) == &platform_) throw;
      return source.product_offer(product, release, pin_.cuda, platform_for(pin_.cuda));
    }
  }

  void resolve_product(const std::string& product) {
    const Version wanted = request_.version_of(product).numbers;
    first_that_works(product, wanted, [&](Source& source, const Version& release) {
      const ProductOffer offer = offer_of(source, product, release);
      if (!wanted.covers(offer.version)) {
        throw Error(
            Error::Kind::not_found,
            fmt::format("{} has {} {}", source.name(), product_title(product), offer.version.str()),
            "", "");
      }
      Archives archives = offer.archives;
      if (pin_.has(product + std::string(static_suffix)))
        append(archives, source.static_archives(release, product, platform_for(pin_.cuda)));
      for (Archive& archive : archives) {
        archive.product = product;
        archive.release = release.str();
        add_archive(pin_.archives, earlier_pins_.as_pinned_before(archive), product);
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
        if (problem.kind != Error::Kind::not_found) throw;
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
  const EarlierPins& earlier_pins_;
  const Platform& platform_;
  Pin pin_;
  bool by_fallback_ = false;
};

}  // namespace

Resolution resolve(const Request& request, Sources& sources, const Constraints& constraints) {
  const report::Task task("Resolving versions");
  return Resolver(request, sources, constraints).run();
}

}  // namespace provision
