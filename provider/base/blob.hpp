// Blob is random access to bytes that may be in a file, in memory, or still downloading.

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/os.hpp"

namespace provision {

// Several threads may read a blob at any offset. A read waits for bytes that are still downloading.
class Blob {
 public:
  Blob() = default;
  Blob(const Blob&) = delete;
  Blob& operator=(const Blob&) = delete;
  virtual ~Blob() = default;

  // Returns 0 only at the end.
  virtual size_t read_at(uint64_t offset, std::span<char> into) = 0;
  virtual uint64_t size() = 0;

  // Returns fewer than `count` bytes only at the end.
  std::string read(uint64_t offset, size_t count);
  void for_each_chunk(const std::function<void(std::string_view)>& use);
};

class FileBlob : public Blob {
 public:
  explicit FileBlob(const Path& path) : file_(path, os::File::Mode::read) {}
  size_t read_at(uint64_t offset, std::span<char> into) override {
    return file_.read_at(offset, into);
  }
  uint64_t size() override { return file_.size(); }

 private:
  os::File file_;
};

class MemoryBlob : public Blob {
 public:
  explicit MemoryBlob(std::string bytes) : bytes_(std::move(bytes)) {}
  size_t read_at(uint64_t offset, std::span<char> into) override {
    return offset < bytes_.size() ? bytes_.copy(into.data(), into.size(), offset) : 0;
  }
  uint64_t size() override { return bytes_.size(); }

 private:
  std::string bytes_;
};

}  // namespace provision
