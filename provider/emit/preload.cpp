#include "emit/preload.hpp"

#include "base/elf.hpp"
#include "base/elf_writer.hpp"
#include "base/files.hpp"
#include "catalog/components.hpp"
#include "guard/rules.hpp"
#include "prefix/generated.hpp"

namespace provision {
namespace {

bool loads_plain_nvrtc(const Pin& pin) {
  return pin.has("nvrtc") && std::ranges::any_of(components(), [&](const Component& component) {
           return pin.has(component.name) &&
                  pin.version_of(component.name) < component.loads_plain_nvrtc_before;
         });
}

// The toolkit's shared libraries, and which of them each one loads.
class LibraryGraph {
 public:
  LibraryGraph(const Installation& installation, const Path& folder) : installation_(installation) {
    for (const std::string& soname : installation.toolkit.shared_libraries("*")) {
      const Component* owner = owner_of("lib64/" + soname);
      if (owner == nullptr || !is_file(folder / soname)) continue;
      FileBlob blob(folder / soname);
      const ElfNeeds needs = read_elf_needs(blob);
      libraries_[soname] = {owner, needs.libraries, read_elf_versions(blob), needs.has_dt_runpath};
    }
  }

  // The first library that each forwarder needs is the real one.
  [[nodiscard]] std::vector<ForwardingLibrary> forwarders() const {
    std::vector<ForwardingLibrary> all;
    for (const auto& [soname, library] : libraries_) {
      Strings needed = loaded_with(soname);
      if (needed.size() == 1 || !searches_environment_first(needed, *library.owner)) continue;
      const auto is_nvrtc = [](const std::string& name) {
        return name.starts_with("libnvrtc.so.");
      };
      if (loads_plain_nvrtc(installation_.pin()) && std::ranges::any_of(needed, is_nvrtc))
        needed.emplace_back("libnvrtc.so");
      all.push_back({soname, installation_.platform().elf_machine, needed, "", library.versions});
    }
    return all;
  }

 private:
  struct Library {
    const Component* owner = nullptr;
    Strings needed;
    Strings versions;
    // without DT_RUNPATH, the program's own run path applies to it too
    bool has_dt_runpath = false;
  };

  // Whether any of these libraries, or another of that component, searches LD_LIBRARY_PATH first.
  [[nodiscard]] bool searches_environment_first(const Strings& sonames,
                                                const Component& owner) const {
    return std::ranges::any_of(libraries_, [&](const auto& item) {
      return item.second.has_dt_runpath &&
             (item.second.owner == &owner || contains(sonames, item.first));
    });
  }

  // The library itself, followed by everything that it links to, directly or not.
  [[nodiscard]] Strings linked_by(const std::string& soname) const {
    Strings all{soname};
    for (size_t i = 0; i < all.size(); ++i) {
      if (!libraries_.contains(all[i])) continue;
      for (const std::string& name : libraries_.at(all[i]).needed) add_once(all, name);
    }
    return all;
  }

  // The libraries that a component opens with dlopen. Only the catalog knows these.
  [[nodiscard]] Strings opened_by(const Component& component) const {
    const Pin& pin = installation_.pin();
    Strings names = with_dependencies({component.name}, pin.cuda, installation_.platform());
    append(names, loaded_by(names));
    Strings files;
    for (const std::string& name : names) {
      const Component* part = find_component(name);
      if (part == nullptr || !pin.has(name)) continue;
      if (part != &component) append(files, installation_.toolkit.shared_libraries(part->library));
      for (const std::string& pattern : part->companions)
        append(files, installation_.toolkit.shared_libraries(pattern));
    }
    return files;
  }

  [[nodiscard]] Strings loaded_with(const std::string& soname) const {
    Strings all = linked_by(soname);
    for (const std::string& opened : opened_by(*libraries_.at(soname).owner)) {
      const Strings linked = linked_by(opened);
      // Skip what needs the driver: a program must still start on a machine without one.
      if (std::ranges::any_of(linked, is_driver_library)) continue;
      for (const std::string& name : linked) add_once(all, name);
    }
    std::erase_if(all, [&](const std::string& name) { return !libraries_.contains(name); });
    return all;
  }

  const Installation& installation_;
  std::map<std::string, Library> libraries_;
};

// A name under which a forwarder can load the real library. The soname would lead to the forwarder
// itself, and the unversioned name could match another major that is already loaded.
// Returns an empty string if no such name can be made.
std::string second_name(const Installation& installation, const Path& library) {
  const std::string soname = library.filename().string();
  std::string full_name = fs::canonical(library).filename().string();
  if (full_name != soname && is_file(library.parent_path() / full_name)) return full_name;
  if (installation.is_external()) return {};
  refresh_link(library.parent_path() / (soname + second_name_suffix), soname);
  return soname + second_name_suffix;
}

void name_the_real_libraries(std::vector<ForwardingLibrary>& forwarders,
                             const Installation& installation, const Path& runtime) {
  StringMap second_names;
  for (const ForwardingLibrary& library : forwarders)
    second_names[library.soname] = second_name(installation, runtime / library.soname);
  std::erase_if(forwarders,
                [&](const auto& library) { return second_names.at(library.soname).empty(); });
  for (ForwardingLibrary& library : forwarders) {
    for (std::string& name : library.needed) {
      // A library that is later opened by its full version must be loaded under that name.
      const bool is_by_second_name =
          name == library.soname || owner_of("lib64/" + name)->loads_by_full_version;
      if (is_by_second_name && !second_names[name].empty()) name = second_names[name];
    }
  }
}

constexpr const char* driver_soname = "libcuda.so.1";

// All of a driver's libraries must have the same version, so load them all from compat before the
// driver searches for any.
ForwardingLibrary compat_forwarder(const Installation& installation, const Path& compat) {
  Strings needed{second_name(installation, compat / driver_soname)};
  for (const Path& file : list_folder(compat)) {
    const std::string soname = is_file(file) ? read_elf(file).value_or(ElfInfo()).soname : "";
    // Skip the debugger's library, and the PKCS #11 ones, which each need a particular OpenSSL.
    if (soname == file.filename() && soname.starts_with("libnvidia-") &&
        !has_text(soname, "pkcs11"))
      needed.push_back(soname);
  }
  return {driver_soname, installation.platform().elf_machine, needed, "", {}};
}

// Any of the toolkit's libraries may be the first to open the driver, so each needs a forwarder
// that loads compat's first.
std::vector<ForwardingLibrary> forwarders_with_compat(std::vector<ForwardingLibrary> forwarders,
                                                      const Installation& installation,
                                                      const Path& into) {
  for (const std::string& soname : installation.toolkit.shared_libraries("*")) {
    const Path file = into / "lib64" / soname;
    const auto stands_for_it = [&](const ForwardingLibrary& library) {
      return library.soname == soname;
    };
    if (!is_file(file) || std::ranges::any_of(forwarders, stands_for_it)) continue;
    FileBlob blob(file);
    forwarders.push_back({soname,
                          installation.platform().elf_machine,
                          {second_name(installation, file)},
                          "",
                          read_elf_versions(blob)});
  }
  for (ForwardingLibrary& library : forwarders) library.needed.emplace_back(driver_soname);
  forwarders.push_back(compat_forwarder(installation, into / compat_component));
  return forwarders;
}

// Writes them to `folder`, which is relative to `into`. Removes forwarders that only compat needed.
void write_forwarders(std::vector<ForwardingLibrary> forwarders, const Installation& installation,
                      const Path& into, const Path& folder) {
  const auto from_here = [&](const Path& libraries) {
    const Path relative = libraries.lexically_relative(installation.folder / folder);
    return (installation.is_external() ? libraries : "$ORIGIN" / relative).generic_string();
  };
  // The forwarders may be copied: we install them in a folder below the real libraries, and other
  // tools put them beside those.
  const bool is_copied = folder == preload_folder || folder == preload_folder_to_install;
  const std::string run_path =
      (is_copied ? "$ORIGIN/..:" : "") + from_here(installation.toolkit.runtime) + ":$ORIGIN";
  Strings written;
  for (ForwardingLibrary& library : forwarders) {
    library.run_path = library.soname == driver_soname
                           ? from_here(installation.folder / compat_component)
                           : run_path;
    refresh_file(into / folder / library.soname, library.bytes());
    written.push_back(library.soname);
  }
  if (!installation.pin().has(compat_component)) return;
  Strings ours = installation.toolkit.shared_libraries("*");
  ours.emplace_back(driver_soname);
  for (const std::string& soname : ours) {
    if (!contains(written, soname)) fs::remove(into / folder / soname);
  }
}

}  // namespace

bool preloads_compat(const Path& folder) {
  return is_file(folder / preload_folder / driver_soname);
}

void write_preload_folder(const Installation& installation, const Path& into, bool with_compat) {
  const Platform& platform = installation.platform();
  const Toolkit& toolkit = installation.toolkit;
  if (platform.windows() || toolkit.root == "/usr") return;
  const Path runtime = installation.is_external() ? toolkit.runtime : into / "lib64";
  std::vector<ForwardingLibrary> forwarders = LibraryGraph(installation, runtime).forwarders();
  name_the_real_libraries(forwarders, installation, runtime);
  if (installation.pin().has(compat_component) && !installation.is_external()) {
    // What a project installs must not depend on the driver of the machine that built it.
    make_folders(into / preload_folder_to_install);
    write_forwarders(forwarders, installation, into, preload_folder_to_install);
    if (with_compat) forwarders = forwarders_with_compat(forwarders, installation, into);
  }
  // The folders that $LIB in a run path expands to on different distributions. preloads_compat
  // reads the last one, so it is written last.
  for (const Path& folder :
       {Path("preload/lib"), Path("preload/lib") / platform.triplet, Path(preload_folder)})
    write_forwarders(forwarders, installation, into, folder);
  refresh_file(into / preload_folder / "libpreload.so",
               "/* An empty linker script. Meson puts its folder in the build's run path. */\n");
  if (!installation.is_external() && loads_plain_nvrtc(installation.pin())) {
    const ForwardingLibrary plain{
        "libnvrtc.so", platform.elf_machine, toolkit.shared_libraries("nvrtc"), "$ORIGIN", {}};
    refresh_file(into / plain_nvrtc_file, plain.bytes());
  }
}

}  // namespace provision
