#include "base/elf.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

constexpr size_t max_elf_table_bytes = size_t{16} << 20;

// A file as the loader sees it: segments and the dynamic table.
class ElfImage {
 public:
  explicit ElfImage(Blob& file) : file_(file), header_(file.read(0, 64)) {
    if (!valid()) return;
    constexpr size_t entry_size = 56;
    const std::string table =
        at_offset(little_endian(header_, 32, 8), little_endian(header_, 56, 2) * entry_size);
    for (size_t at = 0; at + entry_size <= table.size(); at += entry_size) {
      const Segment segment{little_endian(table, at + 8, 8), little_endian(table, at + 16, 8),
                            little_endian(table, at + 32, 8)};
      const uint64_t type = little_endian(table, at, 4);
      if (type == 1) loads_.push_back(segment);
      if (type == 2 && dynamic_.empty()) dynamic_ = at_offset(segment.offset, segment.size);
    }
  }

  enum Tag {
    needed = 1,
    strings = 5,
    symbols = 6,
    strings_size = 10,
    soname = 14,
    rpath = 15,
    runpath = 29,
    versions = 0x6FFFFFFC,
    version_count = 0x6FFFFFFD
  };

  [[nodiscard]] bool valid() const {
    return header_.size() == 64 && header_.starts_with("\177ELF\2\1");
  }
  [[nodiscard]] int machine() const { return static_cast<int>(little_endian(header_, 18, 2)); }

  [[nodiscard]] std::vector<uint64_t> values(Tag tag) const {
    constexpr size_t most_entries = 4096;
    std::vector<uint64_t> found;
    for (size_t at = 0; at < most_entries * 16 && little_endian(dynamic_, at, 8) != 0; at += 16) {
      if (little_endian(dynamic_, at, 8) == tag)
        found.push_back(little_endian(dynamic_, at + 8, 8));
    }
    return found;
  }
  [[nodiscard]] uint64_t value(Tag tag) const {
    const std::vector<uint64_t> found = values(tag);
    return found.empty() ? 0 : found.front();
  }

  [[nodiscard]] std::string at_address(uint64_t address, uint64_t count) const {
    for (const Segment& segment : loads_) {
      const uint64_t within = address - segment.address;
      if (address >= segment.address && within < segment.size) {
        return at_offset(segment.offset + within, std::min(count, segment.size - within));
      }
    }
    return {};
  }

  // Reads a string from the dynamic string table.
  [[nodiscard]] std::string text(uint64_t offset) const {
    const std::string bytes = at_address(value(strings) + offset, size_t{64} << 10);
    return bytes.substr(0, bytes.find('\0'));
  }

 private:
  struct Segment {
    uint64_t offset;
    uint64_t address;
    uint64_t size;
  };

  [[nodiscard]] std::string at_offset(uint64_t offset, uint64_t count) const {
    const uint64_t size = file_.size();
    if (offset >= size) return {};
    return file_.read(offset, std::min<uint64_t>({count, size - offset, max_elf_table_bytes}));
  }

  Blob& file_;
  std::string header_;
  std::vector<Segment> loads_;
  std::string dynamic_;
};

}  // namespace

uint64_t little_endian(std::string_view bytes, size_t offset, size_t width) {
  if (offset > bytes.size() || bytes.size() - offset < width) return 0;
  uint64_t value = 0;
  for (size_t i = width; i-- > 0;)
    value = value << 8 | static_cast<unsigned char>(bytes[offset + i]);
  return value;
}

ElfNeeds read_elf_needs(Blob& file) {
  const ElfImage image(file);
  ElfNeeds needs;
  for (const uint64_t offset : image.values(ElfImage::needed))
    needs.libraries.push_back(image.text(offset));
  needs.yields_to_environment = !image.values(ElfImage::runpath).empty();
  for (const uint64_t offset :
       image.values(needs.yields_to_environment ? ElfImage::runpath : ElfImage::rpath))
    needs.run_path = image.text(offset);
  return needs;
}

std::optional<ElfInfo> read_elf(Blob& file) {
  const ElfImage image(file);
  if (!image.valid()) return std::nullopt;
  ElfInfo info{image.machine(), {}};
  if (const uint64_t offset = image.value(ElfImage::soname)) {
    const std::string text = image.at_address(image.value(ElfImage::strings) + offset, 256);
    const size_t end = text.find('\0');
    const std::string name = end == std::string::npos ? "" : text.substr(0, end);
    if (is_safe_relative(name) && !has_text(name, "/")) info.soname = name;
  }
  return info;
}

std::optional<ElfInfo> read_elf(const Path& file) {
  FileBlob blob(file);
  return read_elf(blob);
}

std::optional<uint32_t> elf_constant_function(Blob& file, std::string_view name) {
  const ElfImage image(file);
  const std::string strings =
      image.at_address(image.value(ElfImage::strings), image.value(ElfImage::strings_size));
  const size_t name_offset = strings.find(std::string(name) + '\0');
  if (name_offset == std::string::npos) return std::nullopt;
  const std::string symbols = image.at_address(image.value(ElfImage::symbols), max_elf_table_bytes);
  for (size_t at = 24; at + 24 <= symbols.size(); at += 24) {
    if (little_endian(symbols, at, 4) != name_offset) continue;
    const std::string code = image.at_address(little_endian(symbols, at + 8, 8), 6);
    const bool move_and_return = code.size() == 6 && code[0] == '\xB8' && code[5] == '\xC3';
    if (move_and_return) return static_cast<uint32_t>(little_endian(code, 1, 4));
    break;
  }
  return std::nullopt;
}

Strings read_elf_versions(Blob& file) {
  constexpr size_t most_versions = 1024;
  const ElfImage image(file);
  const std::string table = image.at_address(image.value(ElfImage::versions), size_t{64} << 10);
  Strings names;
  for (size_t at = 0, left = std::min<size_t>(image.value(ElfImage::version_count), most_versions);
       left > 0; --left, at += little_endian(table, at + 16, 4)) {
    const bool is_the_files_name = (little_endian(table, at + 2, 2) & 1) != 0;
    if (!is_the_files_name)
      names.push_back(image.text(little_endian(table, at + little_endian(table, at + 12, 4), 4)));
  }
  return names;
}

}  // namespace provision
