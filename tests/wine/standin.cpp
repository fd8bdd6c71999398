// Stands in for Microsoft's vswhere, MSBuild, cl, link, lib, rc and mt, by the name that it is
// given. It compiles nothing. It answers as they do, and adds a line on each call to the file in
// STANDIN_LOG.

#include <windows.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string variable(const wchar_t* name) {
  const wchar_t* value = _wgetenv(name);
  return value == nullptr ? "" : fs::path(value).string();
}

fs::path own_path() {
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size())));
  return name;
}

std::string read_file(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

// Microsoft's tools read a response file in the machine's code page, unless it is marked as UTF-8.
std::wstring read_response_file(const fs::path& file) {
  std::string bytes = read_file(file);
  std::replace_if(
      bytes.begin(), bytes.end(), [](char c) { return c == '\r' || c == '\n'; }, ' ');
  if (bytes.starts_with("\xEF\xBB\xBF")) return fs::path(bytes.substr(3)).native();
  std::wstring text(bytes.size(), L'\0');
  const int size = static_cast<int>(bytes.size());
  text.resize(MultiByteToWideChar(CP_ACP, 0, bytes.data(), size, text.data(), size));
  return text;
}

void add_words(const std::wstring& line, Words& words) {
  int count = 0;
  wchar_t** parts = CommandLineToArgvW(line.c_str(), &count);
  for (int i = 1; i < count; ++i) {
    std::string word = fs::path(parts[i]).string();
    if (word.starts_with('@')) {
      add_words(L"program " + read_response_file(word.substr(1)), words);
    } else {
      if (word.starts_with('/')) word[0] = '-';
      words.push_back(word);
    }
  }
}

// What follows the first of these options, in the same word or else in the next.
std::string option(const Words& words, const Words& names) {
  for (size_t i = 0; i < words.size(); ++i) {
    for (const std::string& name : names) {
      if (words[i] == name && i + 1 < words.size()) return words[i + 1];
      if (words[i].starts_with(name)) return words[i].substr(name.size());
    }
  }
  return {};
}

bool has(const Words& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

Words files_in(const Words& words, const char* endings) {
  Words files;
  std::copy_if(words.begin(), words.end(), std::back_inserter(files), [&](const std::string& word) {
    return !word.starts_with('-') && std::regex_search(word, std::regex(endings));
  });
  return files;
}

void log_call(const fs::path& self, const Words& words) {
  std::string line = self.string() + "\t" + variable(L"INCLUDE") + "\t" + variable(L"LIB");
  for (const std::string& word : words) line += "\t" + word;
  line += "\n";
  // One write, as calls overlap.
  HANDLE log = CreateFileW(fs::path(variable(L"STANDIN_LOG")).c_str(), FILE_APPEND_DATA,
                           FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_ALWAYS, 0, nullptr);
  DWORD written = 0;
  WriteFile(log, line.data(), static_cast<DWORD>(line.size()), &written, nullptr);
  CloseHandle(log);
}

int vswhere(const fs::path& self, const Words& words) {
  const std::string instances = has(words, "-prerelease") ? "all" : "released";
  std::cout << read_file(self.parent_path() /
                         (instances + (has(words, "-property") ? ".txt" : ".json")));
  return 0;
}

// What stands for a preprocessed file. nvcc learns the compiler's version from one.
std::string preprocessed(const Words& words, const std::string& source,
                         const std::string& version) {
  const std::string number = "19" + version.substr(3, 2);
  if (source.find("__NV_MSC_VER") != std::string::npos) {
    return "__NV_MSC_VER " + number + "\n__NV_MSC_FULL_VER " + number + version.substr(6) +
           "\n__NV_MSVC_LANG 201703L\n__NV_CPLUSPLUS 199711L\n";
  }
  // This comes back in the file that nvcc then has compiled.
  return "#line 1 \"source.cu\"\nextern int nvcc_" + option(words, {"-D__CUDACC_VER_MAJOR__="}) +
         "_" + option(words, {"-D__CUDACC_VER_MINOR__="}) + ";\n";
}

// What stands for an object file: the strings for which CMake searches one.
std::string compiled(const std::string& source, const std::string& version) {
  const std::string common =
      "INFO:platform[Windows]\nINFO:arch[x64]\nINFO:standard_default[17]\n"
      "INFO:extensions_default[OFF]\nINFO:sizeof_dptr[08]\nINFO:byte_order[LITTLE_ENDIAN]\n";
  if (std::smatch nvcc; std::regex_search(source, nvcc, std::regex(R"(int nvcc_(\d+)_(\d+))"))) {
    return common + "INFO:compiler[NVIDIA]\nINFO:compiler_version[" + nvcc.format("$1.$2.0") +
           "]\nINFO:simulate[MSVC]\nINFO:simulate_version[" + version + "]\n";
  }
  if (source.find("INFO") == std::string::npos && source.find("info_") == std::string::npos)
    return "";
  return common + "INFO:compiler[MSVC]\nINFO:compiler_version[" + version + "]\n";
}

// By the limit in the toolkit's own header.
bool is_too_new(const Words& words, const std::string& version) {
  return std::any_of(words.begin(), words.end(), [&](const std::string& word) {
    const std::string header =
        word.starts_with("-I") ? read_file(word.substr(2) + "/crt/host_config.h") : "";
    std::smatch limit;
    return std::regex_search(header, limit, std::regex(R"(\|\| _MSC_VER >= 19(\d\d))")) &&
           version.substr(3, 2) >= limit.str(1);
  });
}

int link_objects(const Words& words) {
  std::string text = "\n";
  for (const std::string& object : files_in(words, R"(\.obj$)")) text += read_file(object);
  const std::string output = option(words, {"-out:", "-OUT:", "-fo", "-Fe"});
  if (output.find("sanity") != std::string::npos) {
    // Meson runs this program. Under that name, a copy of ourselves succeeds.
    fs::copy_file(own_path(), fs::path(output), fs::copy_options::overwrite_existing);
  } else if (!output.empty()) {
    std::ofstream(fs::path(output)) << text;
  }
  return 0;
}

int compile(const fs::path& self, const Words& words) {
  const fs::path toolset = self.parent_path().parent_path().parent_path().parent_path();
  const std::string version = "19" + toolset.filename().string().substr(2);
  if (!has(words, "-nologo")) {
    std::cerr << "Microsoft (R) C/C++ Optimizing Compiler Version " << version << " for "
              << self.parent_path().filename().string() << "\n";
  }
  const Words sources = files_in(words, R"(\.(c|cu|cpp|cxx|ii|stub)$)");
  if (sources.empty()) return link_objects(words);
  if (!fs::exists(sources[0])) {
    std::cout << "c1xx: fatal error C1083: Cannot open source file: '" << sources[0] << "'\n";
    return 2;
  }
  // The file from which nvcc learns the compiler's version includes no header.
  const bool needs_headers = read_file(sources[0]).find("__NV_MSC_VER") == std::string::npos;
  if (needs_headers && !variable(L"INCLUDE").starts_with(toolset.string())) {
    std::cout << sources[0] << "(1): fatal error C1034: no include path set for this toolset\n";
    return 2;
  }
  if (has(words, "-D__CUDACC__") && is_too_new(words, version)) {
    std::cerr << "host_config.h(1): fatal error C1189: #error: unsupported Microsoft Visual Studio "
                 "version\n";
    return 2;
  }
  if (has(words, "-E")) {
    std::cout << preprocessed(words, read_file(sources[0]), version);
    return 0;
  }
  // Meson learns from this file which words stand before a header's name.
  if (has(words, "-showIncludes") && sources[0].starts_with("incdetect"))
    std::cout << "Note: including file: C:\\incdetect2\n";
  const std::string object = option(words, {"-Fo"});
  std::ofstream(object.empty() ? fs::path(sources[0]).stem() += ".obj" : fs::path(object))
      << compiled(read_file(sources[0]), version);
  return has(words, "-c") ? 0 : link_objects(words);
}

std::string first_match(const std::string& text, const char* pattern) {
  std::smatch found;
  return std::regex_search(text, found, std::regex(pattern)) ? found.str(1) : "";
}

// Answers the small projects with which CMake learns about its compilers.
int msbuild(const fs::path& self, const Words& words) {
  const fs::path instance = self.parent_path().parent_path().parent_path().parent_path();
  const fs::path project = words.at(0);
  const std::string text = read_file(project);
  const std::string imported = first_match(text, R"re("([^"]+VCToolsVersion[0-9.]+)props")re");
  const std::string toolset = first_match(
      read_file(imported.empty()
                    ? instance / "VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt"
                    : fs::path(imported + "txt")),
      "([0-9.]+)");
  const std::string cuda = first_match(text, "<CudaToolkitCustomDir>([^<]+)");
  const std::string compiler =
      (instance / "VC/Tools/MSVC" / toolset / "bin/Hostx64/x64/cl.exe").string();
  std::cout << "\nVCTargetsPath=" << instance.string() << "\nCMAKE_C_COMPILER=" << compiler
            << "\nCMAKE_CXX_COMPILER=" << compiler << "\nCMAKE_CUDA_COMPILER=" << cuda
            << "\\bin\\nvcc.exe\n";
  std::cout
      << "#$ LIBRARIES= /LIBPATH:lib\n#$ cicc -arch compute_75\nlink.exe /OUT:CompilerIdCUDA.exe\n";
  const std::string program =
      compiled(text.find("<CudaCompile Include") == std::string::npos ? "INFO" : "int nvcc_13_0",
               "19" + toolset.substr(2));
  const bool is_try_compile = project.string().starts_with("cmTC");
  if (is_try_compile) fs::create_directory("Debug");
  std::ofstream(fs::path(is_try_compile ? "Debug" : ".") / (project.stem() += ".exe")) << program;
  return 0;
}

}  // namespace

int main() try {
  const fs::path self = own_path();
  Words words;
  add_words(GetCommandLineW(), words);
  if (self.stem().string().starts_with("sanity")) return 0;
  log_call(self, words);
  if (self.stem() == "vswhere") return vswhere(self, words);
  if (self.stem() == "MSBuild") return msbuild(self, words);
  if (has(words, "-?") || has(words, "--version"))
    std::cout << "Microsoft (R) Tool Version 14.00 for x64\n  /MACHINE:{X64}\n";
  return self.stem() == "cl" ? compile(self, words) : link_objects(words);
} catch (const std::exception& problem) {
  std::cerr << problem.what() << "\n";
  return 3;
}
