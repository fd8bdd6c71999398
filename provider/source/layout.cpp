#include "source/layout.hpp"

#include <span>

#include "base/text.hpp"
#include "catalog/components.hpp"

namespace provision {
namespace {

using Parts = std::span<const std::string>;

std::string joined(Parts parts) { return join(Strings(parts.begin(), parts.end()), "/"); }

bool is_licence(const std::string& file) {
  return glob_match_any({"license*", "eula.txt", "nvidia_sla*", "copyright"}, lower(file));
}

// The folders of an archive that hold no part of a toolkit.
bool is_unwanted_folder(const std::string& name) {
  static const Strings patterns{
      "*sample*",      "*demo_suite*", "*nvvp*",     "jre",           "*documentation*",
      "doc",           "docs",         "src",        "nvidia-linux*", "display*",
      "gfexperience*", "physx",        "hdaudio",    "nvi2",          "nv3dvision*",
      "nvcontainer",   "nodejs",       "nvbackend",  "shadowplay",    "shieldwirelesscontroller",
      "integration",   "nvidia_fs",    "tools",      "debugger",      "nsight",
      "nsight_*",      "nsight-*",     "nsightee*",  "cuda_nsight*",  "info",
      "etc",           "share",        "pkg-config", "pkgconfig"};
  return glob_match_any(patterns, lower(name)) && !glob_match("nsight_*-archive", name);
}

// Debian's packages have names such as cudnn_v8.h and cudnn_adv_v9.h, and leave the plain names to
// their install scripts, which we do not run.
std::string unversioned_name(const std::string& file) {
  const size_t mark = file.rfind("_v");
  const size_t dot = file.rfind('.');
  const bool versioned = has_text(file, "cudnn") && mark != std::string::npos &&
                         dot != std::string::npos && dot > mark &&
                         Version::parse(file.substr(mark + 2, dot - mark - 2)).has_value();
  return versioned ? file.substr(0, mark) + file.substr(dot) : file;
}

// `parts` starts at one of a toolkit's own top folders.
std::optional<PrefixLocation> location_of_toolkit_file(Parts parts) {
  Strings path(parts.begin(), parts.end());
  PrefixLocation place;
  if (path[0] == "lib") path[0] = "lib64";
  if (path[0] == "nvvm" && path.size() > 2 && path[1] == "nvvm") path.erase(path.begin());
  if (path[0] == "lib64" && path.size() > 2 && path[1] == "x64") path.erase(path.begin() + 1);
  if (path[0] == "lib64" && path.size() > 2) {
    if (const auto variant = Version::parse(path[1])) {
      // cuTENSOR has lib/11 for every 11.x, and a lib/11.0 that we do not need.
      if (variant->str() == "11.0") return std::nullopt;
      place.cuda_major = variant->part(0);
      path.erase(path.begin() + 1);
    }
  }
  if (path[0] == "include" || path[0] == "lib64") path.back() = unversioned_name(path.back());
  place.path = join(path, "/");

  static const Strings unwanted{"*/nvcc.profile",
                                "*.pc",
                                "*.nvi",
                                "*.py",
                                "*.pyc",
                                "lib64/Win32/*",
                                "lib64/python*",
                                "nvvm/*samples/*",
                                "bin/nsight*",
                                "bin/nvvp*",
                                "bin/nvprof*",
                                "bin/computeprof",
                                "bin/*uninstall*",
                                "bin/cuda-install-samples*",
                                "bin/.*",
                                "lib64/libcuinj*",
                                "lib64/libaccinj*",
                                "lib64/libcuda.so*",
                                "lib64/libnvidia-ml.so*"};
  if (glob_match_any(unwanted, place.path)) return std::nullopt;
  return place;
}

// `parts` starts below a Debian package's usr/.
std::optional<PrefixLocation> location_of_package_file(Parts parts) {
  std::string path = joined(parts);
  if (glob_match("share/doc/*/copyright", path)) return PrefixLocation{"licenses/copyright"};
  if (parts.size() > 2 && has_text(parts[1], "-linux-gnu"))
    path = parts[0] + "/" + joined(parts.subspan(2));
  // The first matching rule wins, and an empty target drops the file. Debian's bin/nvcc, gcc and
  // g++ are only wrappers.
  static const std::vector<std::pair<std::string, std::string>> moves{
      {"lib/nvidia-cuda-toolkit/bin/cicc", "nvvm/bin/cicc"},
      {"lib/nvidia-cuda-toolkit/bin/g", ""},
      {"lib/nvidia-cuda-toolkit/bin/", "bin/"},
      {"lib/nvidia-cuda-toolkit/libdevice/", "nvvm/libdevice/"},
      {"lib/nvidia-cuda-toolkit/", ""},
      {"lib/cuda/", ""},
      {"lib/libcutensor/", "lib/"},
      {"bin/nvcc", ""},
      {"share/cmake/", "lib/cmake/"},
      {"bin/", "bin/"},
      {"lib/", "lib/"},
      {"include/", "include/"}};
  for (const auto& [from, to] : moves) {
    if (!path.starts_with(from)) continue;
    if (to.empty()) break;
    return location_of_toolkit_file(split(to + path.substr(from.size()), "/"));
  }
  return std::nullopt;
}

}  // namespace

std::optional<PrefixLocation> location_in_prefix(const std::string& name_in_archive) {
  const Strings names = split(name_in_archive, "/");
  const Parts parts(names);
  if (parts.empty()) return std::nullopt;
  if (parts.size() > 1 && parts[parts.size() - 2] == "MSBuildExtensions") {
    return PrefixLocation{"extras/visual_studio_integration/MSBuildExtensions/" + parts.back()};
  }
  if (glob_match("*info/licenses/*", name_in_archive))
    return PrefixLocation{"licenses/" + parts.back()};

  // Every format wraps a toolkit's top folders in some of its own, so find the first such folder.
  int cuda_major = 0;
  for (size_t i = 0; i + 1 < parts.size(); ++i) {
    const std::string& folder = parts[i];
    std::optional<PrefixLocation> place;
    if (folder == "usr" && parts[i + 1] != "local") {
      place = location_of_package_file(parts.subspan(i + 1));
    } else if (contains(Strings{"bin", "include", "lib", "lib64", "nvvm", "compute-sanitizer"},
                        folder)) {
      place = location_of_toolkit_file(parts.subspan(i));
    } else if (is_unwanted_folder(folder)) {
      return std::nullopt;
    } else {
      if (glob_match("libcudnn*-cuda-*.deb", folder))
        cuda_major = Version::leading(text_after(folder, "-cuda-", "_")).part(0);
      continue;
    }
    if (place && cuda_major != 0) place->cuda_major = cuda_major;
    return place;
  }
  if (parts.size() <= 3 && is_licence(parts.back()))
    return PrefixLocation{"licenses/" + parts.back()};
  if (parts.back() == "version.json" || parts.back() == "version.txt")
    return PrefixLocation{parts.back()};
  return std::nullopt;
}

std::string windows_path(const std::string& path) {
  const std::string file = path.substr(path.rfind('/') + 1);
  if (path.starts_with("nvvm/") || path.starts_with("compute-sanitizer/")) return path;
  // NVIDIA has used four different folders for DLLs. We put them all in bin/.
  if (lower(file).ends_with(".dll")) return "bin/" + file;
  if (path.starts_with("lib64/cmake/")) return "lib/" + path.substr(6);
  return path.starts_with("lib64/") ? "lib/x64/" + path.substr(6) : path;
}

std::string static_part_of(const std::string& prefix_path) {
  if (!glob_match_any({"lib64/*_static*.a", "lib64/*_static*.lib"}, prefix_path)) return {};
  const Component* owner = owner_of(prefix_path);
  return owner == nullptr ? std::string() : owner->name + std::string(static_suffix);
}

bool is_kept_whole(const Archive& archive) {
  if (archive.has_several_components() || is_host_archive(archive) || archive.components.empty())
    return false;
  const Component* component = find_component(without_static(archive.components.front()));
  return component == nullptr || !component->whole_in.empty() || !component->extra_folder.empty();
}

const Component* component_kept_whole(const Archive& archive) {
  return is_kept_whole(archive) ? find_component(archive.components.front()) : nullptr;
}

bool is_nested_archive(const std::string& name_in_archive) {
  const std::string file = name_in_archive.substr(name_in_archive.rfind('/') + 1);
  static const Strings patterns{"data.tar*", "pkg-*.tar.zst", "info-*.tar.zst", "cuda-linux*.run",
                                "libcudnn*.deb"};
  return glob_match_any(patterns, file) && !has_text(file, "samples") && !has_text(file, "-doc");
}

}  // namespace provision
