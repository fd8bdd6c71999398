#include "flow/early_download.hpp"

#include "base/cancellation.hpp"
#include "catalog/components.hpp"
#include "host/trial.hpp"
#include "store/add_archives.hpp"

namespace provision {

EarlyDownload::~EarlyDownload() {
  if (!rest_.valid()) return;
  const Cancellation cancellation;
  rest_.wait();
}

void EarlyDownload::start(ArchiveServices services, const Installation& installation) {
  const Pin& pin = installation.pin();
  const Archives core =
      missing_from(services.store, core_pin(pin, installation.platform()).archives);
  Archives rest = missing_from(services.store, pin.archives);
  std::erase_if(rest, [&](const Archive& archive) { return contains(core, archive); });
  if (rest.empty()) return;
  services.fetcher.prioritize(core);
  rest_ = std::async(std::launch::async, [services, rest, components = pin.components] {
    add_to_store(services.store, services.fetcher, rest, components);
  });
  add_to_store(services.store, services.fetcher, core, pin.components);
  services.fetcher.prioritize({});
}

void EarlyDownload::finish() {
  if (rest_.valid()) rest_.get();
}

}  // namespace provision
