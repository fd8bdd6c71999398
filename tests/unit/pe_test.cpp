#include "base/pe.hpp"

#include "support.hpp"

namespace provision {
namespace {

// A program with one section, whose import table names those DLLs.
std::string program_importing(const Strings& dlls) {
  constexpr size_t headers = 64;
  constexpr size_t optional_header_size = 240;
  constexpr size_t section_header = headers + 24 + optional_header_size;
  constexpr size_t contents = 512;
  constexpr size_t address = 0x1000;
  constexpr size_t row_size = 20;
  std::string bytes(contents + row_size * (dlls.size() + 1), '\0');
  const auto put = [&](size_t at, size_t value) {
    for (size_t i = 0; i < 4; ++i) bytes[at + i] = static_cast<char>(value >> (8 * i));
  };
  bytes.replace(0, 2, "MZ").replace(headers, 2, "PE");
  put(60, headers);
  put(headers + 6, 1);  // the number of sections
  put(headers + 20, optional_header_size);
  put(headers + 24 + 120, address);  // the import table
  for (size_t i = 0; i < dlls.size(); ++i) {
    put(contents + row_size * i + 12, address + bytes.size() - contents);
    bytes += dlls[i] + '\0';
  }
  put(section_header + 12, address);
  put(section_header + 16, bytes.size() - contents);
  put(section_header + 20, contents);
  return bytes;
}

TEST(Pe, ImportsAreReadBackAndDamageIsHarmless) {
  Chance chance(20);
  for (int round = 0; round < 2000; ++round) {
    Strings dlls(chance.below(5));
    for (std::string& name : dlls) name = chance.text("cublas64_", 12) + ".dll";
    MemoryBlob program(program_importing(dlls));
    ASSERT_EQ(read_pe_imports(program), dlls);

    MemoryBlob damaged(chance.mutated(program_importing(dlls)));
    for (const std::string& name : read_pe_imports(damaged)) ASSERT_LE(name.size(), 256U);
  }
}

}  // namespace
}  // namespace provision
