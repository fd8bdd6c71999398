#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os.hpp"

namespace provision {

// One line of the list that says what a store entry or a prefix holds.
struct Record {
  enum class Kind : char { file = 'f', program = 'x', link = 'l', left_out = 's' };

  Kind kind = Kind::file;
  std::string name;  // for left_out, the static part that the archive also has
  uint64_t size = 0;
  std::string sha256{};
  std::string target{};  // a link's, or a library's soname

  [[nodiscard]] bool is_file() const { return kind == Kind::file || kind == Kind::program; }
  bool operator==(const Record&) const = default;
};

using Inventory = std::vector<Record>;

// `rules` is the revision of the layout rules that chose the files.
std::string inventory_text(const Inventory& inventory, int rules);
int rules_of_inventory(std::string_view text);
// Nothing if the text is not a whole inventory.
std::optional<Inventory> parse_inventory(std::string_view text);

enum class Scrutiny {
  quick,    // reads a file only if its time has changed
  thorough  // reads every file
};

// Whether the file has the record's bytes. If so, its mode and time are put right where possible.
bool file_matches(const Path& file, const Record& record, Scrutiny scrutiny);

}  // namespace provision
