#include "catalog/releases.hpp"
#include "catalog/series.hpp"
#include "emit/shell.hpp"
#include "emit/template.hpp"
#include "gpu/verdict.hpp"
#include "host/advice.hpp"
#include "host/candidates.hpp"
#include "host/choose.hpp"
#include "support.hpp"

namespace provision {
namespace {

// What VERSION auto CUDNN auto chooses among the catalog's releases.
std::string automatic_choice(const char* version, const char* highest, const std::vector<int>& gpus,
                             bool windows = false) {
  Driver driver{.state = Driver::State::ok,
                .version = version,
                .highest_cuda = v(highest),
                .windows = windows};
  for (const int capability : gpus) driver.gpus.push_back({"GPU", capability});
  Constraints constraints;
  constrain_to_machine(constraints, make_request("auto", {"cudnn=auto"}, ""), driver);
  for (const Version& cuda : known_releases("cuda")) {
    for (const Version& cudnn :
         constraints.cuda_fits(cuda) ? known_releases("cudnn") : Versions()) {
      if (may_have_build("cudnn", cudnn, cuda) && constraints.product_fits("cudnn", cudnn, cuda))
        return cuda.str() + " " + cudnn.str();
    }
  }
  return "none";
}

TEST(Auto, PicksTheNewestPairThatTheDriverAndAllGpusRun) {
  EXPECT_EQ(automatic_choice("456.71", "11.1", {75}, true), "11.1.0 9.10.2");
  EXPECT_EQ(automatic_choice("460.91.03", "11.2", {86}), "11.2.2 9.10.2");
  EXPECT_EQ(automatic_choice("580.95.05", "13.0", {61}), "12.9.2 9.10.2");
  EXPECT_EQ(automatic_choice("580.95.05", "13.0", {90}), "13.0.3 9.25.1");
  EXPECT_EQ(automatic_choice("580.95.05", "13.0", {120, 70}), "12.9.2 9.10.2");
  EXPECT_EQ(automatic_choice("470.256.02", "11.4", {35}), "11.4.4 8.7.0");
  EXPECT_EQ(automatic_choice("440.33.01", "10.2", {75}), "10.2.89 8.7.0");
  EXPECT_EQ(automatic_choice("340.108", "6.5", {30}), "none");
}

std::string architectures_for(const std::string& words, const char* cuda,
                              const std::vector<int>& gpus = {}) {
  return join(architecture_names(resolve_architectures(split(words, ";"), v(cuda), gpus)), ";");
}

TEST(Architectures, SuitTheRelease) {
  EXPECT_EQ(architectures_for("", "11.8.0"), "60-real;70-real;80-real;90");
  EXPECT_EQ(architectures_for("", "13.0.2"), "75-real;80-real;90-real;100-real;110-real;120");
  EXPECT_EQ(architectures_for("native", "11.2.2", {89, 75}), "75-real;86-real");
  EXPECT_EQ(architectures_for("90a;130", "14.0.0"), "90a;130");
  EXPECT_THAT(error_of([] { architectures_for("70", "13.0.2"); }),
              HasSubstr("VERSION from 9.0 to 12.9"));
  EXPECT_THAT(error_of([] { architectures_for("90a", "11.8.0"); }), HasSubstr("sm_90a"));
}

TEST(Architectures, NativeRunsOnEveryGpuItWasChosenFor) {
  Chance chance(12);
  const std::vector<int>& newest = all_series().back().architectures;
  for (int i = 0; i < 500; ++i) {
    const std::vector<int> gpus{newest[chance.below(newest.size())],
                                newest[chance.below(newest.size())]};
    const Architectures list = resolve_architectures(
        {"native"}, all_series()[chance.below(all_series().size())].version, gpus);
    for (const int gpu : gpus) {
      EXPECT_TRUE(std::any_of(list.begin(), list.end(), [&](const Architecture& a) {
        return a.runs_natively_on(gpu) || a.compiles_at_load_on(gpu);
      }));
    }
  }
}

TEST(HostCompiler, MsvcToolsetGoesByCompilerNumber) {
  std::vector<HostCompiler> toolsets{{"a", CompilerFamily::msvc, v("19.29")},
                                     {"b", CompilerFamily::msvc, v("19.40")},
                                     {"c", CompilerFamily::msvc, v("19.39")}};
  order_candidates(toolsets, nullptr, v("12.2.0"));
  EXPECT_EQ(toolsets[0].path.string() + toolsets[1].path.string(), "ca");
  order_candidates(toolsets, nullptr, v("12.4.0"));
  EXPECT_EQ(toolsets[0].path, "b");
}

TEST(HostCompiler, OldReleaseGetsAGccOfItsTime) {
  for (const auto& [cuda, major] : std::map<std::string, int>{
           {"9.0", 6}, {"9.2", 7}, {"10.2", 8}, {"11.2", 9}, {"11.8", 11}, {"13.0", 12}}) {
    EXPECT_EQ(gcc_majors_to_supply(v(cuda), 12).front(), major) << cuda;
  }
}

TEST(HostCompiler, ErrorsInTheCLibrarysHeadersAreToldFromOthers) {
  const auto in_c_library = [](const std::string& line) {
    return fails_in_c_library("#$ cicc check.cu\n" + line + "\n1 error detected", "/my p/kit");
  };
  for (const char* line :
       {"/usr/include/x86_64-linux-gnu/bits/mathcalls.h(79): error: exception specification is",
        "/usr/include/aarch64-linux-gnu/bits/math-vector.h(30): error: identifier is undefined",
        "/usr/lib/gcc-cross/aarch64-linux-gnu/12/../../../../aarch64-linux-gnu/include/bits/"
        "math-vector.h(96): error: identifier is undefined",
        "/usr/include/stdio.h:189:48: error: attribute does not take arguments",
        "/my p/kit/bin/../include/math_functions.h(9): error: incompatible with that of previous "
        "function \"rsqrt\" (declared at line 206 of /usr/include/bits/mathcalls.h)"})
    EXPECT_TRUE(in_c_library(line)) << line;
  for (const char* line :
       {"/my p/kit/bin/../include/crt/host_config.h:132:2: error: #error -- unsupported GNU",
        "/my p/kit/bin/../include/cuda_fp16.h(1): error: expected a type",
        "/usr/include/c++/11/bits/std_function.h:435:145: error: parameter packs not expanded",
        "/usr/include/x86_64-linux-gnu/c++/12/bits/c++config.h(1): error: expected a type",
        "/usr/lib/gcc/x86_64-linux-gnu/13/include/amxtileintrin.h(42): error: undefined",
        "/home/j.hall/.cuda/gcc-11-0/root/usr/include/c++/11/tuple(12): error: expected a type",
        "/usr/include/stdio.h(1): warning: unused", "check.cu(3): error: expected a type"})
    EXPECT_FALSE(in_c_library(line)) << line;
}

TEST(HostCompiler, AdviceWorksOnThatDistribution) {
  if (os::windows) GTEST_SKIP() << "the advice is for Linux machines";
  using Obstacle = FailedSearch::Obstacle;
  const auto advice = [](const Distribution& distribution, const char* glibc, const char* gcc,
                         Obstacle obstacle) {
    FailedSearch search{
        .cuda = v("11.8.0"),
        .target = Platform::host(),
        .distribution = distribution,
        .glibc = v(glibc),
        .glibc_clashes = series_of(v("11.8")).clashes_with(v(glibc), Platform::host()),
        .obstacle = obstacle,
        .listed_sources = {"nvidia"}};
    if (*gcc != 0) search.installed.push_back({"g++", CompilerFamily::gcc, v(gcc)});
    return hint_for(search);
  };
  const Distribution debian_12{"debian", "12", "bookworm"};
  const Distribution fedora{"fedora", "43", ""};
  EXPECT_EQ(advice(debian_12, "2.36", "12.2", Obstacle::none),
            "install GCC 11 (`sudo apt-get install g++-11`);\nor use VERSION 12.0 or newer");
  EXPECT_EQ(advice(debian_12, "2.36", "11.3", Obstacle::none), "use VERSION 12.0 or newer");
  EXPECT_EQ(advice({"debian", "13", "trixie"}, "2.41", "14.2", Obstacle::none),
            "use VERSION 13.0 or newer");
  EXPECT_EQ(advice(fedora, "2.42", "15.2", Obstacle::conda_not_allowed),
            "let conda supply what is missing: set CUDA_PROVISION_SOURCES=nvidia,conda;\n"
            "or use VERSION 13.2 or newer");
  EXPECT_EQ(advice({"rocky", "9", "", false, {"rhel"}}, "2.34", "", Obstacle::none),
            "install a C++ compiler (`sudo dnf install gcc-c++`)");
  EXPECT_EQ(hint_for({.cuda = v("12.2"),
                      .target = Platform::named("linux-sbsa"),
                      .distribution = {"ubuntu", "24.04", "noble", true},
                      .glibc = v("2.39"),
                      .installed = {{"g++", CompilerFamily::gcc, v("12.3")}},
                      .glibc_clashes = true}),
            "use VERSION 12.5 or newer");
  EXPECT_THAT(advice(fedora, "2.42", "15.2", Obstacle::unreachable),
              testing::AllOf(HasSubstr("cuda-provision mirror DIR --cuda 11.8.0"),
                             testing::Not(HasSubstr("micromamba"))));
}

TEST_F(InFolder, DiagnosisFollowsTheClues) {
  const auto cure_after = [&](const char* file, const char* text) {
    write_file(folder / file, text);
    SystemState system = SystemState::read(folder);
    system.visible_devices.reset();
    return diagnose({.state = Driver::State::no_device, .windows = false}, system).hint;
  };
  EXPECT_THAT(cure_after("sys/bus/pci/devices/0/class", "0x030000"),
              HasSubstr("a machine with a GPU"));
  EXPECT_THAT(cure_after("sys/bus/pci/devices/0/vendor", "0x10de"), HasSubstr("modprobe nvidia"));
  EXPECT_THAT(cure_after("sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
                         "\6\1"),
              HasSubstr("mokutil"));
  EXPECT_THAT(cure_after("proc/driver/nvidia/version", "x"), HasSubstr("nvidia-modprobe"));
  EXPECT_THAT(cure_after("sys/module/nouveau/refcnt", "1"), HasSubstr("nouveau"));
  EXPECT_THAT(cure_after(".dockerenv", ""), HasSubstr("--gpus all"));
  // Docker Desktop, without and with --gpus; then WSL itself.
  EXPECT_THAT(cure_after("proc/sys/kernel/osrelease", "5.15-microsoft-standard-WSL2"),
              HasSubstr("--gpus all"));
  EXPECT_THAT(cure_after("dev/dxg", ""), HasSubstr("none inside WSL"));
  fs::remove(folder / ".dockerenv");
  fs::remove(folder / "dev/dxg");
  EXPECT_THAT(cure_after("etc/wsl.conf", ""), HasSubstr("none inside WSL"));
}

TEST(Diagnosis, OnlyTheMachinesOwnLibraryIsCuredByAReboot) {
  const auto diagnosis = [](const char* library, int code, const SystemState& system) {
    const Diagnosis found = diagnose(
        {.state = Driver::State::mismatch, .code = code, .library = library, .windows = false},
        system);
    return found.cause + "\n" + found.hint;
  };
  const auto without_reboot = [](const char* text) {
    return testing::AllOf(HasSubstr(text), testing::Not(HasSubstr("reboot")));
  };
  for (const int code : {803, 804}) {
    for (const char* library :
         {"/opt/cuda-12.2/compat/libcuda.so.1", "/opt/cuda/compat/lib.real/libcuda.so.1"}) {
      EXPECT_THAT(diagnosis(library, code, {.container = true}),
                  without_reboot("compatibility package in "));
      EXPECT_THAT(diagnosis(library, code, {}), without_reboot("LD_LIBRARY_PATH"));
    }
    EXPECT_THAT(diagnosis("/opt/lib/libcuda.so.1", code, {.container = true}),
                testing::AllOf(HasSubstr("out of the image"), HasSubstr("reboot the host")));
    EXPECT_THAT(diagnosis("/opt/lib/libcuda.so.1", code, {.wsl = true}), without_reboot("WSL"));
    EXPECT_THAT(diagnosis("/opt/lib/libcuda.so.1", code, {}), HasSubstr("reboot"));
  }
}

TEST(Diagnosis, MismatchShowsBothVersions) {
  const Driver driver{.state = Driver::State::mismatch,
                      .code = 803,
                      .version = "580.95.05",
                      .module_version = "575.57.08"};
  EXPECT_THAT(diagnose(driver, {}).cause,
              testing::AllOf(HasSubstr("580.95.05"), HasSubstr("575.57.08")));
}

TEST(Quoting, UsersTextStaysText) {
  EXPECT_EQ(cmake_quote(R"(a"${x}\@y@)"), R"("a\"\${x}\\\@y\@")");
  EXPECT_EQ(meson_quote("it's"), "'''it's'''");
  EXPECT_EQ(shell_script({{"A", "it's $(x)"}, {"B", ""}}, "bash"),
            "export A='it'\\''s $(x)';\nunset B;\n");
  EXPECT_EQ(shell_script({{"A", "it's $x"}}, "powershell"), "$env:A = 'it''s $x'\n");
  EXPECT_EQ(shell_script({{"A", "a&%b%"}}, "cmd"), "@set A=a^&%%b%%\n");
  EXPECT_THAT(fill_template("stable.cmake", {{"FOLDER", "@FOLDER@"}}), HasSubstr("/@FOLDER@/"));
}

}  // namespace
}  // namespace provision
