#include "flow/audit.hpp"

#include "base/elf.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/pe.hpp"
#include "guard/binaries.hpp"
#include "guard/dependencies.hpp"
#include "guard/device_code.hpp"
#include "prefix/folder.hpp"
#include "prefix/toolkit.hpp"

namespace provision {
namespace {

// Folders that are not part of the build, such as those where CMake and Meson test the compiler.
bool is_outside_the_build(const Path& folder) {
  const std::string name = folder.filename().string();
  return glob_match_any(
             {".git", ".state", "set-aside", "meson-private", "CompilerId*", "CMakeScratch"},
             name) ||
         (folder.parent_path().filename() == "CMakeFiles" && Version::parse(name)) ||
         is_file(folder / ".inventory");
}

enum class BinaryKind { none, object, linked, other };

BinaryKind binary_kind_of(const Path& file) {
  FileBlob blob(file);
  const std::string start = blob.read(0, 32);
  if (start.starts_with(elf::magic))
    return elf_field(start, elf::e_type) == elf::et_rel ? BinaryKind::object : BinaryKind::linked;
  if (is_pe_file(blob)) return BinaryKind::linked;
  if (is_coff_object(start) && glob_match_any({"*.obj", "*.o"}, file.string()))
    return BinaryKind::object;
  return start.starts_with("!<arch>") || glob_match_any({"*.ptx", "*.fatbin"}, file.string())
             ? BinaryKind::other
             : BinaryKind::none;
}

class Auditor {
 public:
  Auditor(Audit& audit, const FileClassifier& classifier)
      : audit_(audit), classifier_(classifier) {}

  void visit(const Path& path, const Path& top) {
    const std::string name = path.filename().string();
    const os::FileInfo::Kind kind = os::info(path).kind;
    if (kind == os::FileInfo::Kind::folder && (path == top || !is_outside_the_build(path))) {
      for (const Path& child : list_folder(path)) visit(child, top);
    } else if (kind != os::FileInfo::Kind::file) {
      return;
    } else if (name == ".ninja_deps") {
      check_dependencies(parse_ninja_log(read_file(path)), path);
    } else if (name.ends_with(".d")) {
      check_dependencies(parse_dependency_file(read_file(path, max_json_bytes)), path);
    } else {
      check_binary(path);
    }
  }

  void finish() {
    for (const Path& object : objects_) {
      if (!described_.contains(object) && !check_debug_information(object))
        ++audit_.objects_without_dependencies;
    }
  }

 private:
  void note(const Path& used_by, const Findings& findings) {
    for (const Finding& finding : findings) audit_.foreign.push_back({used_by, finding});
  }

  // The folder that the listing's paths are relative to. The compiler ran in the listing's folder
  // or in one above it.
  static Path base_of(const std::string& output, const Path& listing) {
    for (Path folder = listing.parent_path(); folder.has_relative_path();
         folder = folder.parent_path()) {
      if (is_file(folder / output)) return folder;
    }
    return {};
  }

  void check_dependencies(const Dependencies& dependencies, const Path& listing) {
    for (const auto& [output, inputs] : dependencies) {
      const Path base = base_of(output, listing);
      if (base.empty()) continue;
      described_.insert(normal_path(base / output));
      for (const std::string& input : inputs) {
        if (const auto& finding = finding_for(base / input))
          audit_.foreign.push_back({normal_path(base / output), *finding});
      }
    }
  }

  const std::optional<Finding>& finding_for(const Path& header) {
    const auto [known, is_new] = headers_.try_emplace(header);
    if (is_new) {
      known->second = classifier_.check_header(header);
      if (classifier_.is_pins_header(header))
        audit_.pins_headers.insert(real_path(header).generic_string());
    }
    return known->second;
  }

  // Debug information names the headers that an object's types came from. Returns whether it names
  // the runtime's headers.
  bool check_debug_information(const Path& object) {
    constexpr const char* runtime_header = "driver_types.h";
    const std::string bytes = read_file(object);
    if (!has_text(bytes, runtime_header)) return false;
    bool tells = false;
    for (const std::string& word : split(bytes, std::string_view("\0", 1))) {
      const Path header = Path(word) / runtime_header;
      if (!word.starts_with('/') || !has_text(word, "include") || !is_file(header)) continue;
      tells = true;
      if (const auto& finding = finding_for(header)) audit_.foreign.push_back({object, *finding});
    }
    return tells;
  }

  void check_binary(const Path& file) {
    const BinaryKind kind = binary_kind_of(file);
    if (kind == BinaryKind::none) return;
    ++audit_.binaries;
    if (classifier_.component_of_library_file(file.filename().string()) != nullptr &&
        classifier_.is_pins_library(file)) {
      audit_.pins_libraries.insert(file.generic_string());
      return;
    }
    const Findings kernels = check_device_code(classifier_, file);
    note(file, kernels);
    if (FileBlob blob(file); kernels.empty() && !device_compilers_of(blob).empty())
      audit_.pins_device_code.insert(file.generic_string());
    if (kind == BinaryKind::linked) check_linked_file(file);
    if (kind == BinaryKind::object && !has_text(file.filename().string(), "device_link"))
      objects_.push_back(file);
  }

  void check_linked_file(const Path& file) {
    note(file, check_static_runtime(classifier_, file));
    for (const NeededLibrary& library : toolkit_libraries_needed_by(classifier_, file)) {
      if (const auto finding = check_needed_library(classifier_, library)) {
        note(file, {*finding});
      } else if (classifier_.is_pins_library(library.found)) {
        audit_.pins_libraries.insert(library.found.lexically_normal().generic_string());
      }
    }
  }

  Audit& audit_;
  const FileClassifier& classifier_;
  std::map<Path, std::optional<Finding>> headers_;
  std::vector<Path> objects_;
  std::set<Path> described_;
};

}  // namespace

void add_to_audit(Audit& audit, const FileClassifier& classifier, const Path& path) {
  Auditor auditor(audit, classifier);
  const Path top = real_path(path);
  auditor.visit(top, top);
  auditor.finish();
}

Path prefix_of_build(const Path& path) {
  for (Path folder = real_path(path); folder.has_relative_path(); folder = folder.parent_path()) {
    const Json meson = Json::parse(
        read_if_present(folder / "meson-private" / "cuda-provision.json"), nullptr, false);
    Path prefix = meson.is_object() ? meson.value(Json::json_pointer("/folder/0"), "")
                                    : text_after(read_if_present(folder / "CMakeCache.txt"),
                                                 "\n_CUDA_PROVISION_FOLDER:INTERNAL=", "\r\n");
    if (!prefix.empty()) return prefix;
  }
  return {};
}

}  // namespace provision
