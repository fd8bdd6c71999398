// The platforms that CUDA exists for, with each ecosystem's name for them, and this machine's Linux
// distribution.

#pragma once

#include <string>

#include "base/text.hpp"

namespace provision {

// One platform. `name` is NVIDIA's name for it.
struct Platform {
  std::string name;
  std::string processor;  // as uname and CMake spell it
  std::string conda_subdir;
  std::string debian_architecture;
  std::string triplet;
  Strings target_folders;  // below targets/
  int elf_machine = 0;

  [[nodiscard]] bool windows() const { return name.starts_with("windows"); }
  // Whether programs for one platform run on the other.
  [[nodiscard]] bool same_machine(const Platform& other) const {
    return processor == other.processor && windows() == other.windows();
  }

  // The platform to use for compilers and other packages that are not CUDA. A Jetson uses those of
  // an Arm server.
  [[nodiscard]] const Platform& generic() const {
    return name == "linux-aarch64" ? named("linux-sbsa") : *this;
  }

  // The processor's names in CMake and Meson, in lower case.
  [[nodiscard]] Strings processor_spellings() const;

  static const std::vector<Platform>& all();
  static const Platform& named(const std::string& name);
  // Looks a platform up by CMake's or Meson's names for a target. An empty processor means this
  // machine's.
  static const Platform& of_target(const std::string& system, const std::string& processor);
  // Jetson boards and Arm servers share a processor and differ in their CUDA builds.
  static const Platform& detect(bool windows, const std::string& machine, bool jetson);
  static const Platform& host();
};

struct Distribution {
  std::string id;
  std::string version;
  std::string codename;  // for a derivative of Debian or Ubuntu, the codename of its base
  bool ubuntu_family = false;
  Strings relatives{};  // ID_LIKE in os-release

  [[nodiscard]] std::string name() const {
    return id + "-" + (version.empty() ? codename : version);
  }
  static Distribution host();
};

}  // namespace provision
