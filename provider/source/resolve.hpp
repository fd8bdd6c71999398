// Turns a request into a pin, by asking the sources which releases they have.
#pragma once

#include <functional>
#include <set>

#include "source/pin.hpp"
#include "source/request.hpp"
#include "source/sources.hpp"

namespace provision {

// The choices made by other lock entries with the same VERSION. A new entry prefers the same
// releases and files.
class Precedents {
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

// Limits on the choice, in addition to the request.
struct Constraints {
  std::function<bool(const Version& cuda)> cuda_fits{};
  std::function<bool(const std::string& product, const Version& version, const Version& cuda)>
      product_fits{};
  // What the user's own files provide: their CUDA release if known, products, components and
  // archives.
  Pin supplied{};
  const Precedents* precedents = nullptr;
};

struct Resolution {
  Pin pin;
  bool by_fallback = false; // NVIDIA was unreachable, so a source was used that nobody asked for
  bool is_for_this_machine = false; // this machine's driver or GPUs limited the choice
};

// Throws if the catalog alone shows that a requested product has no build for that CUDA or
// platform.
void check_pairing(const Request& request);

// Asks the sources what they have. It unpacks nothing and writes no lock. A few old installers come
// back without a SHA-256, because only their MD5 is published.
Resolution resolve(const Request& request, Sources& sources, const Constraints& constraints);

}  // namespace provision
