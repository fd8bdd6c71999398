#include "flow/torch_environment.hpp"

#include <fmt/format.h>

#include "host/candidates.hpp"

namespace provision {
namespace {

// As in 8.0;9.0a+PTX.
std::string torch_architecture_list(const Architectures& architectures) {
  Strings names;
  for (const Architecture& architecture : architectures) {
    add_once(names, fmt::format("{}.{}{}{}", architecture.number / 10, architecture.number % 10,
                                architecture.suffix, architecture.ptx ? "+PTX" : ""));
  }
  return join(names, ";");
}

}  // namespace

StringMap variables_for_torch(const Installation& installation, bool architectures_were_chosen,
                              LazyDriver& driver) {
  StringMap variables;
  if (!installation.entry.request.cuda.is_torch()) return variables;
  // PyTorch refuses a CXX that is too new for the CUDA, and uses CC as nvcc's host compiler.
  const Path& host = installation.compiler.path;
  if (!os::windows && !host.empty() && host != default_compiler(installation.platform()))
    variables = {{"CXX", host.string()}, {"CC", ""}};
  // Without this variable, PyTorch builds for this machine's GPUs, and fails if there are none.
  constexpr const char* list = "TORCH_CUDA_ARCH_LIST";
  if (architectures_were_chosen ||
      (os::env(list).empty() && driver.get().state != Driver::State::ok))
    variables[list] = torch_architecture_list(installation.architectures);
  return variables;
}

}  // namespace provision
