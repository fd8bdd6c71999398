#include "guard/command_line.hpp"
#include "guard/dependencies.hpp"
#include "guard/device_code.hpp"
#include "guard/environment.hpp"
#include "support.hpp"

namespace provision {
namespace {

std::string number_bytes(uint64_t value, size_t width) {
  std::string bytes;
  for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

TEST(DependencyFile, GivesBackThePathsThatACompilerEscaped) {
  Chance chance(15);
  for (int i = 0; i < 500; ++i) {
    Strings paths(1 + chance.below(4));
    std::string text = "a\\ b.o :";
    for (std::string& path : paths) {
      path = "/" + chance.text("ab/ #$.", 12) + ".h";
      text += chance.below(2) == 0 ? " " : " \\\r\n  ";
      text += replace_all(replace_all(replace_all(path, "$", "$$"), " ", "\\ "), "#", "\\#");
    }
    EXPECT_EQ(parse_dependency_file(text + "\n\nphony.h:\n"), (Dependencies{{"a b.o", paths}}))
        << text;
    for (const auto& rule : parse_dependency_file(chance.mutated(text)))
      EXPECT_FALSE(rule.second.empty());
  }
}

TEST(NinjaLog, LaterRecordWinsAndACutLogGivesWhatItHas) {
  const auto path = [](const std::string& name) {
    return number_bytes(8, 4) + name + std::string(4 - name.size(), '\0') + "sum.";
  };
  const auto record = [](uint64_t input) {
    return number_bytes(0x80000010, 4) + number_bytes(0, 4) + number_bytes(0, 8) +
           number_bytes(input, 4);
  };
  const std::string log = "# ninjadeps\n" + number_bytes(4, 4) + path("a.o") + path("b.h") +
                          path("cc.h") + record(1) + record(2);
  EXPECT_EQ(parse_ninja_log(log), (Dependencies{{"a.o", {"cc.h"}}}));
  EXPECT_EQ(parse_ninja_log(log.substr(0, log.size() - 1)), (Dependencies{{"a.o", {"b.h"}}}));
  Chance chance(16);
  for (int i = 0; i < 2000; ++i) EXPECT_LE(parse_ninja_log(chance.mutated(log)).size(), 2U);
}

std::string fatbin_of(uint64_t kind, uint64_t version, uint64_t flags, const std::string& payload) {
  std::string entry = number_bytes(kind, 4) + number_bytes(64, 4) +
                      number_bytes(payload.size(), 8) + std::string(8, '\0') +
                      number_bytes(version, 4) + number_bytes(80, 4) + std::string(8, '\0') +
                      number_bytes(flags, 8);
  entry.resize(64);
  return number_bytes(0x00100001BA55ED50, 8) + number_bytes(64 + payload.size(), 8) + entry +
         payload;
}

std::string compilers_in(const std::string& bytes) {
  MemoryBlob blob(bytes);
  Strings names;
  for (const DeviceCompiler& compiler : device_compilers_of(blob)) names.push_back(compiler.str());
  return join(names);
}

TEST(DeviceCode, TellsItsCompilerPlainOrCompressed) {
  const std::string start = std::string("\177ELF\2\1\1\x33\7\0", 10);
  const std::string rest = number_bytes(2, 2) + number_bytes(190, 2) + number_bytes(118, 4);
  const std::string cubin = start + std::string(6, '\0') + rest;
  const std::string lz4 = "\xA2" + start + number_bytes(1, 2) + "\x80" + rest;
  std::string noted = cubin + "Cuda compilation tools, release 13.1, V13.1.80";
  noted[8] = 8;
  EXPECT_EQ(compilers_in(fatbin_of(2, 0x10007, 0, cubin)), "CUDA 11.8");
  EXPECT_EQ(compilers_in(fatbin_of(2, 0x10007, 0x2000, lz4)), "CUDA 11.8");
  EXPECT_EQ(compilers_in(fatbin_of(2, 0x10008, 0, noted)), "CUDA 13.1");
  EXPECT_EQ(compilers_in(fatbin_of(2, 0x10008, 0x8000, "zstd")), "CUDA 13 or newer");
  EXPECT_EQ(compilers_in(fatbin_of(1, 0x80008, 0x2000, "ptx")), "CUDA 12");
  // As Clang 22 writes it for CUDA 13.
  const std::string entries =
      fatbin_of(1, 0x80008, 0, "ptx").substr(16) + fatbin_of(2, 0x10008, 0, noted).substr(16);
  EXPECT_EQ(
      compilers_in(number_bytes(0x00100001BA55ED50, 8) + number_bytes(entries.size(), 8) + entries),
      "CUDA 13.1");
  Chance chance(17);
  for (int i = 0; i < 40; ++i) {
    const std::string before((size_t{256} << 10) - 20 + static_cast<size_t>(i), 'x');
    EXPECT_EQ(compilers_in(before + fatbin_of(2, 0x10007, 0, cubin)), "CUDA 11.8");
  }
  for (int i = 0; i < 3000; ++i)
    EXPECT_LT(compilers_in(chance.mutated(fatbin_of(2, 0x10007, 0x2000, lz4))).size(), 60U);
}

TEST(CommandLine, SplitsWhatAShellQuoted) {
  Chance chance(18);
  for (int i = 0; i < 500; ++i) {
    Strings words(1 + chance.below(4));
    Strings quoted;
    for (std::string& word : words)
      quoted.push_back(
          shell_quote(word = "-" + chance.text(os::windows ? "a \"$" : "a '\"\\$\n", 8)));
    EXPECT_EQ(split_arguments(join(quoted, " ")), words);
  }
}

TEST(CommandLine, KnowsACompileFromALink) {
  const auto shape = [](const char* line) { return shape_of(split(line, " ")); };
  EXPECT_EQ(shape("ccache c++ -MD -MF a.d -o a.o -c a.cpp").dependency_file, "a.d");
  EXPECT_FALSE(shape("nvcc -dc a.cu -o a.o").links);
  EXPECT_EQ(shape("x86_64-linux-gnu-gcc-12 a.c -lcudart").output, "a.out");
  EXPECT_FALSE(shape("g++ --version").links);
  EXPECT_FALSE(shape("cmake -E rm -f liba.a").links);
  EXPECT_TRUE(shape("/usr/bin/gcc-ar-12 qc liba.a a.o").tool == StepShape::Tool::archiver);
  EXPECT_EQ(shape("cc1plus -quiet -MD a.d a.cpp -o a.s").dependency_file, "a.d");
  EXPECT_EQ(shape("gcc -oapp a.c").output, "app");
}

PinRules some_rules(const Path& folder) {
  return {.title = "CUDA 12.9.1",
          .cuda = v("12.9.1"),
          .folder = folder,
          .root = folder,
          .include = folder / "include",
          .libraries = folder / "lib64",
          .runtime = folder / "lib64",
          .nvcc = folder / "bin" / "nvcc",
          .host_compiler = folder.parent_path() / "gcc-11-x" / "bin" / "g++",
          .nvcc_host = folder / "host" / "g++",
          .blocking_headers = {},
          .header_view = {},
          .driver_stubs = {},
          .gcc_hooks = folder.parent_path() / ".state" / "hooks" / "gcc",
          .clang_shims = {},
          .root_variables = {"CUDA_HOME"},
          .parts = {{"cudart", "", false, {}, {"cuda_runtime.h", "cuda_runtime_api.h"}, {"cudart"}},
                    {"nccl", "add nccl to COMPONENTS", true, {"nccl"}, {"nccl.h"}, {"nccl"}}}};
}

TEST_F(InFolder, RulesFollowAProjectThatMoves) {
  const Path moved = folder / "moved" / "12.9.1-x";
  EXPECT_TRUE(PinRules::parse(some_rules(folder / "a b" / "12.9.1-x").text(), moved) ==
              some_rules(moved));
}

TEST_F(InFolder, PinningTheEnvironmentTwiceChangesNothingMore) {
  for (const char* name : {"cuda_runtime.h", "cuda_runtime_api.h"})
    write_file(folder / "other" / name, "");
  const std::string other = (folder / "other").generic_string();
  const PinRules rules = some_rules(folder / "pin");
  const FileClassifier classifier(rules, {});
  for (const BuildPhase phase : {BuildPhase::configure, BuildPhase::step, BuildPhase::commands}) {
    StringMap variables{{"PATH", "bin"},
                        {"CPATH", "mine" + (os::path_separator + other)},
                        {"NVCC_APPEND_FLAGS", "-ccbin g++ -DA -I\"" + other + "\""}};
    for (const auto& [name, value] : pinned_environment(classifier, variables, phase))
      variables[name] = value;
    EXPECT_EQ(variables["CPATH"], "mine");
    EXPECT_EQ(variables["NVCC_APPEND_FLAGS"], "-DA");
    EXPECT_TRUE(variables["CPLUS_INCLUDE_PATH"].ends_with(other));
    EXPECT_EQ(pinned_environment(classifier, variables, phase), StringMap());
  }
}

}  // namespace
}  // namespace provision
