// Follows the #include lines of a project's sources, as the preprocessor would, to the toolkit's
// headers.

#pragma once

#include <memory>
#include <unordered_map>

#include "scan/directives.hpp"
#include "scan/uses.hpp"

namespace provision {

// Sources that are compiled with the same flags.
struct Compilation {
  std::map<Path, Tristate> sources{};
  std::vector<Path> include_folders{};
  std::map<std::string, Macro> macros{};
  bool flags_are_known = true;  // if not, any macro may be defined

  // Records a -D or -I flag. A relative folder starts from `base`.
  void add_flag(const std::string& flag, Tristate certainty, const Path& base);
};

// Reads each file once, for any number of compilations.
class IncludeScanner {
 public:
  struct File {
    Path path;
    std::string folder;
    std::vector<Directive> directives;
  };

  IncludeScanner(bool for_windows, Uses& uses) : for_windows_(for_windows), uses_(uses) {}

  // Adds a header that the build system will generate.
  void add_generated_file(const Path& path, const std::string& text);
  void scan(const Compilation& compilation);

  // Null if there is no such file.
  const File* file_at(const std::string& path);

 private:
  bool for_windows_;
  Uses& uses_;
  std::unordered_map<std::string, const File*> by_spelling_;
  std::map<Path, File> files_;
};

}  // namespace provision
