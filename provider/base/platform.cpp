#include "base/platform.hpp"

#include "base/elf_format.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace provision {

const std::vector<Platform>& Platform::all() {
  static const std::vector<Platform> platforms{
      {"linux-x86_64",
       "x86_64",
       "linux-64",
       "amd64",
       "x86_64-linux-gnu",
       {"x86_64-linux"},
       elf::em_x86_64},
      {"linux-sbsa",
       "aarch64",
       "linux-aarch64",
       "arm64",
       "aarch64-linux-gnu",
       {"sbsa-linux", "aarch64-linux"},
       elf::em_aarch64},
      {"linux-aarch64",
       "aarch64",
       "",
       "",
       "aarch64-linux-gnu",
       {"aarch64-linux", "sbsa-linux"},
       elf::em_aarch64},
      {"linux-ppc64le",
       "ppc64le",
       "linux-ppc64le",
       "ppc64el",
       "powerpc64le-linux-gnu",
       {"ppc64le-linux"},
       elf::em_ppc64},
      {"windows-x86_64", "x86_64", "win-64", "", "", {}, 0},
      {"windows-arm64", "aarch64", "win-arm64", "", "", {}, 0},
  };
  return platforms;
}

const Platform& Platform::named(const std::string& name) {
  Strings names;
  for (const Platform& platform : all()) {
    if (platform.name == name) return platform;
    names.push_back(platform.name);
  }
  throw Error(Error::Kind::usage, "unknown platform '" + name + "'",
              "NVIDIA builds CUDA for " + join(names),
              "did you mean " + nearest(name, names) + "?");
}

const Platform& Platform::detect(bool windows, const std::string& machine, bool jetson) {
  if (machine != "aarch64") return named((windows ? "windows-" : "linux-") + machine);
  if (windows) return named("windows-arm64");
  return named(jetson ? "linux-aarch64" : "linux-sbsa");
}

Strings Platform::processor_spellings() const {
  if (processor == "x86_64") return {processor, "amd64", "x64"};
  return {processor, processor == "aarch64" ? "arm64" : "ppc64"};
}

const Platform& Platform::of_target(const std::string& system, const std::string& processor) {
  const std::string spelling = processor.empty() ? host().processor : lower(processor);
  for (const Platform& platform : all()) {
    if (!platform.name.starts_with(lower(system) + "-") ||
        !contains(platform.processor_spellings(), spelling))
      continue;
    // A toolchain file cannot tell a Jetson from an Arm server, so the server is assumed.
    return platform.same_machine(host()) ? host() : platform;
  }
  return named(lower(system) + "-" + spelling);
}

const Platform& Platform::host() {
  static const Platform* const platform =
      &detect(os::windows, os::machine(),
              is_file("/etc/nv_tegra_release") ||
                  has_text(read_if_present("/proc/device-tree/compatible"), "nvidia,tegra"));
  return *platform;
}

Distribution Distribution::host() {
  const std::string text = "\n" + replace_all(read_if_present("/etc/os-release"), "\"", "");
  const auto value = [&](const std::string& key) {
    return text_after(text, "\n" + key + "=", "\n");
  };
  std::string codename;
  for (const char* key : {"UBUNTU_CODENAME", "DEBIAN_CODENAME", "VERSION_CODENAME"}) {
    if (codename.empty()) codename = value(key);
  }
  return {value("ID"), value("VERSION_ID"), codename, !value("UBUNTU_CODENAME").empty(),
          split(value("ID_LIKE"), " ")};
}

}  // namespace provision
