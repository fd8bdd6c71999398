#include <sys/stat.h>
#include <zlib.h>

#include <chrono>
#include <filesystem>
#include <future>
#include <string>

std::string checksum(const std::string& text) {
  auto crc = std::async(std::launch::async, [&] {
    return crc32(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
  });
  crc.wait_for(std::chrono::minutes(1));
  return std::to_string(crc.get());
}

// The path comes from another compiler, and `struct stat` from headers that may not be the
// system's.
bool sizes_agree(const std::filesystem::path& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 &&
         std::filesystem::file_size(file) == static_cast<uintmax_t>(status.st_size);
}
