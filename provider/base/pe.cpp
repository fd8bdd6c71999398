#include "base/pe.hpp"

#include "base/elf.hpp"

namespace provision {
namespace {

// Where the headers point to a table of imported DLLs, and the layout of its rows.
struct PeImportTable {
  size_t directory_index;
  size_t row_size;
  size_t name_field;
};
constexpr PeImportTable pe_imports{1, 20, 12};
constexpr PeImportTable pe_delayed_imports{13, 32, 4};

// A 64-bit PE file as the loader sees it.
class PeImage {
 public:
  explicit PeImage(Blob& file) : file_(file) {
    constexpr size_t pointer_to_headers = 60;
    constexpr size_t most_header_bytes = 8192;
    const std::string dos_header = file.read(0, 64);
    if (dos_header.starts_with("MZ"))
      headers_ = file.read(little_endian(dos_header, pointer_to_headers, 4), most_header_bytes);
  }

  [[nodiscard]] bool is_valid() const {
    return headers_.starts_with(std::string_view("PE\0\0", 4));
  }

  [[nodiscard]] Strings dlls_in(const PeImportTable& table) const {
    constexpr size_t directories_offset = optional_header_offset + 112;
    constexpr size_t most_dlls = 1024;
    const uint64_t address =
        little_endian(headers_, directories_offset + 8 * table.directory_index, 4);
    const std::string rows = read_at_address(address, most_dlls * table.row_size);
    Strings names;
    for (size_t row = 0; row < rows.size(); row += table.row_size) {
      const uint64_t name = little_endian(rows, row + table.name_field, 4);
      if (name == 0) break;
      const std::string bytes = read_at_address(name, 256);
      names.push_back(bytes.substr(0, bytes.find('\0')));
    }
    return names;
  }

 private:
  static constexpr size_t optional_header_offset = 24;

  [[nodiscard]] std::string read_at_address(uint64_t address, size_t count) const {
    constexpr size_t section_header_size = 40;
    const uint64_t section_count = little_endian(headers_, 6, 2);
    const uint64_t first_section = optional_header_offset + little_endian(headers_, 20, 2);
    for (uint64_t index = 0; index < section_count; ++index) {
      const uint64_t section = first_section + index * section_header_size;
      const uint64_t start = little_endian(headers_, section + 12, 4);
      const uint64_t size = little_endian(headers_, section + 16, 4);
      const uint64_t file_offset = little_endian(headers_, section + 20, 4);
      if (address >= start && address - start < size)
        return file_.read(file_offset + address - start, count);
    }
    return {};
  }

  Blob& file_;
  std::string headers_;
};

}  // namespace

bool is_pe_file(Blob& file) { return PeImage(file).is_valid(); }

bool is_coff_object(std::string_view start) {
  constexpr uint64_t x86_64 = 0x8664;
  constexpr uint64_t arm64 = 0xAA64;
  // An object that was compiled with /bigobj or /GL has a longer header.
  const bool has_long_header = start.starts_with(std::string_view("\0\0\xFF\xFF", 4));
  const uint64_t machine = little_endian(start, has_long_header ? 6 : 0, 2);
  return machine == x86_64 || machine == arm64;
}

Strings read_pe_imports(Blob& file) {
  const PeImage image(file);
  if (!image.is_valid()) return {};
  Strings names = image.dlls_in(pe_imports);
  append(names, image.dlls_in(pe_delayed_imports));
  return names;
}

}  // namespace provision
