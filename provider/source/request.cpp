#include "source/request.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

Strings suggested_components() {
  Strings names{"all", "auto"};
  for (const Component& component : components()) {
    names.push_back(component.name);
    if (!component.conda_static.empty())
      names.push_back(component.name + std::string(static_suffix));
  }
  return names;
}

// Returns our name for a component of the catalog. An unknown name in NVIDIA's style is passed on,
// because a newer manifest may have it.
std::string component_name(const std::string& name) {
  if (const Component* component = find_component(name)) return component->name;
  for (const Component& component : components()) {
    if (contains(spellings_of(component.name), name)) return component.name;
  }
  const bool may_be_new =
      glob_match_any({"cuda_*", "lib*", "nsight_*"}, name) &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos &&
      std::ranges::none_of(components(), [&](const Component& known) {
        return edit_distance(name, known.nvidia.front()) <= 1;
      });
  if (name != "all" && name != "auto" && !may_be_new) throw_unknown_component(name);
  return name;
}

void refuse_two_versions(const Request& request) {
  for (const WantedComponent& component : request.components) {
    const WantedVersion first = request.version_of(component.name);
    if (component.version.kind == WantedVersion::Kind::any || component.version == first) continue;
    throw Error(Error::Kind::usage,
                "the request names two versions of " + product_title(component.name),
                fmt::format("they are {} and {}", first.str(), component.version.str()),
                "take one of them out");
  }
}

bool has_keyword_form(const WantedComponent& component) {
  return component.version.kind != WantedVersion::Kind::any && !component.is_static &&
         !find_component(component.name)->keyword.empty();
}

}  // namespace

WantedVersion WantedVersion::parse(const std::string& typed, const std::string& subject) {
  const std::string word = lower(trim(typed));
  if (word == "latest") return {Kind::latest};
  if (word == "auto") return {Kind::automatic};
  if (word == "torch") return {Kind::torch};
  // As in the names of PyTorch's wheels: cu118.
  const auto digits = Version::parse(word.starts_with("cu") ? word.substr(2) : word);
  if (subject == "CUDA" && digits && digits->size() == 1 && digits->part(0) >= 90)
    return of(Version({digits->part(0) / 10, digits->part(0) % 10}));
  if (const auto version = Version::parse(word); version && version->size() <= 4)
    return of(version->first(4));
  throw Error(Error::Kind::usage, fmt::format("'{}' is not a {} version", typed, subject),
              "a version is numbers with dots, latest, auto or torch",
              "write it as in 12, 12.9 or 12.9.1");
}

std::string WantedVersion::str() const {
  if (kind == Kind::latest) return "latest";
  if (kind == Kind::torch) return "torch";
  return kind == Kind::automatic ? "auto" : numbers.str();
}

WantedComponent WantedComponent::parse(const std::string& typed) {
  const size_t mark = typed.find_first_of("=@");
  const std::string spelling = lower(typed.substr(0, mark));
  WantedComponent wanted{component_name(without_static(spelling))};
  const Component* known = find_component(wanted.name);
  wanted.is_static = spelling.ends_with(static_suffix) && known != nullptr &&
                     known->role != Component::Role::core && !known->only_static;
  if (mark == std::string::npos) return wanted;
  if (known == nullptr || !known->is_product()) {
    throw Error(Error::Kind::usage, fmt::format("the component {} takes no version", wanted.name),
                "VERSION chooses it", fmt::format("write just {}", wanted.pinned_name()));
  }
  wanted.version = WantedVersion::parse(typed.substr(mark + 1), known->title);
  return wanted;
}

std::string WantedComponent::pinned_name() const {
  return name + std::string(is_static ? static_suffix : "");
}

std::string WantedComponent::str() const {
  return pinned_name() + (version.kind == WantedVersion::Kind::any ? "" : "=" + version.str());
}

void Request::add(const WantedComponent& component) {
  const Component* known = find_component(component.name);
  if ((known != nullptr && known->role == Component::Role::core) || contains(components, component))
    return;
  components.push_back(component);
  // "CUDNN 9 COMPONENTS cudnn" names the same thing twice. Keep the one with the version.
  if (known != nullptr && keyword_versions().contains(component.name))
    std::erase(components, WantedComponent{component.name});
  std::ranges::sort(components, [](const auto& a, const auto& b) { return a.str() < b.str(); });
}

bool Request::names(const std::string& component) const {
  return std::ranges::any_of(
      components, [&](const WantedComponent& wanted) { return wanted.name == component; });
}

Strings Request::component_names() const {
  Strings pinned;
  for (const WantedComponent& component : components) {
    if (component.name != "all" && component.name != "auto")
      add_once(pinned, component.pinned_name());
  }
  return pinned;
}

WantedVersion Request::version_of(const std::string& product) const {
  for (const WantedComponent& component : components) {
    if (component.name == product && component.version.kind != WantedVersion::Kind::any)
      return component.version;
  }
  return {};
}

bool Request::follows_torch() const {
  return cuda.is_torch() || std::ranges::any_of(components, [](const WantedComponent& wanted) {
           return wanted.version.is_torch();
         });
}

bool Request::has_automatic_product() const {
  return std::ranges::any_of(
      components, [](const WantedComponent& wanted) { return wanted.version.is_automatic(); });
}

StringMap Request::keyword_versions() const {
  StringMap versions;
  for (const WantedComponent& component : components) {
    if (has_keyword_form(component)) versions[component.name] = component.version.str();
  }
  return versions;
}

Strings Request::listed_components() const {
  Strings spellings;
  for (const WantedComponent& component : components) {
    if (!has_keyword_form(component)) spellings.push_back(component.str());
  }
  return spellings;
}

std::string Request::flags() const {
  std::string text = "--cuda " + cuda.str();
  for (const auto& [product, version] : keyword_versions())
    text += fmt::format(" --{} {}", product, version);
  if (const Strings listed = listed_components(); !listed.empty())
    text += " --components " + join(listed, ",");
  if (platform != Platform::host().name) text += " --platform " + platform;
  for (size_t i = 0; i < archives; ++i) text += " --archive FILE";
  return text;
}

Request make_request(const std::string& cuda, const Strings& components,
                     const std::string& platform, size_t archives) {
  Request request{
      .cuda = WantedVersion::parse(cuda, "CUDA"),
      .platform = (platform.empty() ? Platform::host() : Platform::named(platform)).name,
      .archives = archives};
  for (const std::string& typed : split(join(components, ","), ",; "))
    request.add(WantedComponent::parse(typed));
  refuse_two_versions(request);
  return request;
}

Strings spellings_of(const std::string& component) {
  Strings spellings{component};
  const Component* known = find_component(component);
  if (known == nullptr) return spellings;
  for (const std::string& name : known->nvidia) add_once(spellings, name);
  append(spellings, known->other_names);
  for (const std::string& library : known->cmake)
    add_once(spellings, without_static(lower(library)));
  return spellings;
}

void throw_unknown_component(const std::string& name) {
  Strings spellings = suggested_components();
  for (const Component& component : components()) append(spellings, component.nvidia);
  Strings longer = suggested_components();
  std::erase_if(longer, [&](const std::string& known) { return !known.starts_with(name + "_"); });
  throw Error(
      "unknown component '" + name + "'", "the components are " + join(suggested_components()),
      "did you mean " + (longer.empty() ? nearest(name, spellings) : join(longer, " or ")) + "?");
}

}  // namespace provision
