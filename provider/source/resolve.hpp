#pragma once

#include <functional>

#include "source/pin.hpp"
#include "source/request.hpp"
#include "source/sources.hpp"

namespace provision {

// What narrows the choice besides the request.
struct Constraints {
  std::function<bool(const Version& cuda)> cuda_fits{};
  std::function<bool(const Version& cudnn, const Version& cuda)> cudnn_fits{};
  // What the user's own files give: their CUDA (if they tell), cuDNN, components and archives.
  Pin supplied{};
  // Other entries of the lock, whose releases and bytes a new entry should share.
  std::vector<Pin> siblings{};
};

struct Resolution {
  Pin pin;
  bool by_fallback = false;  // NVIDIA was out of reach, and nobody asked for another source
};

// Refuses what the catalog alone shows to be impossible.
void check_pairing(const Request& request);

Resolution resolve(const Request& request, Sources& sources, const Constraints& constraints);

}  // namespace provision
