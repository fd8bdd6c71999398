// Finds Microsoft's compilers. Each Visual Studio on a machine may hold several toolsets, and each
// toolset has a compiler for each processor.

#pragma once

#include <optional>
#include <vector>

#include "base/os.hpp"
#include "base/version.hpp"

namespace provision {

struct MsvcBanner {
  Version version;        // empty if the text is not a banner
  std::string processor;  // the target processor, as uname spells it
};

// Parses the banner that cl.exe prints when it has no arguments, in any language.
MsvcBanner read_msvc_banner(const std::string& text);

struct MsvcToolset {
  Path instance;       // the folder of its Visual Studio
  Version version;     // such as 14.38.33130
  std::string host;    // such as x64
  std::string target;  // such as x64 or arm64

  // Returns nothing if that cl.exe is not inside a Visual Studio.
  static std::optional<MsvcToolset> of_compiler(const Path& compiler);
  // The name that MSBuild and CMake's -T use, such as v143.
  [[nodiscard]] std::string platform_name() const;
};

// The toolsets that one of CMake's Visual Studio generators can use. An empty field allows any.
struct MsvcLimits {
  std::string visual_studio{};  // its major version, such as 17
  Path instance{};
  std::string toolset{};  // a platform name, or the start of a version

  [[nodiscard]] bool empty() const {
    return visual_studio.empty() && instance.empty() && toolset.empty();
  }
  [[nodiscard]] bool allow(const MsvcToolset& candidate, const Version& its_visual_studio) const;
};

// The cl.exe of every allowed toolset for 64-bit targets, in every Visual Studio, previews
// included.
std::vector<Path> visual_studio_compilers(const MsvcLimits& limits);

// The Visual Studio Installer's id of the newest toolset up to that _MSC_VER.
std::string msvc_installer_component(int newest_compiler);

}  // namespace provision
