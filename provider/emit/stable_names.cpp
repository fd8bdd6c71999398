#include "emit/stable_names.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "emit/editor.hpp"
#include "emit/files.hpp"
#include "emit/template.hpp"
#include "prefix/folder.hpp"
#include "prefix/set_aside.hpp"

namespace provision {
namespace {

// Returns an empty path if the name leads to no prefix.
Path prefix_behind_stable_name(const Installation& installation) {
  const Path cmake = stable_name(installation, ".cmake");
  const std::string name = text_after(read_if_present(cmake), "_LIST_DIR}/", "/");
  return !name.empty() && is_our_prefix(cmake.parent_path() / name) ? cmake.parent_path() / name
                                                                    : Path();
}

bool has_our_heading(const Path& file) {
  if (os::info(file).kind != os::FileInfo::Kind::file) return false;
  const std::string start = read_file(file, 200);
  return glob_match_any(
      {"# A stable name for scripts. `cuda-provision *", "# CUDA *, written by cuda-provision *"},
      start.substr(0, start.find('\n')));
}

// An empty text removes the file.
void replace_if_ours(const Path& file, const std::string& text) {
  const Path hash_file = state_folder(file.parent_path()) / "stable" / file.filename();
  if (os::info(file).kind != os::FileInfo::Kind::missing) {
    if (!has_our_heading(file)) {
      if (!text.empty())
        report::warn(file.string() + " is not ours, so it stays, and does not lead to the pin");
      return;
    }
    const std::string present = read_file(file);
    const std::string written = read_if_present(hash_file);
    // Release 0.1.0 recorded no hash. Its files had no more lines than ours, so extra lines mean an
    // edit.
    const bool was_edited =
        written.empty() ? split(present, "\n").size() > split(text, "\n").size() && !text.empty()
                        : written != sha256_of(present);
    if (present != text && was_edited) set_aside({file}, file.parent_path());
  }
  if (text.empty()) return remove_tree(file);
  refresh_file(file, text);
  refresh_file(hash_file, sha256_of(text));
}

}  // namespace

Path stable_name(const Installation& installation, const std::string& extension) {
  const std::string platform = installation.runs_here() ? "" : "-" + installation.platform().name;
  return installation.folder.parent_path() /
         fmt::format("cuda-{}{}{}", installation.pin().cuda.first(2).str(), platform, extension);
}

void write_stable_names(const Installation& installation, bool move) {
  const FileLock lock(state_folder(installation.folder.parent_path()) / "locks" / "stable",
                      "the stable names");
  point_editor_links_at(installation);
  const Path cmake = stable_name(installation, ".cmake");
  const Path named = prefix_behind_stable_name(installation);
  // If the name already leads to this prefix, rewrite it anyway, because the project may have
  // moved.
  if (!move && !named.empty() && named != installation.folder) {
    const auto other = Installation::read(named);
    if (other && other->pin().id() != installation.pin().id()) {
      report::say(
          fmt::format("{} and its .ini still lead to the toolkit for {}. To move them, run "
                      "`cuda-provision install`",
                      cmake.string(), other->entry.request.flags()));
    }
    return;
  }
  replace_if_ours(stable_name(installation, ".ini"), read_file(meson_machine_file(installation)));
  replace_if_ours(
      cmake, fill_template("stable.cmake", {{"FOLDER", installation.folder.filename().string()}}));
}

void remove_stable_names(const Installation& installation) {
  remove_editor_links_to(installation);
  if (prefix_behind_stable_name(installation) != installation.folder) return;
  for (const char* extension : {".ini", ".cmake"})
    replace_if_ours(stable_name(installation, extension), "");
}

}  // namespace provision
