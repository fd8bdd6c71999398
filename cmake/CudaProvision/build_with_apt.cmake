# Gets the helper's development packages from apt into the store, without root.

set(
  _cuda_provision_debian_packages
  libcurl4-openssl-dev
  libarchive-dev
  liblzma-dev
  libssl-dev
  nlohmann-json3-dev
  libcli11-dev
  libfmt-dev
)

# apt works out what is missing and downloads it; dpkg-deb unpacks it. No package's script runs.
function(_cuda_provision_unpack_from_apt folder result)
  file(MAKE_DIRECTORY "${folder}/work/archives/partial" "${folder}/work/lists/partial")
  file(WRITE "${folder}/work/apt.conf" "#clear APT::Update;\n#clear DPkg;\n")
  set(
    apt
    apt-get
    -qq
    -y
    -c
    "${folder}/work/apt.conf"
    -o
    Debug::NoLocking=1
    -o
    APT::Sandbox::User=root
    -o
    "Dir::Cache=${folder}/work"
    -o
    "Dir::State::extended_states=${folder}/work/states"
  )
  set(download install --download-only --no-install-recommends ${_cuda_provision_debian_packages})
  execute_process(COMMAND ${apt} ${download} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    # The machine's lists are absent or old.
    list(APPEND apt -o "Dir::State::Lists=${folder}/work/lists")
    execute_process(COMMAND ${apt} update OUTPUT_QUIET ERROR_QUIET)
    execute_process(COMMAND ${apt} ${download} RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE log)
  endif()
  _cuda_provision_glob_literal("${folder}" pattern)
  file(GLOB packages "${pattern}/work/archives/*.deb")
  if(NOT status EQUAL 0 OR NOT packages)
    _cuda_provision_note_failure("apt-get could not fetch the development packages" "${log}")
    return()
  endif()
  foreach(package IN LISTS packages)
    execute_process(COMMAND dpkg-deb -x "${package}" "${folder}" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()

  # A -dev package's link points to a library that is installed on the system, or is in another of
  # these packages.
  file(GLOB links "${pattern}/usr/lib/*-linux-gnu/*.so")
  foreach(link IN LISTS links)
    cmake_path(GET link PARENT_PATH libraries)
    cmake_path(GET libraries FILENAME triplet)
    if(IS_SYMLINK "${link}" AND NOT EXISTS "${link}")
      file(READ_SYMLINK "${link}" target)
      cmake_path(GET target FILENAME target)
      foreach(place IN ITEMS "/lib" "/usr/lib" "${folder}/lib" "${folder}/usr/lib")
        if(EXISTS "${place}/${triplet}/${target}")
          file(CREATE_LINK "${place}/${triplet}/${target}" "${link}" SYMBOLIC)
        endif()
      endforeach()
    endif()
  endforeach()
  set(flags "-DCMAKE_PREFIX_PATH=${folder}/usr" -DCURL_NO_CURL_CMAKE=ON)
  if(links)
    list(
      APPEND flags
      "-DCMAKE_CXX_FLAGS=-isystem \"${folder}/usr/include/${triplet}\""
      "-DCMAKE_EXE_LINKER_FLAGS=-L\"${libraries}\" \"-Wl,-rpath,${libraries}:${folder}/lib/${triplet}\""
    )
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Sets `result` to the options with which the helper's build finds the packages, or to nothing. They
# stay in `folder`, because the helper may load libraries from there.
function(_cuda_provision_options_from_apt folder result)
  set(options "")
  _cuda_provision_setting(OFFLINE OFF offline)
  _cuda_provision_find_program(apt apt-get)
  if(EXISTS "${folder}/flags")
    file(READ "${folder}/flags" options)
  elseif(apt AND NOT offline)
    message(STATUS "cuda-provision: asking apt for the helper's development packages")
    file(REMOVE_RECURSE "${folder}")
    _cuda_provision_unpack_from_apt("${folder}" options)
    file(REMOVE_RECURSE "${folder}/work")
    if(options)
      file(WRITE "${folder}/flags" "${options}")
    endif()
  endif()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()
