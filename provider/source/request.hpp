#pragma once

#include <string>
#include <vector>

#include "base/os.hpp"
#include "base/platform.hpp"
#include "base/version.hpp"

namespace provision {

// What a project asks for, in one spelling. It names the entry in the lock.
struct Request {
  std::string cuda;    // a version, latest or auto
  std::string cudnn;   // the same, or empty
  Strings components;  // sorted; a product may carry a version, as in nccl=2.27
  std::string platform;
  size_t archives = 0;  // how many files the user supplies

  bool operator==(const Request&) const = default;

  // Empty for latest and auto.
  [[nodiscard]] Version cuda_version() const { return Version::leading(cuda); }
  // The components of the toolkit and the products, without versions.
  [[nodiscard]] Strings component_names() const;
  // Empty when any will do.
  [[nodiscard]] Version product_version(const std::string& product) const;
  // As flags of the command, ready to paste.
  [[nodiscard]] std::string flags() const;
};

// Checks what the user typed, and gives it the one spelling.
Request make_request(const std::string& cuda, const std::string& cudnn, const Strings& components,
                     const std::string& platform, size_t archives = 0);

[[noreturn]] void throw_unknown_component(const std::string& name);

}  // namespace provision
