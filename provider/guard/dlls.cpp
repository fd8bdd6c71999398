#include "guard/dlls.hpp"

#include <thread>

#include "base/files.hpp"

namespace provision {

void place_dlls(const PinRules& rules, const Path& folder) {
  if (rules.is_external()) return;
  make_folders(folder);
  const os::File lock(folder / "cuda-dlls.lock", os::File::Mode::append);
  while (lock.try_lock() == os::File::Lock::busy)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));

  // The record saves each build from comparing large files.
  const Path record = folder / "cuda-dlls.txt";
  const bool pin_has_changed = read_if_present(record) != rules.runtime.generic_string();
  for (const Path& dll : list_folder(rules.runtime)) {
    const Path placed = folder / dll.filename();
    if (dll.extension() != ".dll" || (!pin_has_changed && is_file(placed))) continue;
    const Path draft = Path(placed) += ".part";
    remove_tree(draft);
    std::error_code on_another_disk;
    fs::create_hard_link(dll, draft, on_another_disk);
    if (on_another_disk) copy_bytes(dll, draft);
    remove_tree(placed);
    os::rename(draft, placed);
  }
  refresh_file(record, rules.runtime.generic_string());
}

}  // namespace provision
