#include "store/fetched_client.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "source/micromamba.hpp"

namespace provision {

Path micromamba_file(const Store& store, const Archive& micromamba) {
  return store.area("clients") / micromamba.sha256 /
         (std::string("micromamba") + os::program_suffix);
}

Path fetch_micromamba(Store& store, Fetcher& fetcher) {
  const Archive archive = micromamba_archive(Platform::host());
  Path program = micromamba_file(store, archive);
  store.require_writable("room for a conda client");
  const FileLock lock(store.lock_file(archive.sha256), archive.name);
  store.claim(archive.sha256);
  if (!is_file(program) || sha256_of_file(program) != archive.sha256) {
    report::say(fmt::format("There is no conda client here: fetching micromamba {} from {}",
                            archive.version, fetcher.address_of(archive)));
    fetcher.copy(archive, store.download_folder(archive.sha256), program);
  }
  os::seal(program, true);
  return program;
}

}  // namespace provision
