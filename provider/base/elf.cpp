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
    runpath = 29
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
  const auto text_of_tag = [&](uint64_t offset) {
    const std::string text =
        image.at_address(image.value(ElfImage::strings) + offset, size_t{64} << 10);
    return text.substr(0, text.find('\0'));
  };
  ElfNeeds needs;
  for (const uint64_t offset : image.values(ElfImage::needed))
    needs.libraries.push_back(text_of_tag(offset));
  needs.yields_to_environment = !image.values(ElfImage::runpath).empty();
  for (const uint64_t offset :
       image.values(needs.yields_to_environment ? ElfImage::runpath : ElfImage::rpath))
    needs.run_path = text_of_tag(offset);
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

std::string empty_elf_library(const std::string& soname, int machine) {
  std::string bytes("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0", 16);
  const auto put = [&](size_t width, std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) {
      for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
    }
  };
  // The header, four section headers, then .dynamic, .dynsym and the strings of all.
  const std::string strings = std::string("\0.dynamic\0.dynsym\0.dynstr\0", 26) + soname + '\0';
  constexpr uint64_t dynamic_at = 64 + 4 * 64;
  constexpr uint64_t symbols_at = dynamic_at + 32;
  constexpr uint64_t strings_at = symbols_at + 24;
  const auto section = [&](uint64_t name, uint64_t type, uint64_t offset, uint64_t size,
                           uint64_t entry_size) {
    put(4, {name, type});
    put(8, {2, offset, offset, size});
    put(4, {entry_size == 0 ? 0U : 3U, type == 11 ? 1U : 0U});
    put(8, {1, entry_size});
  };
  put(2, {3, static_cast<uint64_t>(machine), 1, 0});
  put(8, {0, 0, 64});
  put(2, {0, 0, 64, 56, 0, 64, 4, 3});
  bytes.append(64, '\0');
  section(1, 6, dynamic_at, 32, 16);
  section(10, 11, symbols_at, 24, 24);
  section(18, 3, strings_at, strings.size(), 0);
  put(8, {ElfImage::soname, 26, 0, 0, 0, 0, 0});
  return bytes + strings;
}

}  // namespace provision
