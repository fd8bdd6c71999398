// Turns a request into a pin, by asking the sources which releases they have.

#pragma once

#include <functional>
#include <set>

#include "source/earlier_pins.hpp"
#include "source/pairing.hpp"
#include "source/pin.hpp"
#include "source/request.hpp"
#include "source/sources.hpp"

namespace provision {

// Whether the other sources may stand in when NVIDIA is unreachable.
enum class Fallback { allowed, forbidden };

// Limits on the choice, in addition to the request.
struct Constraints {
  std::function<bool(const Version& cuda)> cuda_fits{};
  std::function<bool(const std::string& product, const Version& version, const Version& cuda)>
      product_fits{};
  // What the user's own files provide: their CUDA release if known, products, components and
  // archives.
  Pin user_files{};
  const EarlierPins* earlier_pins = nullptr;
  Fallback fallback = Fallback::allowed;
};

struct Resolution {
  Pin pin;
  bool by_fallback = false;  // NVIDIA was unreachable, so a source was used that nobody asked for
  bool is_for_this_machine = false;  // this machine's driver or GPUs limited the choice
};

// Asks the sources what they have. It unpacks nothing and writes no lock. A few old installers come
// back without a SHA-256, because only their MD5 is published.
Resolution resolve(const Request& request, Sources& sources, const Constraints& constraints);

}  // namespace provision
