#pragma once

#include <map>

#include "source/archive.hpp"
#include "store/inventory.hpp"
#include "unpack/walk.hpp"

namespace provision {

// Writes the entries that a prefix could want into staged trees: the main one (part "") and one
// for each static part that is asked for. Links are only recorded, so none can lead a write astray.
class TreeWriter {
 public:
  TreeWriter(Path staging, const Archive& archive, Strings components, bool writes_main);

  void add(const Entry& entry);
  // By part.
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
  std::map<std::string, std::map<std::string, Record>> records_;
  Path last_folder_;
};

}  // namespace provision
