#include "host/msvc.hpp"

#include "gpu/diagnosis.hpp"
#include "support.hpp"

namespace provision {
namespace {

MsvcToolset toolset_numbered(const std::string& version) {
  return MsvcToolset::of_compiler("/vs/VC/Tools/MSVC/" + version + "/bin/HostX64/x64/cl.exe")
      .value_or(MsvcToolset());
}

TEST(Msvc, BannerNamesTheProcessorInAnyLanguage) {
  const StringMap processors{
      {"Microsoft (R) C/C++ Optimizing Compiler Version 19.38.33130 for x64\r\n", "x86_64"},
      {"Microsoft (R) C/C++ Optimizing Compiler Version 19.38.33130 for x86\r\n", "x86"},
      {"Microsoft (R) C/C++ Optimizing Compiler Version 19.38.33130 for ARM64\r\n", "aarch64"},
      {"Microsoft (R) C/C++ Optimizing Compiler Version 19.38.33130 for ARM\r\n", "arm"},
      {"用于 x64 的 Microsoft (R) C/C++ 优化编译器 19.38.33130 版\r\n", "x86_64"}};
  for (const auto& [text, processor] : processors) {
    EXPECT_EQ(read_msvc_banner(text).processor, processor) << text;
    EXPECT_EQ(read_msvc_banner(text).version, v("19.38.33130")) << text;
  }
  EXPECT_TRUE(read_msvc_banner("").version.empty());
}

TEST(Msvc, ToolsetIsReadFromTheCompilersPlace) {
  const MsvcToolset toolset = toolset_numbered("14.38.33130");
  EXPECT_EQ(toolset.instance, "/vs");
  EXPECT_EQ(toolset.host + " " + toolset.target, "x64 x64");
  EXPECT_FALSE(MsvcToolset::of_compiler("/usr/bin/g++"));
  for (const auto& [version, name] : StringMap{{"14.16.27023", "v141"},
                                               {"14.29.30133", "v142"},
                                               {"14.38.33130", "v143"},
                                               {"14.44.35207", "v143"},
                                               {"14.50.35717", "v145"}})
    EXPECT_EQ(toolset_numbered(version).platform_name(), name);
}

TEST(Msvc, GeneratorLimitsTheToolsets) {
  const auto allowed = [](const MsvcLimits& limits) {
    return limits.allow(toolset_numbered("14.29.30133"), v("17.14.36301.6"));
  };
  EXPECT_TRUE(allowed({}));
  EXPECT_TRUE(allowed({"17", "/VS/", "v142"}));
  for (const char* version : {"14.29", "14.29.30133", "14.29.16.11"})
    EXPECT_TRUE(allowed({.toolset = version})) << version;
  EXPECT_FALSE(allowed({"16"}));
  EXPECT_FALSE(allowed({.instance = "/other"}));
  for (const char* other : {"v143", "14.2", "14.29.30037"})
    EXPECT_FALSE(allowed({.toolset = other})) << other;
}

TEST(Diagnosis, NoCureOnWindowsIsForLinux) {
  using State = Driver::State;
  for (const State state :
       {State::absent, State::no_device, State::mismatch, State::hung, State::broken}) {
    for (const int code : {802, 803, 804, 999}) {
      EXPECT_THAT(diagnose({.state = state, .code = code, .windows = true}, {}).hint,
                  testing::AnyOf(HasSubstr("Windows"), HasSubstr("Device Manager")));
    }
  }
}

}  // namespace
}  // namespace provision
