#include "host/trial.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/report.hpp"
#include "base/resource.hpp"
#include "host/candidates.hpp"
#include "host/environment.hpp"

namespace provision {
namespace {

// With -v, nvcc prints each step behind "#$ " before it runs it.
std::string failed_step(const Outcome& outcome) {
  const size_t last = outcome.err.rfind("#$ ");
  if (last == std::string::npos) return "nvcc";
  const Strings words = split(outcome.err.substr(last + 3, 200), " \"\n");
  return words.empty() ? "nvcc" : Path(words[0]).stem().string();
}

std::string first_complaint(const Outcome& outcome) {
  Strings lines = split(outcome.err + "\n" + outcome.out, "\n");
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with('#') && !line.starts_with("#error");
  });
  for (const std::string& line : lines) {
    if (has_text(line, "error") || has_text(line, "fatal"))
      return line.substr(has_text(line, "#error") ? line.find("#error") : 0, 300);
  }
  return lines.empty() ? fmt::format("it exited with status {}", outcome.status) : lines.back();
}

}  // namespace

Outcome run_nvcc(const Toolkit& toolkit, const Path& host_compiler, const Strings& arguments,
                 const Path& folder) {
  Strings words{toolkit.nvcc.string(), "-ccbin", host_compiler.string(),
                "-Wno-deprecated-gpu-targets"};
  append(words, user_allowances());
  append(words, arguments);
  return run({words, nvcc_environment(), folder});
}

bool is_glibc_clash(const std::string& objection) {
  return has_text(objection, "exception specification is incompatible");
}

std::string Trial::objection_to(const HostCompiler& compiler) {
  const std::string_view source = resource("provider/host/check.cu");
  const std::string whose =
      compiler.supplied_folder.empty() ? compiler_fingerprint(compiler.path) : compiler.identity();
  const std::string key = "trial-" + short_id({toolkit_id_, whose, std::string(source),
                                               os::glibc_version(), join(user_allowances())});
  if (const auto known = facts_.get(key)) return text_at(*known, "objection");

  const Toolkit toolkit = toolkit_();
  const report::Task task("Trying " + compiler.title());
  const Scratch scratch(work_folder_);
  refresh_file(scratch.path() / "check.cu", source);
  Strings arguments{"-v", "-c", "check.cu", "-o", "check.o"};
  // Some pairs get through the library in nvcc's default dialect, and not in the one projects use.
  if (compiler.family != "msvc")
    arguments.emplace_back(cuda_.part(0) < 11 ? "-std=c++11" : "-std=c++17");
  const Outcome outcome = run_nvcc(toolkit, compiler.path, arguments, scratch.path());
  std::string objection = outcome.ok() ? "" : first_complaint(outcome);

  const std::string step = failed_step(outcome);
  const bool died = outcome.crashed || outcome.status == 126 || outcome.status == 127 ||
                    (outcome.status > 128 && outcome.status < 160);
  if (has_text(outcome.err, "No space left")) {
    throw fs::filesystem_error("cannot compile in", work_folder_,
                               std::make_error_code(std::errc::no_space_on_device));
  }
  if (!outcome.ok() && (step == "ptxas" || step == "fatbinary" ||
                        (died && contains(Strings{"nvcc", "cicc", "cudafe++"}, step)))) {
    throw Error(
        fmt::format("CUDA {} is broken: its {} fails", cuda_.str(), step), objection,
        "run `cuda-provision verify --repair`; if the archive itself is bad, check the mirror");
  }
  // Other failures may pass, as when the user installs the missing headers.
  const bool lasts = has_text(objection, "unsupported") || has_text(objection, "): error");
  if (objection.empty() || lasts) facts_.put(key, {{"objection", objection}});
  return objection;
}

}  // namespace provision
