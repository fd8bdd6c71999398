#pragma once

#include <functional>
#include <set>

#include "source/pin.hpp"
#include "source/request.hpp"
#include "source/sources.hpp"

namespace provision {

// What other entries of a lock chose, which a new entry for the same VERSION should share.
class Precedents {
 public:
  void add(const Pin& pin);

  // Empty if there are none.
  [[nodiscard]] const Version& first_cuda() const { return first_cuda_; }
  [[nodiscard]] bool has_release(const std::string& product, const Version& release) const;
  // A file that is already pinned keeps its hash, whatever the server says today.
  [[nodiscard]] Archive as_pinned_before(Archive archive) const;

 private:
  [[nodiscard]] const Archive* find(const Archive& archive) const;

  Version first_cuda_;
  std::map<std::string, std::set<Version>> versions_;  // by product
  std::multimap<std::string, Archive> archives_;       // by file
};

// What narrows the choice besides the request.
struct Constraints {
  std::function<bool(const Version& cuda)> cuda_fits{};
  std::function<bool(const std::string& product, const Version& version, const Version& cuda)>
      product_fits{};
  // What the user's own files give: their CUDA (if they tell), products, components and archives.
  Pin supplied{};
  const Precedents* precedents = nullptr;
};

struct Resolution {
  Pin pin;
  bool by_fallback = false;          // NVIDIA was out of reach, and nobody asked for another source
  bool is_for_this_machine = false;  // its driver or GPUs narrowed the choice
};

// Refuses what the catalog alone shows to be impossible.
void check_pairing(const Request& request);

// Asks the sources what they have. It unpacks nothing and writes no lock. A few old installers come
// back without a SHA-256, as only their MD5 is published.
Resolution resolve(const Request& request, Sources& sources, const Constraints& constraints);

}  // namespace provision
