// The choices made by other lock entries with the same VERSION. A new entry prefers the same
// releases and files.

#pragma once

#include <map>
#include <set>

#include "source/pin.hpp"

namespace provision {

class EarlierPins {
 public:
  void add(const Pin& pin);

  // The CUDA release of the first pin added. Empty if there is none.
  [[nodiscard]] const Version& first_cuda() const { return first_cuda_; }
  [[nodiscard]] bool has_release(const std::string& product, const Version& release) const;
  // A file that is already pinned keeps its pinned hash, even if the server now gives another.
  [[nodiscard]] Archive as_pinned_before(Archive archive) const;

 private:
  [[nodiscard]] const Archive* find(const Archive& archive) const;

  Version first_cuda_;
  std::map<std::string, std::set<Version>> versions_;  // by product
  std::multimap<std::string, Archive> archives_;       // by file
};

}  // namespace provision
