// How files are renamed and removed. Only Windows puts anything in the way of that.

#include <fstream>
#include <future>
#include <thread>

#include "support.hpp"

namespace provision {
namespace {

using Renaming = InFolder;

TEST_F(Renaming, WaitsForAFileThatIsHeldOpen) {
  for (const char* held : {"draft", "file"}) {
    write_file(folder / "draft", held);
    write_file(folder / "file", "old");
    // On Windows a stream forbids the renaming of its file, as a virus scanner does.
    std::ifstream scanner(folder / held);
    const auto scan = std::async(std::launch::async, [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      scanner.close();
    });
    os::rename(folder / "draft", folder / "file");
    EXPECT_EQ(read_file(folder / "file"), held);
  }
}

TEST_F(Renaming, LeavesTheOtherNamesOfASealedFileReadOnly) {
  write_file(folder / "stored", "library");
  for (const char* name : {"removed", "replaced"})
    fs::create_hard_link(folder / "stored", folder / name);
  os::seal(folder / "stored", false);
  write_file(folder / "draft", "new");
  remove_tree(folder / "removed");
  os::rename(folder / "draft", folder / "replaced");
  EXPECT_FALSE(is_file(folder / "removed"));
  EXPECT_EQ(read_file(folder / "replaced"), "new");
  EXPECT_EQ(fs::status(folder / "stored").permissions() & fs::perms::owner_write, fs::perms::none);
}

}  // namespace
}  // namespace provision
