// One libFuzzer target for the parsers that we wrote. FUZZ_PARSER chooses among them.

#include <cstdlib>

#include "base/elf.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/pe.hpp"
#include "base/temporary_folder.hpp"
#include "base/version.hpp"
#include "scan/project_scan.hpp"
#include "unpack/payload.hpp"
#include "unpack/xz_stream.hpp"

namespace provision {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void fuzz_installer(Blob& blob) {
  for (const auto find : {makeself_payload, seven_zip_payload}) {
    const auto payload = find(blob);
    require(!payload ||
            (payload->offset <= blob.size() && payload->size <= blob.size() - payload->offset));
  }
}

void fuzz_elf(Blob& blob) {
  const std::string soname = read_elf(blob).value_or(ElfInfo()).soname;
  require(soname.empty() || (is_safe_relative(soname) && !has_text(soname, "/")));
  elf_constant_function(blob, "cudnnGetCudartVersion");
}

void fuzz_pe(Blob& blob) { require(is_pe_file(blob) || read_pe_imports(blob).empty()); }

void fuzz_xz(Blob& blob) {
  XzStream stream(blob, 2);
  for (int reads = 0; reads < 16 && !stream.next().empty(); ++reads)
    stream.skip(reads % 2 == 0 ? 0 : 5000);
}

void fuzz_version(const std::string& text) {
  const Version leading = Version::leading(text);
  require(leading.empty() || Version::parse(leading.str()) == leading);
  require(Version::parse(text).value_or(leading) == leading);
}

// The text as each kind of file that the scan reads.
void fuzz_project(const std::string& text) {
  static const TemporaryFolder scratch(fs::temp_directory_path() / "cuda-provision-fuzz");
  const Path project = scratch.path() / "project";
  refresh_file(project / "CMakeLists.txt", "add_executable(app main.cu)\n" + text);
  for (const char* name : {"meson.build", "main.cu"}) refresh_file(project / name, text);
  for (const BuildSystem system : {BuildSystem::cmake, BuildSystem::meson}) {
    const Uses uses = scan_project(system, {project});
    for (const auto& use : uses.all())
      require(find_component(without_static(use.first)) != nullptr);
  }
}

}  // namespace
}  // namespace provision

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace provision;
  static const std::string parser = os::env("FUZZ_PARSER");
  const std::string text(data, data + size);
  MemoryBlob blob(text);
  try {
    if (parser == "installer") fuzz_installer(blob);
    if (parser == "elf") fuzz_elf(blob);
    if (parser == "pe") fuzz_pe(blob);
    if (parser == "project") fuzz_project(text);
    if (parser == "xz") fuzz_xz(blob);
    if (parser == "version") fuzz_version(text);
  } catch (const Error& refusal) {
    require(!refusal.cause.empty());
  }
  return 0;
}
