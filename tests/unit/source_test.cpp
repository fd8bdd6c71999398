#include "catalog/components.hpp"
#include "catalog/releases.hpp"
#include "catalog/suites.hpp"
#include "source/apt_sources.hpp"
#include "source/layout.hpp"
#include "source/resolve.hpp"
#include "support.hpp"

namespace provision {
namespace {

const Platform& linux_x86() { return Platform::named("linux-x86_64"); }

TEST(Components, DependenciesFollowTheRelease) {
  EXPECT_THAT(with_dependencies({"cusolver"}, v("11.8"), linux_x86()),
              testing::ElementsAre("cccl", "crt", "cublas", "cudart", "cusolver", "cusparse",
                                   "nvcc", "nvvm"));
  EXPECT_THAT(with_dependencies({"cusolver"}, v("12.0"), linux_x86()),
              testing::Contains("nvjitlink"));
  EXPECT_THAT(with_dependencies({"cufft"}, v("13.0"), linux_x86()),
              testing::IsSupersetOf({"nvjitlink", "nvrtc"}));
  EXPECT_THAT(with_dependencies({"cusolver_static"}, v("13.0"), linux_x86()),
              testing::IsSupersetOf({"cublas_static", "culibos"}));
}

TEST(Request, HasOneSpelling) {
  EXPECT_EQ(make_request(" 11.8", {"libcublas,cuFFT", "cuda_nvcc;cublas"}, ""),
            make_request("11.8", {"cufft", "cublas"}, ""));
  EXPECT_EQ(make_request("12", {"nccl@2.27"}, "").version_of("nccl").numbers, v("2.27"));
  EXPECT_THAT(error_of([] { make_request("12", {"cublas=12"}, ""); }),
              HasSubstr("takes no version"));
}

std::string placed(const std::string& name) {
  return location_in_prefix(name).value_or(PrefixLocation()).path;
}

TEST(Layout, EveryFormatLandsInOnePlace) {
  for (const auto& [name, path] : StringMap{
           {"libcublas-linux-x86_64-1-archive/lib/stubs/libcublas.so", "lib64/stubs/libcublas.so"},
           {"x-archive/pkg-config/cublas-11.8.pc", ""},
           {"builds/cuda_cupti/extras/CUPTI/include/cupti.h", "include/cupti.h"},
           {"builds/cuda_cudart/targets/x86_64-linux/lib/libcudart.so.11.0",
            "lib64/libcudart.so.11.0"},
           {"builds/cuda-toolkit/samples/common/lib/x.a", ""},
           {"run_files/cuda-linux.9.0.run/nvvm/bin/cicc", "nvvm/bin/cicc"},
           {"libnvvm/nvvm/nvvm/bin/cicc.exe", "nvvm/bin/cicc.exe"},
           {"nvidia/cu13/include/cccl/cub/cub.cuh", "include/cccl/cub/cub.cuh"},
           {"usr/lib/nvidia-cuda-toolkit/bin/nvcc", "bin/nvcc"},
           {"usr/bin/nvcc", ""},
           {"usr/lib/nvidia-cuda-toolkit/bin/g++", ""},
           {"usr/include/x86_64-linux-gnu/cudnn_adv_v9.h", "include/cudnn_adv.h"},
           {"usr/local/cuda-12.9/targets/x86_64-linux/include/cublas_v2.h", "include/cublas_v2.h"},
           {"top/lib/12/libcutensor.so.2", "lib64/libcutensor.so.2"},
           {"info/licenses/LICENSE", "licenses/LICENSE"}}) {
    EXPECT_EQ(placed(name), path) << name;
  }
  for (const char* name : {"top/lib/cudnn64_8.dll", "top/bin/x64/cudnn64_8.dll",
                           "nvidia/cu13/bin/x86_64/cudnn64_8.dll"}) {
    EXPECT_EQ(windows_path(placed(name)), "bin/cudnn64_8.dll");
  }
  EXPECT_EQ(windows_path(placed("top/lib/cudnn.lib")), "lib/x64/cudnn.lib");
  EXPECT_EQ(static_part_of("lib64/libcublasLt_static.a"), "cublas_static");
  EXPECT_EQ(static_part_of("lib64/libcudart_static.a"), "");
}

TEST(Layout, SafeNameGivesASafePlace) {
  const Strings parts{"usr",       "lib", "lib64", "bin",   "include",          "nvvm",
                      "x64",       "12",  "share", "cmake", "x86_64-linux-gnu", "a",
                      "cudnn_v8.h"};
  Chance chance(5);
  for (int i = 0; i < 5000; ++i) {
    Strings name(1 + chance.below(5));
    for (std::string& part : name) part = parts[chance.below(parts.size())];
    const std::string path = placed(join(name, "/"));
    EXPECT_TRUE(path.empty() || (is_safe_relative(path) && is_safe_relative(windows_path(path))))
        << join(name, "/");
  }
}

TEST(Apt, KeepsOnlyTheDistributionsOwnSourcesAndAddsNonFree) {
  const Distribution debian{"debian", "12", "bookworm", false};
  EXPECT_EQ(private_sources("# note\ndeb [a=b] http://m/d bookworm main # x\r\ndeb-src http://m/d "
                            "bookworm main\ndeb http://n/r /\n",
                            false, debian, ""),
            "deb [a=b] http://m/d bookworm main non-free\n");
  EXPECT_EQ(private_sources("Types: deb deb-src\nURIs: http://m\nSuites: noble\nComponents: "
                            "main\n\nTypes: deb\nURIs: http://n\nSuites: /\n",
                            true, {"ubuntu", "24.04", "noble", true}, ""),
            "components: main universe multiverse\nsuites: noble\ntypes: deb\nuris: http://m\n\n");
}

TEST(Apt, OlderSuiteIsAtTheSameAddressWithTheSameKeys) {
  EXPECT_EQ(
      private_sources("deb [signed-by=/k.gpg] http://m/d sid main\n"
                      "deb http://s/d testing-security main\ndeb http://p/d forky-pgdg main\n",
                      false, {"debian", "", "forky", false}, "bookworm"),
      "deb [signed-by=/k.gpg] http://m/d bookworm main non-free\n");
  EXPECT_EQ(private_sources("Types: deb\nURIs: http://m\nSuites: noble noble-updates "
                            "noble-backports\nComponents: main\nSigned-By: /k.gpg\n",
                            true, {"linuxmint", "22", "noble", true}, "jammy"),
            "components: main universe multiverse\nsigned-by: /k.gpg\nsuites: jammy "
            "jammy-updates\ntypes: deb\nuris: http://m\n\n");
}

TEST(Apt, AnySourcesFileGivesOnlyTheOlderSuite) {
  const Strings addresses{"http://m/d", "[signed-by=/k] https://m", "mirror+file:/list", "", "#"};
  const Strings suites{"trixie", "trixie-updates", "stable-security", "sid", "/", "nodistro", ""};
  const Distribution debian{"debian", "13", "trixie", false};
  Chance chance(13);
  size_t entries = 0;
  for (int i = 0; i < 2000; ++i) {
    const std::string line =
        join({"deb", addresses[chance.below(addresses.size())], suites[chance.below(suites.size())],
              "main", chance.text("ab# \t\r", 6)},
             " ");
    const std::string older = private_sources(chance.mutated(line), false, debian, "bookworm");
    for (const std::string& entry : split(older, "\n")) {
      EXPECT_TRUE(glob_match_any(
          {"deb * bookworm main non-free", "deb * bookworm-updates main non-free"}, entry))
          << line;
      ++entries;
    }
  }
  EXPECT_GT(entries, 100U);
}

TEST(Apt, OlderSuitesAreThoseWhoseProgramsRunHere) {
  const auto older = [](const Distribution& distribution, const char* glibc) {
    Strings names;
    for (const Suite& suite : older_suites(distribution, v(glibc))) names.push_back(suite.name);
    return join(names);
  };
  EXPECT_EQ(older({"debian", "", "forky", false}, "2.43"), "debian-13, debian-12, debian-11");
  EXPECT_EQ(older({"debian", "12", "bookworm", false}, "2.36"), "debian-11");
  EXPECT_EQ(older({"ubuntu", "22.10", "kinetic", true}, "2.36"),
            "ubuntu-22.04, ubuntu-20.04, ubuntu-18.04");
}

Json manifest_leaf(const std::string& name) {
  return {{"relative_path", name + ".tar.xz"}, {"sha256", sha256_of(name)}, {"size", "1"}};
}

TEST(Manifest, ChoosesTheVariantForTheCuda) {
  const Json variants{{"cuda12", manifest_leaf("a")},
                      {"cuda13.0", manifest_leaf("b")},
                      {"cuda13.3", manifest_leaf("../preview/c")}};
  const Manifest manifest(
      "cudnn", v("9.0.0"),
      Json{{"note", "x"}, {"cudnn", {{"version", "9"}, {"linux-x86_64", variants}}}}.dump());
  const auto path_for = [&](const char* cuda) {
    const auto archive = manifest.archive("cudnn", "linux-x86_64", v(cuda));
    return archive ? server_path(*archive) : "";
  };
  EXPECT_EQ(path_for("12.9.1"), "compute/cudnn/redist/a.tar.xz");
  EXPECT_EQ(path_for("13.2.0"), "compute/cudnn/redist/b.tar.xz");
  EXPECT_EQ(path_for("13.4.1"), "compute/cudnn/preview/c.tar.xz");
  EXPECT_EQ(path_for("11.8.0"), "");
  EXPECT_EQ(join(labels_in_index(
                "<a href='redistrib_9.9.0.json'>redistrib_9.10.0.json redistrib_1.2.3-x.json")),
            "9.9.0, 9.10.0");
}

Versions write_some_manifests(const Path& mirror, Chance& chance) {
  Versions present;
  for (const Version& label : known_labels("cuda")) {
    if (chance.below(4) != 0) continue;
    Json manifest;
    for (const char* name : {"cuda_nvcc", "cuda_cudart", "cuda_cccl"})
      manifest[name] = {{"version", label.str()}, {"linux-x86_64", manifest_leaf(name)}};
    write_file(mirror / redist_folder("cuda") / Manifest::file_name(label.str()), manifest.dump());
    present.push_back(label);
  }
  return present;
}

TEST_F(InFolder, ResolverTakesTheNewestReleaseThatFitsAndIsThere) {
  Chance chance(6);
  for (int round = 0; round < 4; ++round) {
    const Path mirror = folder / std::to_string(round);
    const Versions present = write_some_manifests(mirror, chance);
    Sources sources({}, Server(mirror.string(), false), {}, {});
    const Versions labels = known_labels("cuda");
    for (int i = 0; i < 30; ++i) {
      const Version wanted = labels[chance.below(labels.size())].first(1 + chance.below(3));
      const auto best = std::find_if(present.begin(), present.end(),
                                     [&](const Version& label) { return wanted.covers(label); });
      Version got;
      error_of([&] {
        got = resolve(make_request(wanted.str(), {}, "linux-x86_64"), sources, {}).pin.cuda;
      });
      // A mirror with no manifest for it leaves an old release's installer, if there is one.
      if (best != present.end() || got >= labels.back()) {
        EXPECT_EQ(got, best == present.end() ? Version() : *best) << wanted.str();
      }
    }
  }
}

}  // namespace
}  // namespace provision
