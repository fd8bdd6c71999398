#include "emit/editor.hpp"

#include "base/files.hpp"
#include "base/report.hpp"
#include "emit/template.hpp"
#include "prefix/folder.hpp"
#include "prefix/generated.hpp"

namespace provision {
namespace {

// The target is relative if possible, so that the project can be moved.
Path link_target(const Path& link, const Path& target, const Path& prefix_folder) {
  return is_inside(target, prefix_folder) ? target.lexically_relative(link.parent_path()) : target;
}

std::map<Path, Path> editor_links(const Installation& installation) {
  const Path prefixes = installation.folder.parent_path();
  return {{prefixes / "current", installation.toolkit.root},
          {prefixes / "clangd", clangd_folder(installation)}};
}

Path record_of_link(const Path& link) {
  return state_folder(link.parent_path()) / "stable" / link.filename();
}

Path read_link(const Path& link) {
  std::error_code not_a_link;
  return fs::read_symlink(link, not_a_link);
}

// Failure is not an error: few Windows users may create links, and no build needs these.
void try_to_point_link(const Path& link, const Path& target) {
  if (read_link(link) == target) return;
  const Path draft = link.parent_path() / (draft_prefix + random_id());
  std::error_code problem;
  fs::create_directory_symlink(target, draft, problem);
  if (!problem) fs::rename(draft, link, problem);
  if (problem) report::detail("cannot make the link " + link.string() + ": " + problem.message());
  fs::remove(draft, problem);
}

}  // namespace

Path clangd_folder(const Installation& installation) {
  return state_folder(installation.folder.parent_path()) / "clangd" /
         installation.folder.filename();
}

void write_clangd_folder(const Installation& installation, const Path& blocking_headers) {
  const Path folder = clangd_folder(installation);
  // Clang includes these in all CUDA code. This folder is searched last, so the pin's real headers
  // win.
  for (const char* header : {header_that_clang_includes, "texture_fetch_functions.h"})
    refresh_file(folder / "fillers" / header, "");
  const Version& cuda = installation.pin().cuda;
  refresh_file(folder / "fillers" / "nvcc_macros.h",
               fill_template("nvcc_macros.h.in", {{"MAJOR", std::to_string(cuda.part(0))},
                                                  {"MINOR", std::to_string(cuda.part(1))}}));
  for (const auto& [name, target] : std::map<std::string, Path>{
           {"toolkit", installation.toolkit.root}, {"absent", blocking_headers}}) {
    if (!target.empty())
      try_to_point_link(folder / name,
                        link_target(folder / name, target, installation.folder.parent_path()));
  }
}

void point_editor_links_at(const Installation& installation) {
  for (const auto& [link, folder] : editor_links(installation)) {
    const Path target = link_target(link, folder, link.parent_path());
    const bool is_ours =
        os::info(link).kind == os::FileInfo::Kind::missing ||
        contains(split(read_if_present(record_of_link(link)), "\n"), read_link(link).string());
    if (!is_ours || read_link(link) == target) continue;
    // Record the old target too, in case we are killed before the link is changed.
    refresh_file(record_of_link(link), target.string() + "\n" + read_link(link).string());
    try_to_point_link(link, target);
  }
}

void remove_editor_links_to(const Installation& installation) {
  for (const auto& [link, folder] : editor_links(installation)) {
    if (read_link(link) == link_target(link, folder, link.parent_path())) fs::remove(link);
  }
}

}  // namespace provision
