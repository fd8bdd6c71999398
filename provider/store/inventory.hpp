// An inventory lists the files of a store entry or a prefix, with their sizes and hashes.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os.hpp"

namespace provision {

// One line of an inventory.
struct FileRecord {
  enum class Kind : char { file = 'f', program = 'x', link = 'l', left_out = 's' };

  Kind kind = Kind::file;
  // for left_out, the name of a static part that the archive has and this entry lacks
  std::string name;
  uint64_t size = 0;
  std::string sha256{};
  std::string target{};  // a link's target, or a library's soname

  [[nodiscard]] bool is_file() const { return kind == Kind::file || kind == Kind::program; }
  bool operator==(const FileRecord&) const = default;
};

using Inventory = std::vector<FileRecord>;

// `rules` is the revision of the layout rules that chose the files.
std::string inventory_text(const Inventory& inventory, int rules);
int rules_of_inventory(std::string_view text);
// Returns nothing if the text is damaged or incomplete.
std::optional<Inventory> parse_inventory(std::string_view text);

enum class CheckDepth {
  quick,    // hashes a file only if its time has changed
  thorough  // hashes every file
};

// Whether the file has the recorded bytes. If so, its mode and time are restored where possible.
bool file_matches(const Path& file, const FileRecord& record, CheckDepth check_depth);

}  // namespace provision
