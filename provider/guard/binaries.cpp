#include "guard/binaries.hpp"

#include "base/elf.hpp"
#include "base/files.hpp"
#include "base/pe.hpp"
#include "guard/device_code.hpp"

namespace provision {
namespace {

// The static runtime's internal functions have generated names, which differ between versions.
std::set<std::string> runtime_symbols_in(const Path& file) {
  constexpr size_t window = size_t{4} << 20;
  constexpr size_t longest_name = 80;
  std::set<std::string> names;
  FileBlob blob(file);
  for (uint64_t offset = 0; offset < blob.size(); offset += window) {
    const std::string bytes = blob.read(offset, window + longest_name);
    for (const std::string_view start : {"libcudart_static_", "__cudart"}) {
      for (size_t at = bytes.find(start); at < window; at = bytes.find(start, at + 1)) {
        const size_t end = bytes.find_first_not_of("0123456789abcdef", at + start.size());
        if (end != std::string::npos && bytes[end] == '\0' && end > at + start.size())
          names.insert(bytes.substr(at, end - at));
      }
    }
  }
  return names;
}

Strings run_path_folders(const ElfNeeds& needs, const Path& file) {
  const std::string origin = real_path(file).parent_path().string();
  return split(replace_all(replace_all(needs.run_path, "${ORIGIN}", origin), "$ORIGIN", origin),
               ":");
}

Path find_in_folders(const Strings& folders, const std::string& soname) {
  for (const std::string& folder : folders) {
    if (is_file(Path(folder) / soname)) return Path(folder) / soname;
  }
  return {};
}

// Simulates the search of glibc's loader.
class LoaderSearch {
 public:
  explicit LoaderSearch(const FileClassifier& classifier) : classifier_(classifier) {}

  std::vector<NeededLibrary> from(const Path& program) {
    std::vector<NeededLibrary> found;
    // Breadth first, like the loader: the first file that names a library decides which one is
    // loaded.
    std::vector<std::pair<Path, Strings>> queue{{program, {}}};
    for (size_t i = 0; i < queue.size(); ++i) {
      const auto [file, inherited] = queue[i];
      FileBlob blob(file);
      const ElfNeeds needs = read_elf_needs(blob);
      const Strings own = run_path_folders(needs, file);
      Strings passed_on = needs.has_dt_runpath ? Strings() : own;
      append(passed_on, inherited);
      for (const std::string& soname : needs.libraries) {
        if (!seen_.insert(soname).second) continue;
        const NeededLibrary library = needs.has_dt_runpath ? locate(soname, file, {}, own)
                                                           : locate(soname, file, passed_on, {});
        if (classifier_.component_of_library_file(Path(soname).filename().string()) != nullptr) {
          found.push_back(library);
        } else if (!library.found.empty() && !classifier_.is_allowed(library.found)) {
          queue.emplace_back(library.found, passed_on);
        }
      }
    }
    return found;
  }

  [[nodiscard]] bool met_the_driver() const {
    return std::ranges::any_of(seen_, is_driver_library);
  }

 private:
  NeededLibrary locate(const std::string& soname, const Path& needed_by,
                       const Strings& before_environment, const Strings& after) {
    if (Path found = has_text(soname, "/") ? find_in_folders({"."}, soname)
                                           : find_in_folders(before_environment, soname);
        !found.empty())
      return {soname, needed_by, found, true};
    Strings folders = split(os::env("LD_LIBRARY_PATH"), ":");
    append(folders, after);
    const Path found = find_in_folders(folders, soname);
    return {soname, needed_by, found.empty() ? find_in_system(soname) : found, false};
  }

  Path find_in_system(const std::string& soname) {
    if (classifier_.rules().is_cross) return {};
    if (!cache_) cache_ = is_file("/etc/ld.so.cache") ? read_file("/etc/ld.so.cache") : "";
    const size_t at = cache_->find("/" + soname + '\0');
    const Path cached =
        at == std::string::npos ? "" : cache_->c_str() + (cache_->rfind('\0', at) + 1);
    return is_file(cached) ? cached : find_in_folders({"/usr/lib64", "/usr/lib"}, soname);
  }

  const FileClassifier& classifier_;
  std::set<std::string> seen_;
  std::optional<std::string> cache_;
};

// Simulates Windows' search for DLLs: the program's folder, the system folder, and then PATH.
std::vector<NeededLibrary> toolkit_dlls_needed_by(const FileClassifier& classifier,
                                                  const Path& program) {
  const Path system_folder = Path(os::env("SystemRoot")) / "System32";
  Strings folders{program.parent_path().string(), system_folder.string()};
  append(folders, split(os::env("PATH"), os::path_separator));
  std::vector<NeededLibrary> needed;
  std::set<std::string> seen;
  std::vector<Path> queue{program};
  for (size_t i = 0; i < queue.size(); ++i) {
    FileBlob blob(queue[i]);
    for (const std::string& name : read_pe_imports(blob)) {
      if (!seen.insert(lower(name)).second) continue;
      const Path found = find_in_folders(folders, name);
      if (classifier.component_of_library_file(name) != nullptr) {
        needed.push_back({name, queue[i], found, found.parent_path() == program.parent_path()});
      } else if (!found.empty() && found.parent_path() != system_folder &&
                 !classifier.is_allowed(found)) {
        queue.push_back(found);
      }
    }
  }
  return needed;
}

}  // namespace

Findings check_device_code(const FileClassifier& classifier, const Path& file) {
  FileBlob blob(file);
  for (const DeviceCompiler& compiler : device_compilers_of(blob)) {
    if (compiler.may_be(classifier.rules().cuda) || classifier.is_allowed(file) ||
        classifier.is_pins_library(file))
      continue;
    return {{Finding::Kind::compiler,
             file.generic_string() + " has kernels that " + compiler.str() + " compiled",
             "delete it, and have the step that makes it run plain `nvcc` or $CUDACXX; if it comes "
             "ready-made, "
             "pin that CUDA, or name the file in CUDA_PROVISION_ALLOW"}};
  }
  return {};
}

Findings check_static_runtime(const FileClassifier& classifier, const Path& file) {
  const std::set<std::string> linked = runtime_symbols_in(file);
  const Path archive = classifier.rules().libraries / "libcudart_static.a";
  if (linked.empty() || !is_file(archive) || classifier.is_allowed(file) ||
      classifier.is_pins_library(file))
    return {};
  const std::set<std::string> pinned = runtime_symbols_in(archive);
  if (std::includes(pinned.begin(), pinned.end(), linked.begin(), linked.end())) return {};
  return {{Finding::Kind::library,
           file.generic_string() + " has another toolkit's libcudart_static.a in it",
           "link it again with the pin"}};
}

std::vector<NeededLibrary> toolkit_libraries_needed_by(const FileClassifier& classifier,
                                                       const Path& file) {
  FileBlob blob(file);
  return is_pe_file(blob) ? toolkit_dlls_needed_by(classifier, file)
                          : LoaderSearch(classifier).from(file);
}

bool any_needs_cuda(const FileClassifier& classifier, const std::vector<Path>& files) {
  LoaderSearch search(classifier);
  return std::ranges::any_of(files, [&](const Path& file) {
    return has_text(file.filename().string(), ".so") && is_file(file) &&
           (!search.from(file).empty() || search.met_the_driver());
  });
}

std::optional<Finding> check_needed_library(const FileClassifier& classifier,
                                            const NeededLibrary& library) {
  const bool pin_has_it = is_file(classifier.rules().runtime / library.soname);
  if (library.found.empty() && pin_has_it) return std::nullopt;
  auto finding = classifier.check_library(library.found.empty() ? "/" + library.soname
                                                                : library.found.string());
  if (!finding) return std::nullopt;
  finding->what = (library.found.empty() ? library.soname : finding->what) + ", which " +
                  library.needed_by.generic_string() + " loads";
  if (pin_has_it && library.soname.ends_with(".dll")) {
    finding->hint =
        "put the pin's DLL beside the program, or start it through `cuda-provision exec`";
  } else if (pin_has_it) {
    finding->hint =
        "link it with the pin, which gives it a run path, or start it through `cuda-provision "
        "exec`";
  } else if (!classifier.pins_counterpart(library.soname).empty()) {
    finding->hint = "build " + library.needed_by.filename().string() +
                    " with the pin; if it comes ready-made, pin the CUDA "
                    "that it was built for, or name it in CUDA_PROVISION_ALLOW";
  }
  return finding;
}

}  // namespace provision
