#include "flow/early_download.hpp"

#include "base/cancellation.hpp"
#include "catalog/components.hpp"
#include "store/intake.hpp"

namespace provision {

EarlyDownload::~EarlyDownload() {
  if (!rest_.valid()) return;
  const Cancellation cancellation;
  rest_.wait();
}

void EarlyDownload::start(Supplies supplies, const Installation& installation) {
  const Pin& pin = installation.pin();
  const Strings core_components = with_dependencies({}, pin.cuda, installation.platform());
  Archives core;
  Archives rest;
  for (const Archive& archive : missing_from(supplies.store, pin.archives))
    (archive.serves_any_of(core_components) ? core : rest).push_back(archive);
  if (rest.empty()) return;
  supplies.fetcher.give_way_to(core);
  rest_ = std::async(std::launch::async, [supplies, rest, components = pin.components] {
    take_in(supplies.store, supplies.fetcher, rest, components);
  });
  take_in(supplies.store, supplies.fetcher, core, pin.components);
  supplies.fetcher.give_way_to({});
}

void EarlyDownload::finish() {
  if (rest_.valid()) rest_.get();
}

}  // namespace provision
