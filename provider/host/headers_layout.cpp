#include "host/headers_layout.hpp"

#include "base/files.hpp"
#include "base/process.hpp"
#include "host/environment.hpp"

namespace provision {
namespace {

// Runs the preprocessor on an empty C++ file, with no search path from the environment.
ProcessResult preprocess_nothing(const HostCompiler& compiler, const Strings& flags) {
  Strings words{compiler.path.string(), "-x", "c++", "-E", "-"};
  append(words, flags);
  return run({words, nvcc_environment()});
}

// The name by which a file of the package would be included. Empty if it is not a header.
std::string header_name(const std::string& file, const Platform& target) {
  if (has_text(file, "/sysroot/usr/include/")) return text_after(file, "/sysroot/usr/include/", "");
  for (const std::string& folder : Strings{"usr/include/" + target.triplet + "/", "usr/include/",
                                           "usr/" + target.triplet + "/include/"}) {
    if (file.starts_with(folder)) return file.substr(folder.size());
  }
  return {};
}

// Paths in our own folders are written relative to the script, so that the project can be moved.
std::string shell_word_for(const Path& path, const Path& folder) {
  const Path real_folder = fs::weakly_canonical(folder);
  const Path real_path = fs::weakly_canonical(path.parent_path()) / path.filename();
  return is_inside(real_path, real_folder.parent_path())
             ? WrapperScript::word_for(real_path.lexically_relative(real_folder).string())
             : shell_quote(path.string());
}

// Flags that repeat the compiler's own include path, with the older headers inserted before the C
// library's.
std::string search_flags(const HostCompiler& compiler, const Path& folder) {
  const std::string listing = preprocess_nothing(compiler, {"-v"}).err;
  std::string flags = "-nostdinc";
  bool inserted = false;
  for (const std::string& line :
       split(text_after(listing, "<...> search starts here:", ""), "\n")) {
    if (!is_folder(line)) break;
    const Path path = fs::canonical(line);
    if (!inserted && (is_file(path / "features.h") || is_file(path / "bits/types.h"))) {
      flags += " -idirafter " + WrapperScript::word_for("include");
      inserted = true;
    }
    flags += " -idirafter " + shell_word_for(path, folder);
  }
  return flags;
}

}  // namespace

SupplyLayout headers_layout(const StoredArchive& package, const HostCompiler& compiler,
                            const Path& folder, const Platform& target) {
  SupplyLayout layout{{},
                      {.command = shell_word_for(compiler.path, folder),
                       .last_flags = search_flags(compiler, folder)}};
  const Tree& tree = package.trees.front();
  for (const FileRecord& record : tree.inventory) {
    const std::string header = header_name(record.name, target);
    if (header.empty() || !record.is_file()) continue;
    if (header == "bits/math-finite.h") {
      // With -ffast-math, this header renames functions to symbols that glibc 2.31 and later cannot
      // link.
      layout.written_files["include/" + header] = "";
    } else {
      plan_file(layout.files, "include/" + header, {record, tree.files / record.name});
    }
  }
  return layout;
}

Version glibc_headers_of(const HostCompiler& compiler) {
  const std::string macros = preprocess_nothing(compiler, {"-dM", "-include", "features.h"}).out;
  return Version::parse(text_after(macros, "#define __GLIBC__ ", "\n") + "." +
                        text_after(macros, "#define __GLIBC_MINOR__ ", "\n"))
      .value_or(Version());
}

}  // namespace provision
