// A request is what a project asks for: a CUDA version, components and a platform.

#pragma once

#include <string>
#include <vector>

#include "base/platform.hpp"
#include "base/version.hpp"

namespace provision {

// A version as a request names it.
struct WantedVersion {
  enum class Kind { any, numbers, latest, automatic, torch };

  Kind kind = Kind::any;
  Version numbers{};  // empty for the other kinds

  bool operator==(const WantedVersion&) const = default;

  static WantedVersion of(const Version& version) { return {Kind::numbers, version}; }
  // Throws unless the text is a version, latest, auto or torch. `subject` names the product in the
  // error.
  static WantedVersion parse(const std::string& typed, const std::string& subject);

  [[nodiscard]] bool is_automatic() const { return kind == Kind::automatic; }
  [[nodiscard]] bool is_torch() const { return kind == Kind::torch; }
  [[nodiscard]] std::string str() const;
};

// A component as a request names it, as in cublas_static or nccl=2.27.
struct WantedComponent {
  std::string name;  // ours, or NVIDIA's if the catalog does not have it, "all" or "auto"
  bool is_static = false;
  WantedVersion version{};  // only a product has one

  bool operator==(const WantedComponent&) const = default;

  // Accepts any of a component's spellings. Throws if there is no such component.
  static WantedComponent parse(const std::string& typed);

  // The name under which a pin lists it, such as cublas_static.
  [[nodiscard]] std::string pinned_name() const;
  [[nodiscard]] std::string str() const;
};

// A request is normalised, so that it can serve as the key of a lock entry.
struct Request {
  WantedVersion cuda;
  // sorted, and without the core components, which every pin has
  std::vector<WantedComponent> components{};
  std::string platform{};
  size_t archives = 0;  // how many files the user supplies

  bool operator==(const Request&) const = default;

  void add(const WantedComponent& component);

  [[nodiscard]] bool names(const std::string& component) const;
  [[nodiscard]] bool wants_all() const { return names("all"); }
  // `auto` is replaced by the components that the project uses before the lock is searched.
  [[nodiscard]] bool wants_auto() const { return names("auto"); }
  // Whether any version is `torch`.
  [[nodiscard]] bool follows_torch() const;
  // The components as a pin lists them, without "all" and "auto".
  [[nodiscard]] Strings component_names() const;
  [[nodiscard]] WantedVersion version_of(const std::string& product) const;
  // Whether any product's version is `auto`.
  [[nodiscard]] bool has_automatic_product() const;

  // The versions of the products that have a keyword such as CUDNN, by product name.
  [[nodiscard]] StringMap keyword_versions() const;
  // All other components, as they would be written after COMPONENTS.
  [[nodiscard]] Strings listed_components() const;
  // The request as command-line flags, ready to paste.
  [[nodiscard]] std::string flags() const;
};

// Checks and normalises what the user typed. Each element of `components` may itself be a list.
Request make_request(const std::string& cuda, const Strings& components,
                     const std::string& platform, size_t archives = 0);

// Every name that WantedComponent::parse takes for the component, in lower case.
Strings spellings_of(const std::string& component);

[[noreturn]] void throw_unknown_component(const std::string& name);

}  // namespace provision
