#include "base/elf.hpp"

#include "base/files.hpp"

namespace provision {
namespace {

constexpr size_t max_elf_table_bytes = size_t{16} << 20;

// A file as the loader sees it: segments and the dynamic table.
class ElfImage {
 public:
  explicit ElfImage(Blob& file) : file_(file), header_(file.read(0, elf::header_size)) {
    if (!valid()) return;
    const std::string table =
        at_offset(elf_field(header_, elf::e_phoff),
                  elf_field(header_, elf::e_phnum) * elf::segment_header_size);
    for (size_t at = 0; at + elf::segment_header_size <= table.size();
         at += elf::segment_header_size) {
      const Segment segment{elf_field(table, elf::p_offset, at), elf_field(table, elf::p_vaddr, at),
                            elf_field(table, elf::p_filesz, at)};
      const uint64_t type = elf_field(table, elf::p_type, at);
      if (type == elf::pt_load) loads_.push_back(segment);
      if (type == elf::pt_dynamic && dynamic_.empty())
        dynamic_ = at_offset(segment.offset, segment.size);
    }
  }

  [[nodiscard]] bool valid() const {
    return header_.size() == elf::header_size && header_.starts_with("\177ELF\2\1");
  }
  [[nodiscard]] int machine() const { return static_cast<int>(elf_field(header_, elf::e_machine)); }

  [[nodiscard]] std::vector<uint64_t> values(elf::DynamicTag tag) const {
    constexpr size_t most_entries = 4096;
    std::vector<uint64_t> found;
    for (size_t index = 0; index < most_entries; ++index) {
      const size_t at = index * elf::dynamic_entry_size;
      const uint64_t entry_tag = elf_field(dynamic_, elf::d_tag, at);
      if (entry_tag == elf::dt_null) break;
      if (entry_tag == tag) found.push_back(elf_field(dynamic_, elf::d_val, at));
    }
    return found;
  }
  [[nodiscard]] uint64_t value(elf::DynamicTag tag) const {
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
    const std::string bytes = at_address(value(elf::dt_strtab) + offset, size_t{64} << 10);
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
  for (const uint64_t offset : image.values(elf::dt_needed))
    needs.libraries.push_back(image.text(offset));
  needs.has_dt_runpath = !image.values(elf::dt_runpath).empty();
  for (const uint64_t offset : image.values(needs.has_dt_runpath ? elf::dt_runpath : elf::dt_rpath))
    needs.run_path = image.text(offset);
  return needs;
}

std::optional<ElfInfo> read_elf(Blob& file) {
  const ElfImage image(file);
  if (!image.valid()) return std::nullopt;
  ElfInfo info{image.machine(), {}};
  if (const uint64_t offset = image.value(elf::dt_soname)) {
    const std::string text = image.at_address(image.value(elf::dt_strtab) + offset, 256);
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
      image.at_address(image.value(elf::dt_strtab), image.value(elf::dt_strsz));
  const size_t name_offset = strings.find(std::string(name) + '\0');
  if (name_offset == std::string::npos) return std::nullopt;
  const std::string symbols = image.at_address(image.value(elf::dt_symtab), max_elf_table_bytes);
  for (size_t at = elf::symbol_size; at + elf::symbol_size <= symbols.size();
       at += elf::symbol_size) {
    if (elf_field(symbols, elf::st_name, at) != name_offset) continue;
    const std::string code = image.at_address(elf_field(symbols, elf::st_value, at), 6);
    // mov eax, <constant>; ret
    const bool move_and_return = code.size() == 6 && code[0] == '\xB8' && code[5] == '\xC3';
    if (move_and_return) return static_cast<uint32_t>(little_endian(code, 1, 4));
    break;
  }
  return std::nullopt;
}

Strings read_elf_versions(Blob& file) {
  constexpr size_t most_versions = 1024;
  const ElfImage image(file);
  const std::string table = image.at_address(image.value(elf::dt_verdef), size_t{64} << 10);
  Strings names;
  const size_t count = std::min<size_t>(image.value(elf::dt_verdefnum), most_versions);
  for (size_t index = 0, at = 0; index < count; ++index) {
    const bool is_the_soname = (elf_field(table, elf::vd_flags, at) & elf::ver_flg_base) != 0;
    const size_t name_at = at + elf_field(table, elf::vd_aux, at);
    if (!is_the_soname) names.push_back(image.text(elf_field(table, elf::vda_name, name_at)));
    at += elf_field(table, elf::vd_next, at);
  }
  return names;
}

}  // namespace provision
