#pragma once

// Finds Microsoft's compilers. Each Visual Studio on a machine may hold several toolsets, and each
// toolset has a compiler for each processor.

#include <optional>
#include <vector>

#include "base/os.hpp"
#include "base/version.hpp"

namespace provision {

struct MsvcBanner {
  Version version;        // empty if the text is no banner
  std::string processor;  // that it compiles for, as uname spells it
};

// From what cl.exe prints when it has no arguments, in any language.
MsvcBanner read_msvc_banner(const std::string& text);

struct MsvcToolset {
  Path instance;       // the folder of its Visual Studio
  Version version;     // such as 14.38.33130
  std::string host;    // such as x64
  std::string target;  // likewise

  // Nothing if that cl.exe is not where a Visual Studio keeps it.
  static std::optional<MsvcToolset> of_compiler(const Path& compiler);
  // As MSBuild and CMake's -T call it, such as v143.
  [[nodiscard]] std::string platform_name() const;
};

// What a Visual Studio generator of CMake can use. An empty field allows all.
struct MsvcLimits {
  std::string visual_studio{};  // its major version, such as 17
  Path instance{};
  std::string toolset{};  // a platform name, or the start of a version

  [[nodiscard]] bool empty() const {
    return visual_studio.empty() && instance.empty() && toolset.empty();
  }
  [[nodiscard]] bool allow(const MsvcToolset& candidate, const Version& its_visual_studio) const;
};

// The cl.exe of the toolsets of every Visual Studio, previews included, for 64-bit targets.
std::vector<Path> visual_studio_compilers(const MsvcLimits& limits);

// The id, in the Visual Studio Installer, of the newest toolset up to that _MSC_VER.
std::string msvc_installer_component(int newest_compiler);

}  // namespace provision
