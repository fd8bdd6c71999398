#include "prefix/placing.hpp"

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/report.hpp"

namespace provision {
namespace {

bool is_header(const FileRecord& record) { return record.name.starts_with("include/"); }
bool is_program(const FileRecord& record) { return record.kind == FileRecord::Kind::program; }

bool is_text(const Path& file, const FileRecord& record) {
  return is_header(record) || read_file(file, 1024).find('\0') == std::string::npos;
}

void copy_sealed(const Path& from, const Path& to, const FileRecord& record, int64_t date_ns) {
  copy_bytes(from, to);
  os::seal(to, is_program(record), date_ns);
}

// Remembers whether the file system refused reflinks, so that they are tried only once.
class FilePlacer {
 public:
  FilePlacer(const Path& folder, const Plan& plan, std::optional<int64_t> date_of_text)
      : folder_(folder), plan_(plan), date_of_text_(date_of_text) {}

  void place(const PlannedFile& item, const Path& to) {
    const Path from = os::long_path(item.origin);
    const int64_t date_ns = date_of_text_.value_or(os::sealed_time_ns);
    if (clones_ && os::clone_file(from, to)) return os::seal(to, is_program(item.record), date_ns);
    clones_ = false;
    if (!date_of_text_ || !is_text(from, item.record)) {
      std::error_code refused;
      fs::create_hard_link(from, to, refused);
      if (!refused) return;
      if (!copied_binary_.exchange(true)) require_room_for_copies();
    }
    copy_sealed(from, to, item.record, date_ns);
  }

  [[nodiscard]] bool shared_no_binary() const { return copied_binary_ || clones_; }

 private:
  void require_room_for_copies() const {
    uint64_t bytes = 0;
    for (const auto& item : plan_) bytes += item.second.record.size;
    require_space(
        folder_, bytes,
        "free some, or put PREFIX and CUDA_PROVISION_CACHE on one disk, where files are shared");
  }

  const Path& folder_;
  const Plan& plan_;
  std::optional<int64_t> date_of_text_;  // none if text is hard-linked too
  std::atomic<bool> clones_{true};
  std::atomic<bool> copied_binary_{false};
};

void place_all(const Path& folder, const Plan& plan, FilePlacer& placer) {
  make_folders(folder);
  std::vector<const PlannedFile*> files;
  Path last_parent;
  for (const auto& [name, item] : plan) {
    const Path parent = os::long_path(folder / name).parent_path();
    if (parent != last_parent) make_folders(last_parent = parent);
    if (item.record.is_file()) files.push_back(&item);
  }
  run_parallel(files.size(), std::min(os::cores(), 4U), [&](size_t i) {
    placer.place(*files[i], os::long_path(folder / files[i]->record.name));
  });
  // Links come last, so that no file is written through one.
  for (const auto& [name, item] : plan) {
    if (!item.record.is_file())
      fs::create_symlink(item.record.target, os::long_path(folder / name));
  }
}

}  // namespace

void fill_folder(const Path& folder, const Plan& plan, int64_t date_ns) {
  FilePlacer placer(folder, plan, date_ns);
  place_all(folder, plan, placer);
  // Only large files need a flush. After a power cut a small file is short, which the next run
  // notices, but a large one may have the right size and wrong data.
  if (placer.shared_no_binary()) os::flush_tree(folder);
}

void fill_temporary_folder(const Path& folder, const Plan& plan) {
  FilePlacer placer(folder, plan, std::nullopt);
  place_all(folder, plan, placer);
}

void restore_attributes(const Path& file, const FileRecord& record, int64_t date_ns) {
  const os::FileInfo info = os::info(file);
  // A hard link shares its date with the store's file. On Windows we do not know the link count.
  const bool stays_shared = (info.links > 1 || os::windows) && !is_text(file, record);
  if (stays_shared && has_expected_attributes(info, record, date_ns)) return;
  try {
    if (stays_shared) return os::seal(file, is_program(record));
    if (info.links == 1) return os::seal(file, is_program(record), date_ns);
  } catch (const fs::filesystem_error& another_users) {
    report::detail(another_users.what());
  }
  const Path draft = file.parent_path() / (draft_prefix + random_id());
  copy_sealed(file, draft, record, date_ns);
  os::rename(draft, file);
}

bool has_expected_attributes(const os::FileInfo& info, const FileRecord& record, int64_t date_ns) {
  const bool lost_mode = !os::windows && is_program(record) && !info.executable;
  const bool shares_text = info.links > 1 && is_header(record);
  return (info.sealed || info.modified_ns == date_ns) && !lost_mode && !shares_text;
}

}  // namespace provision
