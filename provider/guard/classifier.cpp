#include "guard/classifier.hpp"

#include <array>

#include "base/files.hpp"

namespace provision {
namespace {

constexpr const char* redirect_hint =
    "take that folder out of this step's flags and sources, or name the pin's, which is in "
    "$CUDA_HOME";

// cublas for cublas64_12.dll, nvJitLink for nvJitLink_130_0.dll, and cutensor for cutensor.dll.
std::string dll_name(const std::string& file_name) {
  return file_name.substr(
      0, std::min({file_name.find("64_"), file_name.find("_1"), file_name.rfind('.')}));
}

// cublas for libcublas.so.12, and cublas_static for libcublas_static.a; else empty.
std::string library_name(const std::string& file_name) {
  if (file_name.ends_with(".dll")) return dll_name(file_name);
  const size_t end =
      file_name.ends_with(".a") ? file_name.size() - 2 : (file_name + ".").find(".so.");
  return file_name.starts_with("lib") && end != std::string::npos && end > 3
             ? file_name.substr(3, end - 3)
             : "";
}

bool has_library(const Path& folder, const std::string& pattern) {
  const std::vector<Path> names = os::names_in(folder);
  return std::ranges::any_of(
      names, [&](const Path& name) { return glob_match(pattern, library_name(name.string())); });
}

bool is_in_a_build_folder(const Path& file) {
  for (Path folder = real_path(file); folder.has_relative_path(); folder = folder.parent_path()) {
    if (is_file(folder / "CMakeCache.txt") || is_folder(folder / "meson-private")) return true;
  }
  return false;
}

}  // namespace

Path real_path(const Path& path) {
  std::error_code unreadable;
  const Path real = fs::weakly_canonical(fs::absolute(path, unreadable), unreadable);
  return unreadable ? path : real;
}

Strings allowed_paths() { return split(os::env("CUDA_PROVISION_ALLOW"), os::windows ? ";" : ":;"); }

FileClassifier::FileClassifier(const PinRules& rules, const Strings& allowed)
    : rules_(rules),
      real_include_(real_path(rules.include)),
      include_start_(rules.include.generic_string() + "/") {
  for (const std::string& path : allowed) allowed_.push_back(real_path(path));
}

bool FileClassifier::is_allowed(const Path& path) const {
  return std::ranges::any_of(
      allowed_, [&](const Path& allowed) { return is_inside(real_path(path), allowed); });
}

// A project may build a product itself if the pin does not have it, as PyTorch does with NCCL.
bool FileClassifier::is_the_projects_own(const KnownComponent& part, const Path& file) const {
  return is_allowed(file) || (part.is_product && !part.how_to_add.empty() &&
                              (file.is_relative() || is_in_a_build_folder(file)));
}

bool FileClassifier::is_pins_header(const Path& file) const {
  return is_inside(real_path(file), real_include_);
}

// One file name proves nothing, because many projects have a wrapper called cudnn.h or
// cuda_runtime.h. A second header or the library must be there too.
bool FileClassifier::holds_headers_of(const KnownComponent& part, const Path& folder) const {
  const Strings& markers = part.marker_headers;
  if (markers.empty() || !is_file(folder / markers.front()) ||
      is_pins_header(folder / markers.front()))
    return false;
  if (markers.size() > 1 && is_file(folder / markers.back())) return true;
  const auto has_its_library = [&](const char* beside) {
    return has_library(folder / ".." / beside, part.libraries.front());
  };
  return !part.libraries.empty() &&
         std::ranges::any_of(std::array{"lib", "lib64", "bin", "bin/x64"}, has_its_library);
}

bool FileClassifier::is_foreign_include_folder(const Path& folder) const {
  const auto holds = [&](const KnownComponent& part) {
    return part.how_to_add.empty() && holds_headers_of(part, folder);
  };
  // CUDA 13 has CCCL in a folder of its own.
  const bool is_cccl =
      is_folder(folder / "thrust") && holds_headers_of(rules_.parts.front(), folder / "..");
  return (is_cccl || std::ranges::any_of(rules_.parts, holds)) && !is_allowed(folder);
}

const KnownComponent* FileClassifier::component_of_header_name(const std::string& name) const {
  const std::string lower_name = lower(name);
  const KnownComponent* owner = nullptr;
  size_t longest = 0;
  for (const KnownComponent& part : rules_.parts) {
    for (const std::string& stem : part.header_stems) {
      if (stem.size() <= longest || !lower_name.starts_with(stem)) continue;
      owner = &part;
      longest = stem.size();
    }
  }
  return owner;
}

std::optional<Finding> FileClassifier::check_header_path(const Path& file) const {
  const std::string path = file.generic_string();
  // Any folder in the path may be a toolkit's include folder.
  for (size_t slash = path.find('/', 1); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    const std::string folder = path.substr(0, slash);
    const std::string name = path.substr(slash + 1, path.find('/', slash + 1) - slash - 1);
    const auto [known, is_new] = has_other_runtime_.try_emplace(folder);
    if (is_new) known->second = holds_headers_of(rules_.parts.front(), folder);
    const KnownComponent* part =
        starts_with_any(name, rules_.name_prefixes) ? component_of_header_name(name) : nullptr;
    if (!known->second && (part == nullptr || !holds_headers_of(*part, folder))) continue;
    // The folder may hold unrelated headers too, and those in CL/ are Khronos's, not NVIDIA's.
    const bool is_a_toolkits =
        part != nullptr || name == "cccl" ||
        (name != "CL" && !name.starts_with('.') &&
         os::info(rules_.include / name).kind != os::FileInfo::Kind::missing);
    if (!is_a_toolkits || is_pins_header(file)) continue;
    if (part == nullptr) part = &rules_.parts.front();
    if (is_the_projects_own(*part, file)) return std::nullopt;
    return Finding{Finding::Kind::header, path,
                   part->how_to_add.empty() ? redirect_hint : part->how_to_add};
  }
  return std::nullopt;
}

std::optional<Finding> FileClassifier::check_header(const Path& file) const {
  const std::string path = file.generic_string();
  if (path.starts_with(include_start_) && !has_text(path, "/../")) return std::nullopt;
  if (auto finding = check_header_path(path.find('/') == std::string::npos ? "." / file : file))
    return finding;
  const bool is_link = starts_with_any(file.filename().string(), rules_.name_prefixes) &&
                       os::info(file).kind == os::FileInfo::Kind::link;
  return is_link ? check_header_path(real_path(file)) : std::nullopt;
}

const KnownComponent* FileClassifier::component_of_library_file(
    const std::string& file_name) const {
  const std::string name = library_name(file_name);
  const auto found = std::ranges::find_if(rules_.parts, [&](const KnownComponent& part) {
    return glob_match_any(part.libraries, name);
  });
  return name.empty() || found == rules_.parts.end() ? nullptr : &*found;
}

Path FileClassifier::pins_counterpart(const Path& library) const {
  const std::string name = library.filename().string();
  for (const Path& dll :
       name.ends_with(".dll") ? list_folder(rules_.runtime) : std::vector<Path>()) {
    if (library_name(dll.filename().string()) == dll_name(name)) return dll;
  }
  const std::string plain = "lib" + library_name(name) + (name.ends_with(".a") ? ".a" : ".so");
  for (const Path& folder : {rules_.libraries, rules_.libraries / "stubs"}) {
    if (is_file(folder / plain)) return folder / plain;
  }
  return {};
}

bool FileClassifier::is_pins_library(const Path& file) const {
  const Path name = file.filename();
  return is_file(file) &&
         (have_same_bytes(file, rules_.runtime / name) ||
          have_same_bytes(file, rules_.libraries / "stubs" / name) ||
          have_same_bytes(file, rules_.folder / preload_folder / name) ||
          have_same_bytes(file, rules_.folder / preload_folder_to_install / name) ||
          (!rules_.is_in_usr() && is_inside(real_path(file), real_path(rules_.root))));
}

bool FileClassifier::is_foreign_library_folder(const Path& folder) const {
  const auto is_anothers = [&](const std::string& library) {
    const Path file = folder / ("lib" + library + ".so");
    return is_file(file) && !is_inside(real_path(file), real_path(rules_.libraries)) &&
           !is_allowed(file);
  };
  return (real_path(folder).filename() == "stubs" && is_anothers("cuda")) ||
         is_file(folder / "libcudart_static.a") != is_pins_library(folder / "libcudart_static.a") ||
         std::ranges::any_of(rules_.parts, [&](const KnownComponent& part) {
           return part.how_to_add.empty() && !part.libraries.empty() &&
                  is_anothers(part.libraries.front());
         });
}

std::optional<Finding> FileClassifier::check_library(const Path& file) const {
  const std::string name = file.filename().string();
  const KnownComponent* part = component_of_library_file(name);
  if (part == nullptr || is_pins_library(file) || is_the_projects_own(*part, file))
    return std::nullopt;
  const bool lacks_static = has_text(name, "_static") && pins_counterpart(file).empty();
  return Finding{Finding::Kind::library, file.generic_string(),
                 lacks_static               ? "add " + part->name + "_static to COMPONENTS"
                 : part->how_to_add.empty() ? redirect_hint
                                            : part->how_to_add};
}

bool FileClassifier::is_foreign_nvcc(const Path& program) const {
  // A project's own wrapper may be called nvcc too. A real one has ptxas beside it.
  return program.filename() == "nvcc" && program.has_parent_path() && is_file(program) &&
         is_file(program.parent_path() / "ptxas") && real_path(program) != real_path(rules_.nvcc) &&
         !is_allowed(program);
}

}  // namespace provision
