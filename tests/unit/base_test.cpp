#include "base/certificates.hpp"
#include "base/elf.hpp"
#include "base/elf_writer.hpp"
#include "base/json.hpp"
#include "base/parallel.hpp"
#include "base/platform.hpp"
#include "base/process.hpp"
#include "base/temporary_folder.hpp"
#include "support.hpp"

namespace provision {
namespace {

TEST(Version, ComparesPartByPart) {
  EXPECT_TRUE(v("9.1").covers(v("9.1.1")));
  EXPECT_FALSE(v("9.1").covers(v("9.10.2")));
  EXPECT_LT(v("9.9"), v("9.10"));
  EXPECT_EQ(v("11.8.89~11.8.0-5").str(), "11.8.89");
  for (const char* bad : {"", "11.", ".8", "11..8", "1.-2", "11.8a", "99999999999"})
    EXPECT_FALSE(Version::parse(bad)) << bad;
}

TEST(Version, PrintsWhatItParses) {
  Chance chance(1);
  for (int i = 0; i < 5000; ++i) {
    const std::string text = chance.text("0123456789...-x", 12);
    const Version leading = v(text);
    EXPECT_EQ(Version::parse(leading.str()).value_or(Version()), leading) << text;
    EXPECT_EQ(Version::parse(text).value_or(leading), leading) << text;
    EXPECT_TRUE(leading.first(chance.below(4)).covers(leading)) << text;
  }
}

TEST(Text, GlobAgreesWithItsDefinition) {
  const std::function<bool(std::string_view, std::string_view)> slowly =
      [&](std::string_view pattern, std::string_view text) {
        if (pattern.empty()) return text.empty();
        if (pattern[0] == '*')
          return slowly(pattern.substr(1), text) ||
                 (!text.empty() && slowly(pattern, text.substr(1)));
        return !text.empty() && pattern[0] == text[0] && slowly(pattern.substr(1), text.substr(1));
      };
  Chance chance(2);
  for (int i = 0; i < 5000; ++i) {
    const std::string pattern = chance.text("ab*", 6);
    const std::string text = chance.text("ab", 7);
    EXPECT_EQ(glob_match(pattern, text), slowly(pattern, text)) << pattern << " " << text;
  }
}

TEST(Text, RedactsEveryPassword) {
  EXPECT_EQ(redact("https://me:p@ss@a/x and http://token@b/x@y, not me@c"),
            "https://***@a/x and http://***@b/x@y, not me@c");
  Chance chance(13);
  for (int i = 0; i < 2000; ++i) {
    const std::string password = chance.text("s1/@:#?%\\", 10);
    EXPECT_EQ(redact("at http://me:" + password + "@host/x now"), "at http://***@host/x now");
  }
}

TEST(Files, SafeNameStaysInside) {
  Chance chance(3);
  int accepted = 0;
  for (int i = 0; i < 5000; ++i) {
    const std::string name = chance.text("a../\\:", 8);
    if (!is_safe_relative(name)) continue;
    ++accepted;
    EXPECT_TRUE(is_inside(Path("/top/folder") / name, "/top/folder")) << name;
  }
  EXPECT_GT(accepted, 200);
}

TEST(Json, BracketsInStringsAreNotNesting) {
  EXPECT_EQ(parse_json("{\"a\": \"\\\"" + std::string(100, '[') + "\"}", "x", "").size(), 1U);
  EXPECT_THAT(error_of([] { parse_json(std::string(100, '['), "x", ""); }), HasSubstr("nesting"));
}

TEST(Platform, TellsJetsonFromArmServers) {
  EXPECT_EQ(Platform::detect(false, "aarch64", true).name, "linux-aarch64");
  EXPECT_EQ(Platform::detect(false, "aarch64", false).name, "linux-sbsa");
  EXPECT_EQ(Platform::detect(true, "aarch64", false).name, "windows-arm64");
}

// One loaded segment over the whole file, a dynamic table at 0x100 and its strings at 0x180.
std::string elf_with_soname(const std::string& soname) {
  std::string bytes(0x180, '\0');
  const auto put = [&](size_t at, std::initializer_list<int> values, size_t width) {
    for (const int value : values) {
      bytes[at] = static_cast<char>(value & 0xFF);
      bytes[at + 1] = static_cast<char>(value >> 8);
      at += width;
    }
  };
  bytes.replace(0, 6, "\177ELF\2\1");
  put(18, {62}, 2);
  put(32, {64}, 8);
  put(56, {2}, 2);
  put(64, {1, 0, 0, 0, 0x200, 0, 0, 2, 0x100, 0x100, 0, 48}, 8);
  put(0x100, {5, 0x180, 14, 1}, 8);
  return bytes + '\0' + soname + '\0';
}

std::string soname_in(const std::string& bytes) {
  MemoryBlob blob(bytes);
  return read_elf(blob).value_or(ElfInfo()).soname;
}

TEST(Elf, SonameIsAPlainFileNameOrNothing) {
  EXPECT_EQ(soname_in(elf_with_soname("libcudnn.so.8")), "libcudnn.so.8");
  EXPECT_EQ(soname_in(elf_with_soname("../libc.so.6")), "");
  Chance chance(4);
  for (int i = 0; i < 3000; ++i)
    EXPECT_FALSE(has_text(soname_in(chance.mutated(elf_with_soname("libx.so.1"))), "/"));
}

TEST(Elf, ForwardingLibraryReadsBackAsWritten) {
  Chance chance(21);
  for (int i = 0; i < 300; ++i) {
    ForwardingLibrary library{"libx.so.1", 62, Strings(chance.below(5)), chance.text("$a/:", 9),
                              Strings(chance.below(3))};
    for (Strings* names : {&library.needed, &library.versions}) {
      for (std::string& name : *names) name = chance.text("xso.1", 6) + "1";
    }
    const std::string bytes = library.bytes();
    MemoryBlob blob(bytes);
    EXPECT_EQ(soname_in(bytes), library.soname);
    EXPECT_EQ(read_elf_needs(blob).libraries, library.needed);
    EXPECT_EQ(read_elf_needs(blob).run_path, library.run_path);
    EXPECT_EQ(read_elf_versions(blob), library.versions);
    const std::string spoiled = chance.mutated(bytes);
    MemoryBlob spoiled_blob(spoiled);
    EXPECT_LE(read_elf_versions(spoiled_blob).size(), 1024U);
  }
}

TEST(Process, WordsAndVariablesArriveAsTheyAre) {
  const Strings words{"as-child", "a b", "", "\"q\"", R"(back\\"slash\)", "$HOME %PATH% *", "我的"};
  Command command{words, {{"CHILD_VARIABLE", "值"}}};
  command.words.insert(command.words.begin(), os::own_executable().string());
  const ProcessResult outcome = run(command);
  EXPECT_EQ(outcome.out, join(words, "|"));
  EXPECT_EQ(outcome.err, "值");
  EXPECT_EQ(outcome.status, 3);
}

TEST(Process, ReportsATimeOutAndAnAbsentProgram) {
  EXPECT_TRUE(
      run({{os::own_executable().string(), "as-child", "sleep"}, {}, {}, std::chrono::seconds(1)})
          .timed_out);
  EXPECT_EQ(run({{"no-such-program"}}).status, 127);
}

TEST_F(InFolder, LockExcludesUntilReleased) {
  auto first = FileLock::try_take(folder / "file");
  EXPECT_NE(first, nullptr);
  EXPECT_EQ(FileLock::try_take(folder / "file"), nullptr);
  first.reset();
  EXPECT_NE(FileLock::try_take(folder / "file"), nullptr);
}

TEST_F(InFolder, LockWhoseFileIsRemovedAfterwardsStillExcludes) {
  std::atomic<int> holders{0};
  run_parallel(2000, 4, [&](size_t /*turn*/) {
    const FileLock lock(folder / "busy", "the test", FileLock::Afterwards::remove_file);
    EXPECT_EQ(++holders, 1);
    std::this_thread::yield();
    --holders;
  });
  EXPECT_TRUE(list_folder(folder).empty());
}

TEST_F(InFolder, SweepSparesTheLiving) {
  const TemporaryFolder alive(folder);
  write_file(folder / "dead.owner", "");
  write_file(folder / "dead" / "file", "x");
  EXPECT_EQ(TemporaryFolder::sweep(folder), std::vector<Path>{alive.path()});
  EXPECT_FALSE(is_folder(folder / "dead"));
}

TEST_F(InFolder, SealedFileInALongUnicodePath) {
  const Path file = folder / "我的 project" / std::string(150, 'a') / std::string(150, 'b') / "é.h";
  write_file(file, "abc");
  EXPECT_FALSE(os::info(file).sealed);
  os::seal(file, false);
  EXPECT_TRUE(os::info(file).sealed);
  EXPECT_EQ(list_tree(folder), std::vector<Path>{file});
  EXPECT_EQ(sha256_of_file(file),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_F(InFolder, SystemsCertificatesAreFoundInEachDistributionsPlace) {
  if (os::windows) GTEST_SKIP() << "Windows has a certificate store";
  EXPECT_TRUE(system_certificate_bundle(folder).empty());
  for (const char* file : {"etc/ssl/ca-bundle.pem", "etc/pki/tls/certs/ca-bundle.crt",
                           "etc/ssl/certs/ca-certificates.crt"}) {
    write_file(folder / file, "certificates");
    EXPECT_EQ(system_certificate_bundle(folder), folder / file);
  }
}

}  // namespace
}  // namespace provision
