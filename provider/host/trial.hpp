#pragma once

#include <functional>

#include "base/process.hpp"
#include "prefix/installation.hpp"
#include "store/facts.hpp"

namespace provision {

// Runs the toolkit's nvcc in `folder` with that host compiler and nothing from the environment.
Outcome run_nvcc(const Toolkit& toolkit, const HostCompiler& compiler, const Strings& arguments,
                 const Path& folder);

// The line of a failed compile that says most.
std::string first_compile_error(const Outcome& outcome);

// Why nvcc does not accept a compiler.
struct Objection {
  std::string message;
  bool in_c_library = false;  // an error lies in the C library's headers, so older ones may do
};

// Whether an error in nvcc's output lies in a header of the C library, or contradicts one.
bool fails_in_c_library(const std::string& output, const Path& toolkit_root);

// The same for all pins with the same nvcc.
std::string toolkit_id_of(const Installation& installation);
// The part of a pin that nvcc needs.
Pin core_of(const Pin& pin, const Platform& platform);

// The arguments with which nvcc makes `kernel_object` of the smoke test's kernel. It writes the
// source.
constexpr const char* kernel_object = os::windows ? "trial.obj" : "trial.o";
Strings prepare_kernel_compile(const Version& cuda, const Architectures& architectures,
                               const Path& folder);
// The name among the facts of that object, if a trial of the compiler has made it.
std::string kernel_fact_name(const Installation& installation, const HostCompiler& compiler);

// Lets a real compile say whether nvcc accepts a compiler, and remembers the answer.
class Trial {
 public:
  // `toolkit` is asked for only when a compile is needed.
  Trial(std::function<Toolkit()> toolkit, const Installation& installation, Path work_folder,
        Facts& facts)
      : toolkit_(std::move(toolkit)),
        installation_(installation),
        work_folder_(std::move(work_folder)),
        facts_(facts) {}

  // Nothing if it is accepted. Throws if the toolkit itself is broken.
  std::optional<Objection> objection_to(const HostCompiler& compiler);
  [[nodiscard]] const Path& work_folder() const { return work_folder_; }

 private:
  std::function<Toolkit()> toolkit_;
  const Installation& installation_;
  Path work_folder_;
  Facts& facts_;
};

}  // namespace provision
