#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/version.hpp"

namespace provision {

using testing::HasSubstr;

inline Version v(std::string_view text) { return Version::leading(text); }
inline void PrintTo(const Version& version, std::ostream* out) { *out << version.str(); }

// The whole text of the error that the action throws; empty if it throws none.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return join({error.what(), error.cause, error.hint}, "\n");
  }
  return {};
}

// The same sequence on every platform, unlike the standard distributions.
class Chance {
 public:
  explicit Chance(unsigned seed) : engine_(seed) {}
  size_t below(size_t limit) { return engine_() % limit; }
  int number(int limit) { return static_cast<int>(below(static_cast<size_t>(limit))); }
  std::string text(std::string_view alphabet, size_t longest) {
    std::string result(below(longest + 1), ' ');
    for (char& c : result) c = alphabet[below(alphabet.size())];
    return result;
  }
  // A few bytes changed, and perhaps the end cut off.
  std::string mutated(std::string bytes) {
    for (size_t i = below(4); i > 0; --i)
      bytes[below(bytes.size())] = static_cast<char>(below(256));
    return below(3) == 0 ? bytes.substr(0, below(bytes.size())) : bytes;
  }

 private:
  std::mt19937 engine_;
};

class InFolder : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { remove_tree(folder); }

  const Path folder = fs::temp_directory_path() / ("cuda-provision-" + random_id());
};

}  // namespace provision
