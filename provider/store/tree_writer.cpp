#include "store/tree_writer.hpp"

#include "base/elf.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "source/layout.hpp"

namespace provision {
namespace {

constexpr uint64_t start_flush_every = uint64_t{32} << 20;

FileRecord write_entry(const Path& file, const Entry& entry, bool is_program) {
  FileRecord record{is_program ? FileRecord::Kind::program : FileRecord::Kind::file, entry.name};
  Digest digest;
  {
    const os::File out(file, os::File::Mode::replace);
    entry.read([&](std::string_view bytes) {
      out.write(bytes);
      digest.update(bytes);
      if ((record.size + bytes.size()) / start_flush_every != record.size / start_flush_every)
        out.start_flush();
      record.size += bytes.size();
    });
  }
  record.sha256 = digest.finish();
  if (has_text(file.filename().string(), ".so"))
    record.target = read_elf(file).value_or(ElfInfo()).soname;
  os::seal(file, is_program);
  return record;
}

}  // namespace

TreeWriter::TreeWriter(Path staging, const Archive& archive, Strings components, bool writes_main)
    : staging_(std::move(staging)),
      keeps_everything_(is_host_archive(archive) || is_kept_whole(archive)),
      usual_part_(is_kept_whole(archive) ? whole_part : ""),
      components_(std::move(components)),
      writes_main_(writes_main) {
  make_folders(folder_of("") / "files");
  make_folders(folder_of(usual_part_) / "files");
  records_[""];
  records_[usual_part_];
}

Path TreeWriter::prepare_file(const std::string& part, const std::string& name) {
  Path file = os::long_path(folder_of(part) / "files" / name);
  if (file.parent_path() != last_folder_) {
    last_folder_ = file.parent_path();
    make_folders(last_folder_);
  }
  if (records_[part].contains(name)) remove_tree(file);
  return file;
}

void TreeWriter::add(const Entry& entry) {
  const std::optional<PrefixLocation> place =
      keeps_everything_ ? PrefixLocation{entry.name} : location_in_prefix(entry.name);
  if (!place) return;
  const std::string part = keeps_everything_ ? usual_part_ : static_part_of(place->path);
  if (part != usual_part_) {
    records_[""][part] = {FileRecord::Kind::left_out, part};
    if (!contains(components_, part)) return;
  }
  if (part.empty() && !writes_main_) return;

  if (entry.kind == Entry::Kind::hard_link) {
    add_hard_link(part, entry);
  } else if (entry.kind == Entry::Kind::symbolic_link) {
    make_folders(folder_of(part));
    const bool fits_a_line = entry.target.find_first_of("\t\r\n") == std::string::npos;
    records_[part][entry.name] = {FileRecord::Kind::link, entry.name, 0, "",
                                  fits_a_line ? entry.target : ""};
  } else {
    // Zips and wheels often lose the execute bit.
    const bool is_program =
        entry.executable || glob_match_any({"bin/*", "nvvm/bin/*"}, place->path);
    const Path file = prepare_file(part, entry.name);
    records_[part][entry.name] = write_entry(file, entry, is_program);
  }
}

void TreeWriter::add_hard_link(const std::string& part, const Entry& entry) {
  const auto original = records_[part].find(entry.target);
  if (original == records_[part].end() || !original->second.is_file() ||
      entry.target == entry.name) {
    make_folders(folder_of(part));
    return;
  }
  FileRecord record = original->second;
  record.name = entry.name;
  const Path file = prepare_file(part, entry.name);
  fs::create_hard_link(folder_of(part) / "files" / entry.target, file);
  records_[part][entry.name] = record;
}

std::map<std::string, Inventory> TreeWriter::finish() {
  std::map<std::string, Inventory> inventories;
  for (const auto& [part, records] : records_) {
    if (part.empty() && !writes_main_) continue;
    Inventory& inventory = inventories[part];
    for (const auto& record : records) inventory.push_back(record.second);
  }
  return inventories;
}

}  // namespace provision
