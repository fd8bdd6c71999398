#include "scan/cmake_conditions.hpp"
#include "scan/directives.hpp"
#include "scan/project_scan.hpp"
#include "support.hpp"

namespace provision {
namespace {

class Scan : public InFolder {
 protected:
  // The components, each with "?" if it may be used and "!" if the project can do without it.
  std::string uses(BuildSystem system, const StringMap& files, const StringMap& options = {}) {
    remove_tree(folder);
    for (const auto& [name, text] : files) refresh_file(folder / name, text);
    const Uses found = scan_project(system, {folder, folder / "build", options, false, v("12.9")});
    Strings words;
    for (const auto& [name, use] : found.all())
      words.push_back(name + (use.certainty == Tristate::yes  ? ""
                              : use.certainty == Tristate::no ? "!"
                                                              : "?"));
    return join(words, " ");
  }

  std::string of_cmake(const std::string& lines, StringMap files = {},
                       const StringMap& options = {}) {
    files["CMakeLists.txt"] = "project(p)\nadd_executable(app main.cu)\n" + lines;
    return uses(BuildSystem::cmake, files, options);
  }

  std::string of_source(const std::string& source, const std::string& cmake = "") {
    return of_cmake(cmake, {{"main.cu", source}});
  }
};

TEST_F(Scan, FollowsCMakesLanguageToTheLibraries) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"target_link_libraries(app CUDA::cudart CUDA::cuda_driver m)", ""},
      {"TARGET_LINK_LIBRARIES(app PRIVATE CUDA::cublasLt -lcufft CUDNN::cudnn)",
       "cublas cudnn cufft"},
      {"target_link_libraries(app CUDA::cublas_static CUDA::nvtx3 nvidia-ml)",
       "cublas_static nvml nvtx"},
      {"target_link_libraries(app ${CUDA_CUBLAS_LIBRARIES} ${CUDA_curand_LIBRARY})",
       "cublas curand"},
      {"# link_libraries(cublas)\n#[[\nlink_libraries(cufft)]]\nmessage(\"CUDA::curand\")", ""},
      {"foreach(x cufft curand)\nlist(APPEND l CUDA::${x})\nendforeach()\nlink_libraries(${l})",
       "cufft curand"},
      {"function(f t)\ntarget_link_libraries(${t} ${ARGN})\nendfunction()\nf(app cufft)", "cufft"},
      {"function(never)\ntarget_link_libraries(app cufft)\nendfunction()", ""},
      {"function(f)\ncmake_parse_arguments(a \"\" N L ${ARGN})\nset(l ${a_L} PARENT_SCOPE)\n"
       "endfunction()\nf(N cublas L cufft)\nlink_libraries(${l})",
       "cufft"},
      {"if(WIN32)\nlink_libraries(cufft)\nelseif(UNIX)\nlink_libraries(curand)\nelse()\n"
       "link_libraries(npps)\nendif()\nlink_libraries(nvrtc)",
       "curand nvrtc"},
      {"if(CUDAToolkit_VERSION VERSION_LESS 12)\nlink_libraries(cufft)\nendif()", ""},
      {"execute_process(OUTPUT_VARIABLE o)\nif(o)\nset(l cufft)\nelse()\nset(l curand)\nendif()\n"
       "link_libraries(${l})",
       "cufft? curand?"},
      {"link_libraries($<$<BOOL:${OFF}>:cufft> $<IF:$<PLATFORM_ID:Linux>,curand,npps>)", "curand"},
      {"if(NOT USE_CUDA)\nreturn()\nendif()\nlink_libraries(cufft)", ""},
      {"add_library(cublas STATIC own.c)\ntarget_link_libraries(app cublas)", ""},
      {"find_library(B cublas)\nfind_library(F NAMES cufft)\nlink_libraries(${F})", "cufft?"},
      {"find_package(CUDAToolkit REQUIRED COMPONENTS cusparse)", "cusparse"},
      {"find_package(cuDNN)", "cudnn?"},
      {"find_package(CUDNN REQUIRED)", "cudnn"},
      {"find_package(NCCL)\nif(NCCL_FOUND)\nlink_libraries(NCCL::NCCL)\nendif()", "nccl!"},
      {"find_package(NCCL)\nif(NOT NCCL_FOUND)\nmessage(FATAL_ERROR no)\nendif()", "nccl"},
      {"find_path(I cudnn.h)\nif(I)\nelse()\nmessage(FATAL_ERROR no)\nendif()", "cudnn"},
      {"pybind11_add_module(m m.cu CUDA::cufft)", "cufft"},
      {"function(f)\nf()\nf()\nendfunction()\nf()\nwhile(1)\nendwhile()\nlink_libraries(cufft)",
       "cufft"}};
  for (const auto& [lines, expected] : cases) {
    EXPECT_EQ(of_cmake(lines), expected) << lines;
    EXPECT_EQ(of_cmake(replace_all(lines, "\n", "\r\n")), expected) << lines;
  }
}

TEST_F(Scan, HeedsOptionsAndReadsOnlyTheFoldersThatAreAdded) {
  const std::string lines =
      "option(FFT \"\" OFF)\nset(BLAS ON CACHE BOOL \"\")\ncmake_dependent_option(RAND \"\" ON "
      "\"FFT;BLAS\" OFF)\n"
      "if(FFT)\nadd_subdirectory(fft)\nendif()\nif(BLAS)\ninclude(blas.cmake)\nendif()\n"
      "if(RAND)\nlink_libraries(curand)\nendif()";
  const StringMap files{{"fft/CMakeLists.txt", "file(GLOB s *.cpp)\nadd_library(f ${s})"},
                        {"fft/f.cpp", "#include <cufft.h>"},
                        {"unused/u.cu", "#include <npp.h>"},
                        {"blas.cmake", "\xEF\xBB\xBFlink_libraries(CUDA::cublas)"}};
  EXPECT_EQ(of_cmake(lines, files), "cublas");
  EXPECT_EQ(of_cmake(lines, files, {{"FFT", "on"}}), "cublas cufft curand");
  EXPECT_EQ(of_cmake(lines, files, {{"FFT", "1"}, {"BLAS", "No"}}), "cufft");
}

TEST_F(Scan, FollowsIncludesAsThePreprocessorWould) {
  const std::string guarded = "#ifdef DNN\n#include <cudnn.h>\n#endif";
  EXPECT_EQ(of_source("  #  include \"curand_kernel.h\" // why"), "curand");
  EXPECT_EQ(
      of_source("// #include <npp.h>\n/*\n#include <npp.h>\n*/\nR\"x(\n#include <npp.h>\n)x\""),
      "");
  EXPECT_EQ(of_source(guarded), "");
  EXPECT_EQ(of_source(guarded, "target_compile_definitions(app PRIVATE DNN)"), "cudnn");
  EXPECT_EQ(of_source(guarded,
                      "add_library(l INTERFACE)\ntarget_link_libraries(app l)\n"
                      "target_compile_definitions(l INTERFACE DNN=1)"),
            "cudnn");
  EXPECT_EQ(of_source(guarded, "add_library(l l.c)\ntarget_compile_definitions(l PUBLIC DNN)"), "");
  EXPECT_EQ(of_source("#if CUDART_VERSION >= 12000\n#include <nvJitLink.h>\n#endif"), "nvjitlink?");
  EXPECT_EQ(of_source("#if __has_include(<nccl.h>)\n#include <nccl.h>\n#endif"), "");

  const StringMap files{{"main.cu", "#include <config.h>\n#include <lib/cublas_calls.h>"},
                        {"config.h.in", "#cmakedefine01 FFT\n"},
                        {"include/lib/cublas_calls.h",
                         "#ifndef __G\n#define __G\n#include \"cublas_calls.h\"\n"
                         "#if FFT && defined(__CUDACC__)\n#include <cufft.h>\n#endif\n#endif"}};
  const std::string lines =
      "configure_file(config.h.in config.h)\ninclude_directories(include ${PROJECT_BINARY_DIR})";
  EXPECT_EQ(of_cmake(lines, files), "");
  EXPECT_EQ(of_cmake(lines, files, {{"FFT", "ON"}}), "cufft");
}

TEST_F(Scan, FindsSourcesAndFlagsHoweverTheyAreNamed) {
  const StringMap files{{"src/rnd.cpp", "#ifndef OFF\n#include <curand.h>\n#endif"},
                        {"on.c", "#include <config.h>\n#if R\n#include <cufft.h>\n#endif"},
                        {"inc/config.h", "#define R 1"},
                        {"config.in", "#cmakedefine01 R"}};
  const std::vector<std::pair<std::string, std::string>> cases{
      {"file(GLOB s */*.[ch]p?)\nadd_library(l ${s})", "curand"},
      {"file(GLOB_RECURSE s ${UNSET}/*.cpp)\nadd_library(l ${s})", ""},
      {"file(GLOB_RECURSE s *.cpp)\nadd_custom_target(format COMMAND clang-format ${s})", ""},
      {"add_custom_command(OUTPUT o COMMAND ${CMAKE_CUDA_COMPILER} src/rnd.cpp)", "curand"},
      {"string(REGEX REPLACE a b n c)\nadd_library(l src/${n}.cpp)", "curand?"},
      {"cmake_path(APPEND d src)\nadd_library(l ${d}/rnd.cpp)", "curand?"},
      {"set_property(TARGET app APPEND PROPERTY SOURCES src/rnd.cpp)", "curand"},
      {"FetchContent_MakeAvailable(g)\nif(TARGET gtest)\nadd_library(l src/rnd.cpp)\nendif()",
       "curand?"},
      {"find_package(PkgConfig)\nif(PKG_CONFIG_FOUND)\nadd_library(l src/rnd.cpp)\nendif()",
       "curand?"},
      {"project(q VERSION 2.1)\nif(PROJECT_VERSION VERSION_GREATER "
       "1)\nlink_libraries(curand)\nendif()",
       "curand"},
      {"foreach(l curand cufft)\nlink_libraries(${l})\nbreak()\nendforeach()", "curand"},
      {"foreach(f a_test.c)\nif(NOT f MATCHES "
       "\".*_test\\\\.c$\")\nlink_libraries(cufft)\nendif()\nendforeach()",
       ""},
      {"target_precompile_headers(app PRIVATE <curand.h>)", "curand"},
      {"add_library(l on.c)\nadd_definitions(-D R)", "cufft"},
      {"add_library(l on.c)\ntarget_sources(l PUBLIC FILE_SET HEADERS BASE_DIRS inc)", "cufft"},
      {"add_library(l on.c)\nset(R ON)\nconfigure_file(config.in "
       "config.h)\nset(CMAKE_INCLUDE_CURRENT_DIR ON)",
       "cufft"}};
  for (const auto& [lines, expected] : cases) EXPECT_EQ(of_cmake(lines, files), expected) << lines;

  const std::vector<std::pair<std::string, std::string>> meson_cases{
      {"library('l', join_paths('src', 'rnd.cpp'))", "curand"},
      {"n = 'rnd'\nlibrary('l', f'src/@n@.cpp')", "curand"},
      {"library('l', 'on.c', c_args: '-DR=@0@'.format(true.to_int()))", "cufft"},
      {"dependency('CUDA', modules: 'cublas cufft'.split() + {'curand': 1}.keys())",
       "cublas cufft curand"},
      {"dependency('CUDA', modules: 'cublas cufft'.split())", "cublas cufft"},
      {"run_target('format', command: ['clang-format', 'src/rnd.cpp'])", ""},
      {"d = dependency('nccl', required: false, disabler: true)\nlibrary('l', 'src/rnd.cpp', "
       "dependencies: [d])",
       "nccl!"}};
  for (const auto& [lines, expected] : meson_cases) {
    StringMap with_meson = files;
    with_meson["meson.build"] = lines;
    EXPECT_EQ(uses(BuildSystem::meson, with_meson), expected) << lines;
  }
}

TEST_F(Scan, ReadsMeson) {
  const StringMap files{
      {"meson_options.txt",
       "option('fft', type: 'boolean', value: false)\noption('dnn', type: 'feature', value: "
       "'disabled')"},
      {"meson.build",
       "project('p')\nmodules = ['cudart',  # cusparse\n 'cublas']\nargs = []\n"
       "if get_option('fft')\n  modules += 'cufft'\n  args += ['-DRAND']\nelif false\n  modules += "
       "'npps'\nendif\n"
       "deps = [dependency('cuda', modules: modules), dependency('cudnn', required: "
       "get_option('dnn'))]\n"
       "if dependency('nccl', required: false).found()\n  args += '-DNCCL'\nendif\nsubdir('src')"},
      {"src/meson.build",
       "foreach name : ['a']\n  executable(name, nvcc.process(name + '.cu'), cpp_args: "
       "args)\nendforeach"},
      {"src/a.cu",
       "#ifdef RAND\n#include <curand.h>\n#endif\n#ifdef NCCL\n#include <nccl.h>\n#endif"}};
  EXPECT_EQ(uses(BuildSystem::meson, files), "cublas nccl!");
  EXPECT_EQ(uses(BuildSystem::meson, files, {{"fft", "true"}, {"dnn", "enabled"}}),
            "cublas cudnn cufft curand nccl!");
}

TEST_F(Scan, CountsEverySourceOfAProjectWithAnotherBuildSystem) {
  EXPECT_EQ(uses(BuildSystem::other,
                 {{"Makefile", "LIBS = -lcufft # -lnppc"},
                  {"src/a.cu", "#include <curand.h>\n#ifdef X\n#include <cudnn.h>\n#endif"},
                  {".cuda/b.cu", "#include <npp.h>"},
                  {"env/pyvenv.cfg", ""},
                  {"env/c.cu", "#include <npp.h>"}}),
            "cudnn? cufft? curand");
}

struct RandomCondition {
  std::string cmake;
  std::string c;
  bool holds;
};

// Of the names A to D, with the low bits of `values` as their values.
RandomCondition random_condition(Chance& chance, size_t values, int depth) {
  if (depth == 0 || chance.below(4) == 0) {
    const size_t at = chance.below(4);
    const std::string name(1, static_cast<char>('A' + at));
    return {name, name, ((values >> at) & 1U) != 0};
  }
  const RandomCondition left = random_condition(chance, values, depth - 1);
  if (chance.below(3) == 0) return {"(NOT " + left.cmake + ")", "!" + left.c, !left.holds};
  const RandomCondition right = random_condition(chance, values, depth - 1);
  if (chance.below(2) == 0)
    return {"(" + left.cmake + " AND " + right.cmake + ")", "(" + left.c + " && " + right.c + ")",
            left.holds && right.holds};
  return {"(" + left.cmake + " OR " + right.cmake + ")", "(" + left.c + "||" + right.c + ")",
          left.holds || right.holds};
}

TEST(Conditions, AreRightWhenAllIsKnownAndNeverWrongWhenNot) {
  Chance chance(17);
  for (int i = 0; i < 2000; ++i) {
    const size_t values = chance.below(16);
    const bool knows_a = i % 2 == 0;
    const RandomCondition condition = random_condition(chance, values, 4);
    const auto value_of = [&](const std::string& name) {
      return static_cast<long>((values >> (name[0] - 'A')) & 1U);
    };
    const CMakeVariables variables([&](const std::string& name) {
      return name == "A" && !knows_a ? unknown_text : std::to_string(value_of(name));
    });
    const Tristate in_cmake = evaluate_cmake_condition(
        variables.words_of(parse_cmake("if(" + condition.cmake + ")").at(0)), variables, {});
    const Tristate in_c = evaluate_c_condition(condition.c, [&](const std::string& name) {
      return name == "A" && !knows_a ? Macro{Tristate::maybe}
                                     : Macro{Tristate::yes, value_of(name)};
    });
    EXPECT_EQ(in_cmake, in_c) << condition.c;
    EXPECT_TRUE(in_c == tristate_of(condition.holds) || (in_c == Tristate::maybe && !knows_a))
        << condition.c;
  }
}

TEST_F(Scan, EndsOnAnyTextAndKeepsWhatCameBefore) {
  const Strings pieces = split(
      "if( else() endif() foreach( endforeach() function(f endfunction() macro( f( set( "
      "list(APPEND string(REGEX "
      "file(GLOB cmake_parse_arguments( PARSE_ARGV set_property( add_library( find_library( "
      "option( ( ) ) ) \" ' [[ ]] [ ] { } "
      "${ $< > : , ; \\ # #if #else #endif #define #include R\" /* if foreach else endif "
      "endforeach = += ? . not x NOT",
      " ");
  Chance chance(18);
  for (int i = 0; i < 300; ++i) {
    std::string noise;
    for (size_t count = chance.below(60); count > 0; --count)
      noise += pieces[chance.below(pieces.size())] + chance.text(" \n", 1);
    EXPECT_THAT(
        of_cmake("link_libraries(cufft)\n" + noise, {{"main.cu", "#include <npp.h>\n" + noise}}),
        HasSubstr("cufft npp"))
        << noise;
    EXPECT_THAT(uses(BuildSystem::meson, {{"meson.build", "dependency('cudnn')\n" + noise}}),
                HasSubstr("cudnn"))
        << noise;
  }
  for (const char* opener :
       {"if(x)\n", "set(a ${", "link_libraries($<", "(", "#if (", "if x\n", "["}) {
    std::string nested;
    for (int i = 0; i < 20000; ++i) nested += opener;
    EXPECT_EQ(of_cmake(nested, {{"main.cu", nested}}) +
                  uses(BuildSystem::meson, {{"meson.build", nested}}),
              "");
  }
}

}  // namespace
}  // namespace provision
