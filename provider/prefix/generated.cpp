#include "prefix/generated.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "catalog/components.hpp"
#include "prefix/set_aside.hpp"
#include "prefix/toolkit.hpp"

namespace provision {
namespace {

constexpr const char* hashes_file = ".generated";

// Generated files are recognised by their names.
Strings generated_files_in(const Path& folder) {
  Strings names{"bin/g++", "base", "include/bits/math-finite.h"};
  if (is_our_prefix(folder)) {
    names = {"toolchain.cmake",
             "native.ini",
             "cross.ini",
             "bin/nvcc.profile",
             "host/gcc",
             "host/g++",
             "lib64/stubs/libnvrtc-alias.so"};
    for (const Path& file : list_folder(folder / "share" / "cuda-provision"))
      names.push_back(file.lexically_relative(folder).generic_string());
    for (const Component& component : components()) {
      for (const std::string& command : component.commands)
        names.push_back("bin/" + command + ".cmd");
    }
    for (const char* tree : {"preload", "share/cmake"}) {
      for (const Path& file : list_tree(folder / tree)) {
        if (glob_match_any({"lib*.so*", "*-config*.cmake"}, file.filename().string()))
          names.push_back(file.lexically_relative(folder).generic_string());
      }
    }
    if (const std::string header = std::string("include/") + header_that_clang_includes;
        read_if_present(folder / header) == filler_for_clang)
      names.push_back(header);
    for (const Path& file : list_folder(folder / "lib64" / "pkgconfig")) {
      if (has_text(read_if_present(file), "that cuda-provision installed"))
        names.push_back(file.lexically_relative(folder).generic_string());
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    return !is_file(folder / name) || has_text(name, draft_prefix);
  });
  return names;
}

Strings edited_files_in(const Path& folder) {
  const Json hashes = Json::parse(read_if_present(folder / hashes_file), nullptr, false);
  Strings edited;
  for (const std::string& name : hashes.is_object() ? generated_files_in(folder) : Strings()) {
    if (hashes.contains(name) && text_at(hashes, name) != sha256_of_file(folder / name))
      edited.push_back(name);
  }
  return edited;
}

}  // namespace

std::set<std::string> unedited_generated_files(const Path& folder) {
  std::set<std::string> names{hashes_file,      ".inventory", ".gitignore",
                              "provision.json", "nvvm/lib64", partial_downloads_file};
  for (const std::string& name : generated_files_in(folder)) names.insert(name);
  for (const char* libraries : {"lib64", compat_component}) {
    for (const Path& file : list_folder(folder / libraries)) {
      if (file.extension() == second_name_suffix && os::info(file).kind == os::FileInfo::Kind::link)
        names.insert(file.lexically_relative(folder).generic_string());
    }
  }
  for (const std::string& name : edited_files_in(folder)) names.erase(name);
  return names;
}

void set_aside_edited_files(const Path& folder) {
  std::vector<Path> paths;
  for (const std::string& name : edited_files_in(folder)) paths.push_back(folder / name);
  set_aside(paths, folder.parent_path());
}

void record_generated_files(const Path& folder) {
  Json hashes = Json::object();
  for (const std::string& name : generated_files_in(folder))
    hashes[name] = sha256_of_file(folder / name);
  refresh_file(folder / hashes_file, dump_json(hashes));
}

}  // namespace provision
