#include "source/request.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

std::string version_spelling(const std::string& typed, const std::string& product,
                             const char* example) {
  std::string word = lower(trim(typed));
  if (word == "latest" || word == "auto") return word;
  if (const auto version = Version::parse(word); version && version->size() <= 4)
    return version->first(4).str();
  throw Error(Error::Kind::usage, fmt::format("'{}' is not a {} version", typed, product),
              "a version is numbers with dots, latest or auto",
              fmt::format("write it as in {}", example));
}

Strings component_spellings() {
  Strings names{"all"};
  for (const Component& component : components()) {
    names.push_back(component.name);
    if (!component.conda_static.empty())
      names.push_back(component.name + std::string(static_suffix));
  }
  return names;
}

// Ours for a name in the catalog. Another of NVIDIA's names is left for the manifest to judge.
std::string component_name(const std::string& name) {
  if (const Component* component = find_component(name)) return component->name;
  for (const Component& component : components()) {
    const bool is_its_library =
        std::any_of(component.cmake.begin(), component.cmake.end(),
                    [&](const auto& library) { return lower(library) == name; });
    if (is_its_library) return component.name;
  }
  const bool may_be_new =
      glob_match_any({"cuda_*", "lib*", "nsight_*"}, name) &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos &&
      std::none_of(components().begin(), components().end(), [&](const Component& known) {
        return edit_distance(name, known.nvidia.front()) <= 1;
      });
  if (name != "all" && !may_be_new) throw_unknown_component(name);
  return name;
}

std::string component_spelling(const std::string& typed) {
  std::string name = lower(typed.substr(0, typed.find_first_of("=@")));
  const bool has_version = name.size() < typed.size();
  const bool wants_static = name.ends_with(static_suffix);
  name = component_name(without_static(name));

  const Component* component = find_component(name);
  if (wants_static && component != nullptr && component->role != Component::Role::core &&
      !component->only_static) {
    name += static_suffix;
  }
  if (!has_version) return name;
  if (component == nullptr || component->role != Component::Role::product ||
      component->name == "cudnn") {
    throw Error(Error::Kind::usage, fmt::format("the component {} takes no version", name),
                "VERSION and CUDNN choose it", fmt::format("write just {}", name));
  }
  return name + "=" +
         version_spelling(typed.substr(typed.find_first_of("=@") + 1), component->title,
                          "nccl=2.27");
}

}  // namespace

void throw_unknown_component(const std::string& name) {
  Strings spellings = component_spellings();
  for (const Component& component : components()) append(spellings, component.nvidia);
  throw Error("unknown component '" + name + "'",
              "the components are " + join(component_spellings()),
              "did you mean " + nearest(name, spellings) + "?");
}

Strings Request::component_names() const {
  Strings names;
  for (const std::string& component : components)
    add_once(names, component.substr(0, component.find('=')));
  if (!cudnn.empty()) add_once(names, "cudnn");
  return names;
}

Version Request::product_version(const std::string& product) const {
  if (product == "cudnn") return Version::leading(cudnn);
  for (const std::string& component : components) {
    if (glob_match(product + "*=*", component))
      return Version::leading(text_after(component, "=", ""));
  }
  return {};
}

std::string Request::flags() const {
  std::string text = "--cuda " + cuda;
  if (!cudnn.empty()) text += " --cudnn " + cudnn;
  if (!components.empty()) text += " --components " + join(components, ",");
  if (platform != Platform::host().name) text += " --platform " + platform;
  for (size_t i = 0; i < archives; ++i) text += " --archive FILE";
  return text;
}

Request make_request(const std::string& cuda, const std::string& cudnn, const Strings& components,
                     const std::string& platform, size_t archives) {
  Request request;
  request.cuda = version_spelling(cuda, "CUDA", "11.8, 11.8.0 or 12");
  if (!cudnn.empty()) request.cudnn = version_spelling(cudnn, "cuDNN", "8.9, 8.9.7 or 9");
  request.platform = (platform.empty() ? Platform::host() : Platform::named(platform)).name;
  request.archives = archives;
  for (const std::string& typed : split(join(components, ","), ",; ")) {
    const std::string name = component_spelling(typed);
    const Component* component = find_component(name);
    if (name.starts_with("cudnn") && request.cudnn.empty()) {
      throw Error(Error::Kind::usage, "cuDNN is not chosen through COMPONENTS",
                  "it has a version of its own",
                  "write CUDNN 9 or CUDNN auto (--cudnn for the command)");
    }
    const bool always_there = component != nullptr && component->role == Component::Role::core;
    if (!always_there && name != "cudnn") add_once(request.components, name);
  }
  std::sort(request.components.begin(), request.components.end());
  return request;
}

}  // namespace provision
