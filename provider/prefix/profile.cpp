#include "prefix/profile.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "guard/rules.hpp"

namespace provision {

std::string WrapperScript::script() const {
  std::string text = "#!/bin/sh\ncase $0 in */*) here=${0%/*} ;; *) here=. ;; esac\n";
  if (!library_folder.empty())
    text +=
        "export LD_LIBRARY_PATH=" + library_folder + "\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\n";
  return text + trim(fmt::format("exec {} \"$@\" {}", command, last_flags)) + "\n";
}

std::string WrapperScript::word_for(const std::string& relative_path) {
  return "\"$here\"/../" + shell_quote(relative_path);
}

void write_profile(const Path& root, const Platform& platform, const Path& host_compiler) {
  const char* separator = platform.windows() ? ";" : ":";
  std::string text = fmt::format(
      "TOP = $(_HERE_)/..\n"
      "CICC_PATH = $(TOP)/nvvm/bin\n"
      "NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice\n"
      "PATH += $(CICC_PATH){0}$(_HERE_){0}\n"
      "INCLUDES += \"-I$(TOP)/include\" $(_SPACE_)\n",
      separator);
  if (is_folder(root / "include" / "cccl")) {
    text += platform.windows()
                ? "INCLUDES += \"-I$(TOP)/include/cccl\" $(_SPACE_)\n"
                : "SYSTEM_INCLUDES += \"-isystem\" \"$(TOP)/include/cccl\" $(_SPACE_)\n";
  }
  if (platform.windows()) {
    text += "LIBRARIES =+ $(_SPACE_) \"/LIBPATH:$(TOP)/lib/x64\"\n";
  } else {
    text +=
        "LD_LIBRARY_PATH += $(TOP)/lib64:$(TOP)/nvvm/lib64:\n"
        "LIBRARIES =+ $(_SPACE_) \"-L$(TOP)/lib64\" \"-L$(TOP)/lib64/stubs\"\n";
  }
  if (!host_compiler.empty() && !platform.windows()) {
    // Without -ccbin, nvcc runs the gcc and g++ on its PATH. A compiler-bindir line would do the
    // same, but sccache misreads that line as a command.
    text += "PATH += $(TOP)/host:\n";
    const std::string program = host_compiler.is_absolute()
                                    ? shell_quote(host_compiler.string())
                                    : WrapperScript::word_for(host_compiler.string());
    for (const char* name : {"gcc", "g++"})
      refresh_file(root / "host" / name,
                   WrapperScript{WrapperScript::word_for(guard_program("").generic_string()) +
                                 " run " + program}
                       .script(),
                   true);
  }
  refresh_file(root / "bin" / "nvcc.profile", text);
}

void require_usable_path(const Path& prefix_folder) {
  const std::string path = prefix_folder.relative_path().generic_string();
  const size_t at = path.find_first_of("$:,;\"`\\\n");
  if (at == std::string::npos) return;
  throw Error(
      fmt::format("cannot put a toolkit in {}", prefix_folder.string()),
      fmt::format("the path has the character '{}', which breaks nvcc or a program's run path",
                  path[at]),
      "set PREFIX (--prefix for the command) to a folder without it");
}

}  // namespace provision
