#include "unpack/walk.hpp"

#include <archive_entry.h>
#include <fmt/format.h>

#include "base/bad_archive.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "source/layout.hpp"
#include "unpack/payload.hpp"
#include "unpack/reader.hpp"

namespace provision {
namespace {

// NVIDIA's local-repository .deb has three levels: its data, the .debs in that, and their data.
constexpr int max_archive_nesting = 5;

BadArchive refusal(const std::string& cause) {
  return {"refusing to unpack", cause, "it is not what NVIDIA publishes; get a good copy"};
}

std::string safe_entry_name(const char* raw) {
  const std::string text = replace_all(raw == nullptr ? "" : raw, "\\", "/");
  Strings parts = split(text, "/");
  std::erase(parts, ".");
  std::string name = join(parts, "/");
  if (text.starts_with('/') || (!name.empty() && !is_safe_relative(name))) {
    throw refusal(fmt::format("its entry '{}' leads outside its folder", text.substr(0, 200)));
  }
  return name;
}

class Walker {
 public:
  Walker(const Path& spool, const EntryVisitor& visit) : spool_(spool), visit_(visit) {}

  std::vector<Gap> walk(Blob& blob, const std::string& folder, int depth,
                        const std::vector<Gap>& gaps = {}) {
    if (depth > max_archive_nesting)
      throw refusal(
          fmt::format("it nests archives deeper than the limit of {}", max_archive_nesting));
    auto payload = makeself_payload(blob);
    if (!payload) payload = seven_zip_payload(blob);
    if (payload) {
      SliceBlob inner(blob, payload->offset, payload->size);
      walk(inner, folder, depth + 1);
      return {};
    }
    ArchiveReader reader(blob, gaps);
    bool was_read_directly = false;
    while (archive_entry* header = reader.next()) {
      const auto size = static_cast<uint64_t>(archive_entry_size(header));
      count(1, size);
      const std::optional<Entry> entry = entry_of(reader, header, folder);
      if (!entry) continue;
      if (entry->kind != Entry::Kind::file || !is_nested_archive(entry->name)) {
        visit_(*entry);
      } else if (const auto offset = reader.stored_offset()) {
        SliceBlob inner(blob, *offset, size);
        walk(inner, folder, depth + 1);
        was_read_directly = true;
      } else {
        walk_spooled(*entry, folder, depth + 1);
      }
    }
    return was_read_directly ? std::vector<Gap>() : reader.gaps();
  }

 private:
  void count(uint64_t entries, uint64_t bytes) {
    entries_ += entries;
    bytes_ += std::min(bytes, max_unpacked_bytes + 1);
    if (entries_ > max_archive_entries)
      throw refusal(fmt::format("it has more entries than the limit of {}", max_archive_entries));
    if (bytes_ > max_unpacked_bytes)
      throw refusal("it unpacks to more than the limit of " + human_size(max_unpacked_bytes));
  }

  std::optional<Entry> entry_of(ArchiveReader& reader, archive_entry* header,
                                const std::string& folder) {
    const std::string name = safe_entry_name(archive_entry_pathname(header));
    Entry entry;
    entry.name = folder + name;
    entry.executable = (archive_entry_perm(header) & 0111) != 0;
    if (const char* original = archive_entry_hardlink(header)) {
      entry.kind = Entry::Kind::hard_link;
      entry.target = folder + safe_entry_name(original);
    } else if (const char* target = archive_entry_symlink(header)) {
      entry.kind = Entry::Kind::symbolic_link;
      entry.target = target;
    } else if (archive_entry_filetype(header) != AE_IFREG) {
      return std::nullopt;
    }
    entry.read = [this, &reader, declared = static_cast<uint64_t>(archive_entry_size(header))](
                     const ByteSink& sink) {
      uint64_t left = declared;
      reader.read_contents([&](std::string_view bytes) {
        const uint64_t expected = std::min<uint64_t>(left, bytes.size());
        left -= expected;
        count(0, bytes.size() - expected);
        sink(bytes);
      });
    };
    return name.empty() ? std::nullopt : std::optional(entry);
  }

  void walk_spooled(const Entry& entry, const std::string& folder, int depth) {
    const Path file = spool_ / random_id();
    {
      const os::File out(file, os::File::Mode::replace);
      entry.read([&](std::string_view bytes) { out.write(bytes); });
    }
    {
      // Files in a package's own data.tar keep their names. Files of a nested package get its name
      // as a folder.
      FileBlob inner(file);
      walk(inner,
           has_text(Path(entry.name).filename().string(), ".tar") ? folder : entry.name + "/",
           depth);
    }
    fs::remove(file);
  }

  const Path& spool_;
  const EntryVisitor& visit_;
  uint64_t entries_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace

std::vector<Gap> walk_archive(Blob& blob, const Path& spool, const EntryVisitor& visit,
                              const std::vector<Gap>& gaps) {
  return Walker(spool, visit).walk(blob, "", 0, gaps);
}

void walk_folder(const Path& folder, const EntryVisitor& visit) {
  const Path root = fs::canonical(folder);
  const std::vector<Path> paths = list_tree(root);
  if (paths.size() > max_archive_entries)
    throw refusal(fmt::format("it has more entries than the limit of {}", max_archive_entries));
  const std::function<void(const Path&, const std::string&, bool)> add =
      [&](const Path& path, const std::string& name, bool may_follow) {
        // Follow links, because a hand-made toolkit may consist only of links to files elsewhere.
        if (is_file(path)) {
          Entry entry;
          entry.name = safe_entry_name(name.c_str());
          const Path real = fs::canonical(path);
          entry.executable = os::info(real).executable;
          entry.read = [&](const ByteSink& sink) { FileBlob(real).for_each_chunk(sink); };
          if (real != path && real.parent_path() == path.parent_path()) {
            entry.kind = Entry::Kind::symbolic_link;
            entry.target = real.filename().string();
          }
          visit(entry);
        } else if (may_follow && is_folder(path) && !is_inside(fs::canonical(path), root) &&
                   location_in_prefix(name + "/x")) {
          for (const Path& inner : list_tree(path))
            add(inner, name + "/" + inner.lexically_relative(path).generic_string(), false);
        }
      };
  for (const Path& path : paths) add(path, path.lexically_relative(root).generic_string(), true);
}

}  // namespace provision
