// Writes the wanted files of one archive into temporary folders, ready to be moved into the store.

#pragma once

#include <map>

#include "source/archive.hpp"
#include "store/inventory.hpp"
#include "unpack/walk.hpp"

namespace provision {

// The main tree is the part "", and each requested static part gets a tree of its own. Links are
// only recorded and never created, so no link can redirect a write.
class TreeWriter {
 public:
  TreeWriter(Path staging, const Archive& archive, Strings components, bool writes_main);

  void add(const Entry& entry);
  // The inventory of each part.
  std::map<std::string, Inventory> finish();
  [[nodiscard]] Path folder_of(const std::string& part) const {
    return staging_ / ("tree-" + part);
  }

 private:
  Path prepare_file(const std::string& part, const std::string& name);
  void add_hard_link(const std::string& part, const Entry& entry);

  Path staging_;
  bool keeps_everything_;
  std::string usual_part_;
  Strings components_;
  bool writes_main_;
  std::map<std::string, std::map<std::string, FileRecord>> records_;
  Path last_folder_;
};

}  // namespace provision
