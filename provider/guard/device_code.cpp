#include "guard/device_code.hpp"

#include "base/elf.hpp"

namespace provision {
namespace {

// NVIDIA does not document fat binaries. This layout was read from the output of nvcc 11.8, 12.9
// and 13.0: a header, then entries that each have a header and either PTX or a cubin.
constexpr std::string_view fatbin_start("\x50\xED\x55\xBA\x01\x00\x10\x00", 8);
constexpr size_t fatbin_header_size = 16;
constexpr size_t smallest_entry_header = 48;
// The fields of the fat binary's header, and of an entry's.
constexpr elf::Field fatbin_size{8, 8};
constexpr elf::Field entry_kind{0, 2};
constexpr elf::Field entry_header_size{4, 4};
constexpr elf::Field entry_payload_size{8, 8};
constexpr elf::Field entry_minor_version{24, 2};
constexpr elf::Field entry_major_version{26, 2};
constexpr elf::Field entry_architecture{28, 4};
constexpr elf::Field entry_flags{40, 8};
constexpr uint64_t ptx_entry = 1;
constexpr uint64_t cubin_entry = 2;
constexpr uint64_t lz4_flag = 0x2000;
// From this ABI on, a cubin names its compiler in a note, and no longer in its ELF header.
constexpr uint64_t abi_with_note = 8;
constexpr size_t largest_cubin_read = size_t{1} << 20;

Version release_named_in(std::string_view bytes) {
  return Version::leading(text_after(bytes, "Cuda compilation tools, release ", ",").substr(0, 16));
}

// Decompresses the first `wanted` bytes of an LZ4 block.
std::string lz4_start(std::string_view block, size_t wanted) {
  std::string bytes;
  size_t at = 0;
  const auto length = [&](uint64_t short_form) {
    for (uint64_t more = short_form == 15 ? 255 : 0; more == 255 && at < block.size(); ++at)
      short_form += more = little_endian(block, at, 1);
    return short_form;
  };
  while (at < block.size() && bytes.size() < wanted) {
    const uint64_t token = little_endian(block, at++, 1);
    const uint64_t literals = length(token >> 4);
    bytes.append(block.substr(std::min(at, block.size()), literals));
    const uint64_t distance = little_endian(block, at + literals, 2);
    at += literals + 2;
    if (distance == 0 || distance > bytes.size()) break;
    for (uint64_t left = length(token & 15) + 4; left > 0 && bytes.size() < wanted; --left)
      bytes += bytes[bytes.size() - distance];
  }
  return bytes;
}

bool is_cubin(std::string_view start) {
  return start.starts_with(elf::magic) && elf_field(start, elf::e_machine) == elf::em_cuda;
}

// Returns an empty version if the cubin does not name its compiler.
Version compiler_of_cubin(std::string_view cubin) {
  if (!is_cubin(cubin)) return {};
  if (elf_field(cubin, elf::ei_abiversion) >= abi_with_note) return release_named_in(cubin);
  const int number = static_cast<int>(elf_field(cubin, elf::e_version) & 0xFFFF);
  return number < 90 ? Version() : Version({number / 10, number % 10});
}

DeviceCompiler compiler_of_entry(Blob& file, const std::string& header, uint64_t payload) {
  const uint64_t minor = elf_field(header, entry_minor_version);
  const int major = static_cast<int>(elf_field(header, entry_major_version));
  // PTX 7 came with CUDA 11, PTX 8 with CUDA 12, and so on.
  if (elf_field(header, entry_kind) == ptx_entry)
    return {major >= 7 ? Version({major + 4}) : Version()};
  const bool has_note = minor >= abi_with_note;
  const std::string bytes =
      file.read(payload, std::min<uint64_t>(elf_field(header, entry_payload_size),
                                            has_note ? largest_cubin_read : 256));
  const bool is_lz4 = (elf_field(header, entry_flags) & lz4_flag) != 0;
  const Version stated =
      compiler_of_cubin(is_lz4 ? lz4_start(bytes, has_note ? largest_cubin_read : 64) : bytes);
  // Before CUDA 13, only sm_100 and newer had that ABI.
  if (stated.empty() && has_note && elf_field(header, entry_architecture) < 100)
    return {Version({13}), true};
  return {stated};
}

// Returns the offset at which the fat binary ends.
uint64_t read_fatbin(Blob& file, uint64_t start, std::set<DeviceCompiler>& found) {
  uint64_t at = start + fatbin_header_size;
  const uint64_t size = elf_field(file.read(start, fatbin_header_size), fatbin_size);
  const uint64_t end = size > file.size() ? at : at + size;
  std::set<DeviceCompiler> of_cubins;
  std::set<DeviceCompiler> of_ptx;
  while (at < end) {
    const std::string header = file.read(at, smallest_entry_header);
    const uint64_t kind = elf_field(header, entry_kind);
    const uint64_t header_size = elf_field(header, entry_header_size);
    const uint64_t payload_size = elf_field(header, entry_payload_size);
    if (header_size < smallest_entry_header || payload_size > end - at) break;
    if (kind == ptx_entry || kind == cubin_entry)
      (kind == ptx_entry ? of_ptx : of_cubins)
          .insert(compiler_of_entry(file, header, at + header_size));
    at += header_size + payload_size;
  }
  // Clang may write older PTX than its toolkit does, so PTX only counts if no cubin names a
  // compiler.
  of_cubins.erase(DeviceCompiler{});
  found.merge(of_cubins.empty() ? of_ptx : of_cubins);
  return at;
}

}  // namespace

std::set<DeviceCompiler> device_compilers_of(Blob& file) {
  std::set<DeviceCompiler> found;
  const std::string start = file.read(0, 512);
  if (is_cubin(start))
    found.insert(
        {compiler_of_cubin(file.read(0, std::min<uint64_t>(file.size(), largest_cubin_read)))});
  if (has_text(start, "// Generated by NVIDIA")) found.insert({release_named_in(start)});

  const size_t window = std::min<uint64_t>(file.size(), size_t{256} << 10);
  for (uint64_t offset = 0; offset < file.size();) {
    const size_t at = file.read(offset, window + fatbin_start.size() - 1).find(fatbin_start);
    offset = at == std::string::npos ? offset + window : read_fatbin(file, offset + at, found);
  }
  found.erase(DeviceCompiler{});
  return found;
}

}  // namespace provision
