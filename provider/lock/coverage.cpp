#include "lock/coverage.hpp"

#include "catalog/components.hpp"

namespace provision {
namespace {

// `latest`, `auto` and `torch` are only answered by an entry with the same keyword. An entry for
// 11.8 does not say which release is the latest.
bool answers_keyword(const WantedVersion& locked, const WantedVersion& wanted) {
  const bool is_a_word = wanted.kind != WantedVersion::Kind::any && wanted.numbers.empty();
  return !is_a_word || locked == wanted;
}

}  // namespace

bool provides(const LockEntry& entry, const WantedComponent& wanted) {
  if (wanted.name == "all") return entry.request.wants_all();
  return entry.pin.has(wanted.pinned_name()) &&
         wanted.version.numbers.covers(entry.pin.product_version(wanted.name));
}

bool provides(const LockEntry& entry, const Request& request) {
  return request.cuda.numbers.covers(entry.pin.cuda) &&
         std::ranges::all_of(request.components, [&](const WantedComponent& wanted) {
           return provides(entry, wanted);
         });
}

bool covers(const LockEntry& entry, const Request& request) {
  const Request& locked = entry.request;
  return locked.platform == request.platform && locked.archives == 0 && request.archives == 0 &&
         provides(entry, request) && answers_keyword(locked.cuda, request.cuda) &&
         std::ranges::all_of(request.components, [&](const WantedComponent& wanted) {
           return answers_keyword(locked.version_of(wanted.name), wanted.version);
         });
}

Pin pin_subset(const Pin& pin, const Request& request) {
  const Platform& platform = Platform::named(request.platform);
  Strings names = with_dependencies(request.component_names(), pin.cuda, platform);
  for (const std::string& name :
       optional_components(names, request.wants_all(), pin.cuda, platform)) {
    if (pin.has(name)) names.push_back(name);
  }
  for (size_t at = 0; at < names.size(); ++at) {
    if (!pin.products.contains(names[at])) continue;
    for (const std::string& other : products_brought_by(names[at], pin.products.at(names[at]))) {
      if (pin.has(other)) add_once(names, other);
    }
  }
  Pin smaller = pin;
  smaller.components = with_dependencies(names, pin.cuda, platform);
  std::erase_if(smaller.products, [&](const auto& product) { return !smaller.has(product.first); });
  const auto is_needless = [&](const Archive& archive) {
    return !archive.serves_any_of(smaller.components);
  };
  std::erase_if(smaller.archives, is_needless);
  for (auto& for_platform : smaller.tools) std::erase_if(for_platform.second, is_needless);
  return smaller;
}

std::optional<Request> tools_request(const LockEntry& target, const Platform& build_machine) {
  const Platform& platform = Platform::named(target.request.platform);
  if (platform.same_machine(build_machine) || platform.windows() != build_machine.windows())
    return std::nullopt;
  Request request{.cuda = WantedVersion::of(target.pin.cuda), .platform = build_machine.name};
  for (const std::string& name : target.pin.components) {
    const Component* component = find_component(name);
    if (component != nullptr && component->role == Component::Role::tool) request.add({name});
  }
  return request;
}

}  // namespace provision
