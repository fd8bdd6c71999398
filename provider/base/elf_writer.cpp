#include "base/elf_writer.hpp"

#include <cstdint>

#include "base/elf_format.hpp"

namespace provision {
namespace {

constexpr uint64_t segment_count = 3;

void put_numbers(std::string& bytes, size_t width, std::initializer_list<uint64_t> values) {
  for (const uint64_t value : values) {
    for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  }
}

uint32_t elf_name_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + static_cast<unsigned char>(letter);
    hash ^= hash >> 24 & 0xF0;
  }
  return hash & 0x0FFFFFFF;
}

class LibraryWriter {
 public:
  explicit LibraryWriter(const ForwardingLibrary& library) : library_(library) {}

  std::string write() {
    const uint64_t version_count = library_.versions.size() + 1;
    const uint64_t symbols = add_section(".dynsym", elf::sht_dynsym,
                                         std::string(elf::symbol_size, '\0'), elf::symbol_size, 1);
    // The hash table has no buckets, so the loader skips this file when it looks up a symbol.
    // Otherwise glibc before 2.30 would insist that a versioned symbol is defined in this very
    // file.
    std::string no_buckets;
    put_numbers(no_buckets, 4, {0, 1, 0});
    const uint64_t hash = add_section(".hash", elf::sht_hash, no_buckets, 4);
    const uint64_t symbol_versions =
        add_section(".gnu.version", elf::sht_gnu_versym, std::string(2, '\0'), 2);
    const uint64_t versions =
        add_section(".gnu.version_d", elf::sht_gnu_verdef, version_table(), 0, version_count);

    std::string dynamic;
    for (const std::string& name : library_.needed)
      put_numbers(dynamic, 8, {elf::dt_needed, add_text(name)});
    put_numbers(
        dynamic, 8,
        {elf::dt_soname, add_text(library_.soname), elf::dt_rpath, add_text(library_.run_path)});
    const uint64_t strings = add_section(".dynstr", elf::sht_strtab, strings_, 0);
    put_numbers(
        dynamic, 8,
        {elf::dt_strtab, strings, elf::dt_strsz, strings_.size(), elf::dt_symtab, symbols,
         elf::dt_syment, elf::symbol_size, elf::dt_hash, hash, elf::dt_versym, symbol_versions,
         elf::dt_verdef, versions, elf::dt_verdefnum, version_count, 0, 0});
    const uint64_t dynamic_at = add_section(".dynamic", elf::sht_dynamic, dynamic, 16);
    // Section names get a table of their own, because strip would empty a shared one.
    add_section(".shstrtab", elf::sht_strtab, section_names_ + ".shstrtab" + '\0', 0);
    return headers(dynamic_at, dynamic.size()) + contents_ + section_headers_;
  }

 private:
  static constexpr uint64_t contents_at =
      elf::header_size + segment_count * elf::segment_header_size;
  static constexpr uint64_t symbols_section = 1;
  static constexpr uint64_t strings_section = 5;
  static constexpr uint64_t names_section = 7;

  uint64_t add_text(const std::string& text) {
    if (!has_text(strings_, text + '\0')) strings_ += text + '\0';
    return strings_.find(text + '\0');
  }

  // Returns the section's offset in the file, which is also its address.
  uint64_t add_section(const std::string& name, uint64_t type, const std::string& bytes,
                       uint64_t entry_size, uint64_t info = 0) {
    const uint64_t at = contents_at + contents_.size();
    const uint64_t linked = type == elf::sht_hash || type == elf::sht_gnu_versym ? symbols_section
                            : type == elf::sht_strtab                            ? 0
                                                                                 : strings_section;
    put_numbers(section_headers_, 4, {section_names_.size(), type});
    section_names_ += name + '\0';
    const bool is_loaded = name != ".shstrtab";
    put_numbers(section_headers_, 8,
                {is_loaded ? uint64_t{elf::shf_alloc} : 0, is_loaded ? at : 0, at, bytes.size()});
    put_numbers(section_headers_, 4, {linked, info});
    put_numbers(section_headers_, 8, {8, entry_size});
    contents_ += bytes + std::string((8 - bytes.size() % 8) % 8, '\0');
    return at;
  }

  // The first entry is the library's own soname.
  std::string version_table() {
    constexpr uint64_t entry_size = 20;
    constexpr uint64_t entry_with_name_size = 28;
    Strings names{library_.soname};
    append(names, library_.versions);
    std::string table;
    for (size_t i = 0; i < names.size(); ++i) {
      put_numbers(table, 2, {1, i == 0 ? 1U : 0U, i + 1, 1});
      put_numbers(table, 4,
                  {elf_name_hash(names[i]), entry_size,
                   i + 1 < names.size() ? entry_with_name_size : 0, add_text(names[i]), 0});
    }
    return table;
  }

  [[nodiscard]] std::string headers(uint64_t dynamic_at, uint64_t dynamic_size) const {
    constexpr uint64_t largest_page = 64 << 10;
    const uint64_t end = contents_at + contents_.size();
    std::string bytes("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0", 16);
    put_numbers(bytes, 2, {elf::et_dyn, static_cast<uint64_t>(library_.machine), 1, 0});
    put_numbers(bytes, 8, {0, elf::header_size, end});
    put_numbers(
        bytes, 2,
        {0, 0, elf::header_size, elf::segment_header_size, segment_count, elf::section_header_size,
         section_headers_.size() / elf::section_header_size, names_section});
    const auto segment = [&](uint64_t type, uint64_t at, uint64_t size, uint64_t alignment) {
      put_numbers(bytes, 4, {type, elf::pf_read_write});
      put_numbers(bytes, 8, {at, at, at, size, size, alignment});
    };
    segment(elf::pt_load, 0, dynamic_at + dynamic_size, largest_page);
    segment(elf::pt_dynamic, dynamic_at, dynamic_size, 8);
    segment(elf::pt_gnu_stack, 0, 0, 16);  // without it, the loader makes the stack executable
    return bytes;
  }

  const ForwardingLibrary& library_;
  std::string strings_ = std::string(1, '\0');
  std::string section_names_ = std::string(1, '\0');
  std::string contents_;
  std::string section_headers_ = std::string(elf::section_header_size, '\0');
};

}  // namespace

std::string ForwardingLibrary::bytes() const { return LibraryWriter(*this).write(); }

}  // namespace provision
