// The constants and field positions of 64-bit ELF files, under the names in the specification.
// Windows has no <elf.h>, and reads these files too when it installs a Linux toolkit.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace provision::elf {

constexpr std::string_view magic = "\177ELF";

constexpr uint64_t header_size = 64;
constexpr uint64_t segment_header_size = 56;
constexpr uint64_t section_header_size = 64;
constexpr uint64_t dynamic_entry_size = 16;
constexpr uint64_t symbol_size = 24;

enum Machine : int { em_ppc64 = 21, em_x86_64 = 62, em_aarch64 = 183, em_cuda = 190 };

enum Constant : uint64_t {
  et_rel = 1,
  et_dyn = 3,
  pt_load = 1,
  pt_dynamic = 2,
  pt_gnu_stack = 0x6474E551,
  pf_read_write = 6,
  sht_strtab = 3,
  sht_hash = 5,
  sht_dynamic = 6,
  sht_dynsym = 11,
  sht_gnu_verdef = 0x6FFFFFFD,
  sht_gnu_versym = 0x6FFFFFFF,
  shf_alloc = 2,
  ver_flg_base = 1,
};

enum DynamicTag : uint64_t {
  dt_null = 0,
  dt_needed = 1,
  dt_hash = 4,
  dt_strtab = 5,
  dt_symtab = 6,
  dt_strsz = 10,
  dt_syment = 11,
  dt_soname = 14,
  dt_rpath = 15,
  dt_runpath = 29,
  dt_versym = 0x6FFFFFF0,
  dt_verdef = 0x6FFFFFFC,
  dt_verdefnum = 0x6FFFFFFD,
};

// The position of a number within its structure, in bytes.
struct Field {
  size_t offset;
  size_t width;
};

// The file header.
constexpr Field ei_abiversion{8, 1};
constexpr Field e_type{16, 2};
constexpr Field e_machine{18, 2};
constexpr Field e_version{20, 4};
constexpr Field e_phoff{32, 8};
constexpr Field e_phnum{56, 2};
// A segment header.
constexpr Field p_type{0, 4};
constexpr Field p_offset{8, 8};
constexpr Field p_vaddr{16, 8};
constexpr Field p_filesz{32, 8};
// An entry of the dynamic table.
constexpr Field d_tag{0, 8};
constexpr Field d_val{8, 8};
// A symbol.
constexpr Field st_name{0, 4};
constexpr Field st_value{8, 8};
// A version definition, and the name that it points to.
constexpr Field vd_flags{2, 2};
constexpr Field vd_aux{12, 4};
constexpr Field vd_next{16, 4};
constexpr Field vda_name{0, 4};

}  // namespace provision::elf
