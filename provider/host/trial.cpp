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

}  // namespace

std::string first_compile_error(const Outcome& outcome) {
  Strings lines = split(outcome.err + "\n" + outcome.out, "\n");
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with('#') && !line.starts_with("#error");
  });
  for (const std::string& line : lines) {
    // With the punctuation, as a folder's name may hold these words too.
    if (glob_match_any({"*#error*", "*error:*", "*: error *", "*fatal error*", "* fatal *:*"},
                       line))
      return line.substr(has_text(line, "#error") ? line.find("#error") : 0, 300);
  }
  return lines.empty() ? fmt::format("it exited with status {}", outcome.status) : lines.back();
}

Outcome run_nvcc(const Toolkit& toolkit, const Path& host_compiler, const Strings& arguments,
                 const Path& folder) {
  Strings words{toolkit.nvcc.string(), "-ccbin", host_compiler.string(),
                "-Wno-deprecated-gpu-targets"};
  append(words, user_allowances());
  append(words, arguments);
  return run({words, nvcc_environment(), folder});
}

bool fails_in_c_library(const std::string& output, const Path& toolkit_root) {
  // The trial includes only standard headers, so what is not the toolkit's, the compiler's or the
  // C++ library's is the C library's.
  const auto is_c_library_header = [&](const std::string& text) {
    const Path path = Path(text).lexically_normal();
    return has_text(path.filename().string(), ".h") && !is_inside(path, toolkit_root) &&
           !glob_match_any({"*/c++/*", "*/lib*/gcc*/*", "*/clang/*", "*/crt/*"},
                           path.generic_string());
  };
  const Strings lines = split(output, "\n");
  return std::any_of(lines.begin(), lines.end(), [&](const std::string& line) {
    const size_t error = line.find(": error");
    if (error == std::string::npos || line.starts_with('#')) return false;
    // As in: a.h(12): error: ... previous function "f" (declared at line 3 of b.h)
    const std::string earlier_place = text_after(text_after(line, "declared at ", ""), " of ", "");
    return is_c_library_header(line.substr(0, error)) || is_c_library_header(earlier_place);
  });
}

std::optional<Objection> Trial::objection_to(const HostCompiler& compiler) {
  const std::string_view source = resource("provider/host/check.cu");
  const std::string whose =
      compiler.supplied_folder.empty() ? compiler_fingerprint(compiler.path) : compiler.identity();
  const std::string key = "trial-" + short_id({toolkit_id_, whose, std::string(source),
                                               os::glibc_version(), join(user_allowances())});
  if (const auto known = facts_.get(key)) {
    const Objection objection{text_at(*known, "objection"), known->value("in_c_library", false)};
    return objection.message.empty() ? std::nullopt : std::optional(objection);
  }

  const Toolkit toolkit = toolkit_();
  const report::Task task("Trying " + compiler.title());
  const Scratch scratch(work_folder_);
  refresh_file(scratch.path() / "check.cu", source);
  Strings arguments{"-v", "-c", "check.cu", "-o", "check.o"};
  // Some pairs get through the library in nvcc's default dialect, and not in the one projects use.
  if (compiler.family != CompilerFamily::msvc)
    arguments.emplace_back(cuda_.part(0) < 11 ? "-std=c++11" : "-std=c++17");
  if (!compiler.supplied_folder.empty()) arguments.emplace_back("-DSUPPLIED");
  const Outcome outcome = run_nvcc(toolkit, compiler.path, arguments, scratch.path());
  if (outcome.ok()) {
    facts_.put(key, Json::object());
    return std::nullopt;
  }
  Objection objection{first_compile_error(outcome),
                      fails_in_c_library(outcome.err + "\n" + outcome.out, toolkit.root)};

  const std::string step = failed_step(outcome);
  const bool died = outcome.crashed || outcome.status == 126 || outcome.status == 127 ||
                    (outcome.status > 128 && outcome.status < 160);
  if (has_text(outcome.err, "No space left")) {
    throw fs::filesystem_error("cannot compile in", work_folder_,
                               std::make_error_code(std::errc::no_space_on_device));
  }
  if (step == "ptxas" || step == "fatbinary" ||
      (died && contains(Strings{"nvcc", "cicc", "cudafe++"}, step))) {
    throw Error(
        fmt::format("CUDA {} is broken: its {} fails", cuda_.str(), step), objection.message,
        "run `cuda-provision verify --repair`; if the archive itself is bad, check the mirror");
  }
  // Other failures may pass, as when the user installs the missing headers.
  if (has_text(objection.message, "unsupported") || has_text(objection.message, "): error"))
    facts_.put(key, {{"objection", objection.message}, {"in_c_library", objection.in_c_library}});
  return objection;
}

}  // namespace provision
