#include "scan/torch.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "scan/includes.hpp"

namespace provision {
namespace {

std::string option_or_variable(const StringMap& options, const std::string& name) {
  return options.contains(name) ? options.at(name) : os::env(name);
}

// `path` may be libtorch's top folder, or any folder down to the one with TorchConfig.cmake.
Path libtorch_around(Path path) {
  for (const char* level : {"Torch", "cmake", "share"}) {
    if (path.filename() == level) path = path.parent_path();
  }
  const bool is_libtorch = is_file(path / "share" / "cmake" / "Torch" / "TorchConfig.cmake") ||
                           glob_match("*.*+c*", read_project_file(path / "build-version"));
  return is_libtorch ? path : Path();
}

Error wrong_torch_setting(const std::string& name, const std::string& value, const char* what) {
  return {"cannot find PyTorch", name + " names " + value + ", which is no " + what,
          "correct it, or unset it"};
}

Path named_libtorch(const Path& project, const StringMap& options) {
  for (const char* name : {"Torch_DIR", "Torch_ROOT", "LIBTORCH"}) {
    const std::string place = option_or_variable(options, name);
    if (place.empty()) continue;
    if (Path folder = libtorch_around(normal_path(project / place)); !folder.empty()) return folder;
    throw wrong_torch_setting(name, place, "libtorch");
  }
  Strings places;
  for (const char* name : {"CMAKE_PREFIX_PATH", "cmake_prefix_path"})
    append(places, split(options.contains(name) ? options.at(name) : "", ";,"));
  append(places, split(os::env("CMAKE_PREFIX_PATH"), os::path_separator));
  append(places, {"libtorch", "third_party/libtorch"});
  for (const std::string& place : places) {
    if (Path folder = libtorch_around(normal_path(project / place)); !folder.empty()) return folder;
  }
  return {};
}

Path active_python(const StringMap& options) {
  for (const char* name : {"Python_EXECUTABLE", "Python3_EXECUTABLE", "PYTHON_EXECUTABLE"}) {
    if (!options.contains(name) || options.at(name).empty()) continue;
    if (Path program = find_program(options.at(name)); is_file(program)) return program;
    throw wrong_torch_setting(name, options.at(name), "program");
  }
  Strings names;
  if (const Path environment = os::env("VIRTUAL_ENV"); !environment.empty())
    names.push_back((environment / (os::windows ? "Scripts/python.exe" : "bin/python")).string());
  append(names, os::windows ? Strings{"python"} : Strings{"python3", "python"});
  for (const std::string& name : names) {
    if (Path program = find_program(name); is_file(program)) return program;
  }
  return {};
}

Path torch_of_python(const Path& python) {
  // Ignore the current folder, where a checkout of PyTorch's sources would be mistaken for the
  // package.
  constexpr const char* script =
      "import sys; sys.path[:] = filter(None, sys.path); import importlib.util as util; "
      "print('torch=' + list(util.find_spec('torch').submodule_search_locations)[0])";
  const ProcessResult outcome = run({{python.string(), "-B", "-c", script},
                                     {{"PYTHONIOENCODING", "utf-8"}},
                                     {},
                                     std::chrono::seconds(60)});
  return text_after(outcome.out, "torch=", "\r\n");
}

// As in 2.8.0+cu128.
Version cuda_of_build_name(const std::string& name) {
  const Version digits = Version::leading(text_after(name, "+cu", ""));
  return digits.empty() ? digits : Version({digits.part(0) / 10, digits.part(0) % 10});
}

// The wheel's requirement is the version that it loads, which may be newer than the one that it was
// compiled with.
Version required_by_wheel(const Path& package, const Component& product) {
  if (product.pip.empty()) return {};
  for (const Path& folder : list_folder(package.parent_path())) {
    if (!glob_match("torch-*.dist-info", folder.filename().string())) continue;
    for (const std::string& line : split(read_project_file(folder / "METADATA"), "\n")) {
      const std::string wheel = replace_all(product.pip.front(), "@", "*");
      if (glob_match("Requires-Dist: " + wheel + "==*", line))
        return Version::leading(trim(text_after(line, "==", ""))).first(3);
    }
  }
  return {};
}

}  // namespace

Torch Torch::read(const Path& folder) {
  const std::string macros = read_project_file(folder / "include" / "caffe2" / "core" / "macros.h");
  const auto built_with = [&](const std::string& name) {
    return Version::leading(text_after(macros, "{\"" + name + "_VERSION\", \"", "\""));
  };
  Torch torch{folder, built_with("CUDA")};
  if (torch.cuda.empty())
    torch.cuda = cuda_of_build_name(read_project_file(folder / "build-version"));
  for (const std::string& line : split(read_project_file(folder / "version.py"), "\n")) {
    if (leading_identifier(line) == "cuda")
      torch.cuda = Version::leading(join(split(text_after(line, "=", ""), "'\""), ""));
  }
  torch.cuda = torch.cuda.first(2);
  for (const Component* product : provision::products()) {
    Version version = required_by_wheel(folder, *product);
    if (version.empty()) version = built_with(upper(product->name));
    if (!version.empty()) torch.products[product->name] = version;
  }
  return torch;
}

void Torch::add_uses(bool for_windows, Uses& uses) const {
  const Path include = folder / "include";
  Compilation compilation;
  for (const char* header : {"ATen/cuda/CUDAContext.h", "c10/cuda/CUDAGuard.h"})
    compilation.sources[include / header] = Tristate::maybe;
  compilation.include_folders = {include};
  IncludeScanner(for_windows, uses).scan(compilation);
}

TorchSearch find_torch(const Path& project, const StringMap& options) {
  if (const Path libtorch = named_libtorch(project, options); !libtorch.empty())
    return {Torch::read(libtorch), libtorch.string()};
  const Path python = active_python(options);
  const std::string no_libtorch = ", and neither Torch_DIR nor CMAKE_PREFIX_PATH names a libtorch";
  if (python.empty()) return {std::nullopt, "there is no Python on PATH" + no_libtorch};
  const Path package = torch_of_python(python);
  if (package.empty())
    return {std::nullopt, python.string() + " has no package torch" + no_libtorch};
  return {Torch::read(package), package.string()};
}

}  // namespace provision
