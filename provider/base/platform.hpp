#pragma once

#include <string>

#include "base/text.hpp"

namespace provision {

// A platform under NVIDIA's name, with the other ecosystems' names for it.
struct Platform {
  std::string name;
  std::string processor;  // as uname and CMake spell it
  std::string conda_subdir;
  std::string debian_architecture;
  std::string triplet;
  Strings target_folders;  // below targets/
  int elf_machine = 0;

  [[nodiscard]] bool windows() const { return name.starts_with("windows"); }
  // Whether one's programs run on the other.
  [[nodiscard]] bool same_machine(const Platform& other) const {
    return processor == other.processor && windows() == other.windows();
  }

  // The platform whose compilers and other plain packages serve this one: a Jetson differs from an
  // Arm server only in its CUDA.
  [[nodiscard]] const Platform& generic() const {
    return name == "linux-aarch64" ? named("linux-sbsa") : *this;
  }

  // The processor's names in CMake and Meson, in lower case.
  [[nodiscard]] Strings processor_spellings() const;

  static const std::vector<Platform>& all();
  static const Platform& named(const std::string& name);
  // By a build system's words for its target. An empty processor is this machine's.
  static const Platform& of_target(const std::string& system, const std::string& processor);
  // Jetson boards and Arm servers share a processor and differ in their CUDA builds.
  static const Platform& detect(bool windows, const std::string& machine, bool jetson);
  static const Platform& host();
};

struct Distribution {
  std::string id;
  std::string version;
  std::string codename;  // for one that is built on Debian or Ubuntu, theirs
  bool ubuntu_family = false;
  Strings relatives{};  // the ids of the distributions that it is like

  [[nodiscard]] std::string name() const {
    return id + "-" + (version.empty() ? codename : version);
  }
  static Distribution host();
};

}  // namespace provision
