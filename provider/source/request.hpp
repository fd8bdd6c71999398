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
  // Throws unless the text is a version, latest, auto or torch. `subject` is for the error.
  static WantedVersion parse(const std::string& typed, const std::string& subject);

  [[nodiscard]] bool is_automatic() const { return kind == Kind::automatic; }
  [[nodiscard]] bool is_torchs() const { return kind == Kind::torch; }
  [[nodiscard]] std::string str() const;
};

// A component as a request names it, as in cublas_static or nccl=2.27.
struct WantedComponent {
  std::string name;  // ours, or NVIDIA's if the catalog does not have it, "all" or "auto"
  bool is_static = false;
  WantedVersion version{};  // only a product has one

  bool operator==(const WantedComponent&) const = default;

  // Takes any of its spellings. Throws if there is no such component.
  static WantedComponent parse(const std::string& typed);

  // As a pin lists it.
  [[nodiscard]] std::string pinned_name() const;
  [[nodiscard]] std::string str() const;
};

// What a project asks for, in one spelling. It names the entry in the lock.
struct Request {
  WantedVersion cuda;
  std::vector<WantedComponent> components{};  // sorted, and without those that every pin has
  std::string platform{};
  size_t archives = 0;  // how many files the user supplies

  bool operator==(const Request&) const = default;

  void add(const WantedComponent& component);

  [[nodiscard]] bool names(const std::string& component) const;
  [[nodiscard]] bool wants_all() const { return names("all"); }
  // It is replaced by what the project uses before a lock sees the request.
  [[nodiscard]] bool wants_auto() const { return names("auto"); }
  // Whether any version is left to PyTorch.
  [[nodiscard]] bool follows_torch() const;
  // The components as a pin lists them, without "all" and "auto".
  [[nodiscard]] Strings component_names() const;
  [[nodiscard]] WantedVersion version_of(const std::string& product) const;
  // Whether a product's version is left to the machine.
  [[nodiscard]] bool has_automatic_product() const;

  // By the product's name, the versions to give after a keyword such as CUDNN.
  [[nodiscard]] StringMap keyword_versions() const;
  // The spellings of the other components, for COMPONENTS.
  [[nodiscard]] Strings listed_components() const;
  // As flags of the command, ready to paste.
  [[nodiscard]] std::string flags() const;
};

// Checks what the user typed, and gives it the one spelling. `components` may be lists.
Request make_request(const std::string& cuda, const Strings& components,
                     const std::string& platform, size_t archives = 0);

// Every name that WantedComponent::parse takes for the component, in lower case.
Strings spellings_of(const std::string& component);

[[noreturn]] void throw_unknown_component(const std::string& name);

}  // namespace provision
