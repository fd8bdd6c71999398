#include <gmock/gmock.h>

#include <cstdio>
#include <thread>

#include "base/os.hpp"

// The tests of child processes run this program itself, which every platform has.
int main(int argc, char** argv) {
  const provision::Strings words(argv + 1, argv + argc);
  if (words.empty() || words[0] != "as-child") {
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
  }
  if (provision::contains(words, "sleep")) std::this_thread::sleep_for(std::chrono::seconds(60));
  std::fputs(provision::join(words, "|").c_str(), stdout);
  std::fputs(provision::os::env("CHILD_VARIABLE").c_str(), stderr);
  return 3;
}
