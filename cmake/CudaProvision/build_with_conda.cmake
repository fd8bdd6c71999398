# Gets the helper's libraries, and a compiler for it, from conda-forge, without root. On a machine
# without a conda client, it first fetches the micromamba that the catalog pins.

# Sets `result` to conda's name for this machine's platform, such as linux-64.
function(_cuda_provision_conda_subdir result)
  cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)
  string(REPLACE "x86_64" "64" subdir "linux-${processor}")
  set(${result} "${subdir}" PARENT_SCOPE)
endfunction()

# Downloads `url` to `file`, or `mirror_path` if there is a mirror. Sets `problem` to the reason for
# a failure, or to nothing.
function(_cuda_provision_download url mirror_path file problem)
  _cuda_provision_setting(MIRROR "" mirror)
  string(STRIP "${mirror}" mirror)
  string(REGEX REPLACE "/+$" "" mirror "${mirror}")
  set(${problem} "" PARENT_SCOPE)
  if(mirror AND NOT mirror MATCHES "://")
    file(COPY_FILE "${mirror}/${mirror_path}" "${file}" RESULT status)
    if(NOT status EQUAL 0)
      set(${problem} "the mirror has no ${mirror_path}" PARENT_SCOPE)
    endif()
    return()
  endif()

  if(mirror MATCHES "^https?://.*[ #/?@].*@")
    set(
      ${problem}
      "CMake cannot read the mirror's URL: write each / # ? and @ of its password as %2F %23 %3F and %40"
      PARENT_SCOPE
    )
    return()
  endif()
  set(
    options
    TLS_VERIFY
    ON
    NETRC
    OPTIONAL
    INACTIVITY_TIMEOUT
    30
  )
  if(NOT "$ENV{NETRC}" STREQUAL "")
    list(APPEND options NETRC_FILE "$ENV{NETRC}")
  endif()
  foreach(bundle IN ITEMS "$ENV{CURL_CA_BUNDLE}" "$ENV{SSL_CERT_FILE}")
    if(EXISTS "${bundle}")
      file(READ "${bundle}" certificates)
      file(APPEND "${file}.pem" "${certificates}\n")
      list(APPEND options TLS_CAINFO "${file}.pem")
    endif()
  endforeach()
  # The mirror's address may hold a password, so messages do not show it.
  set(shown "${url}")
  if(mirror)
    set(url "${mirror}/${mirror_path}")
    set(shown "the mirror's ${mirror_path}")
  endif()
  file(DOWNLOAD "${url}" "${file}" STATUS status ${options})
  list(POP_FRONT status code message)
  if(NOT code EQUAL 0)
    set(${problem} "cannot download ${shown}: ${message}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to micromamba in the store, downloading it if necessary. It is empty on failure.
function(_cuda_provision_fetch_micromamba home store work result)
  set(${result} "" PARENT_SCOPE)
  file(READ "${home}/provider/catalog/data/micromamba.json" release)
  _cuda_provision_conda_subdir(subdir)
  string(JSON sha256 ERROR_VARIABLE not_pinned GET "${release}" builds "${subdir}" sha256)
  if(not_pinned)
    _cuda_provision_note_failure("there is no conda client, and no micromamba is pinned for ${subdir}")
    return()
  endif()
  set(program "${store}/v1/clients/${sha256}/micromamba")
  set(received "")
  if(EXISTS "${program}")
    file(SHA256 "${program}" received)
  endif()

  if(NOT received STREQUAL sha256)
    string(JSON version GET "${release}" version)
    string(JSON folder GET "${release}" folder)
    message(STATUS "cuda-provision: there is no conda client here: fetching micromamba ${version}")
    _cuda_provision_download(
      "${folder}/micromamba-${subdir}"
      "cuda-provision/archives/${sha256}/micromamba-${subdir}"
      "${work}/micromamba"
      problem
    )
    if(problem)
      _cuda_provision_note_failure("there is no conda client, and ${problem}")
      return()
    endif()
    file(SHA256 "${work}/micromamba" received)
    if(NOT received STREQUAL sha256)
      file(REMOVE "${work}/micromamba")
      _cuda_provision_fail(
        "micromamba-${subdir} does not have the expected hash"
        "expected sha256 ${sha256}, received ${received}"
        "try again; if it comes from a mirror, run `cuda-provision mirror DIR --micromamba` on that again"
      )
    endif()
    file(MAKE_DIRECTORY "${store}/v1/clients/${sha256}")
    file(RENAME "${work}/micromamba" "${program}")
  endif()
  _cuda_provision_make_executable("${program}")
  set(${result} "${program}" PARENT_SCOPE)
endfunction()

# Sets `result` to whether SOURCES allows conda.
function(_cuda_provision_conda_is_allowed result)
  _cuda_provision_get(SOURCES)
  string(TOLOWER "${SOURCES}" sources)
  if(sources STREQUAL "" OR sources MATCHES "conda")
    set(${result} ON PARENT_SCOPE)
  else()
    set(${result} OFF PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the machine's conda client, or else a fetched micromamba, or else nothing.
function(_cuda_provision_find_conda_client home store work result)
  _cuda_provision_find_program(
    client
    micromamba
    mamba
    conda
    "$ENV{MAMBA_EXE}"
    "$ENV{CONDA_EXE}"
  )
  _cuda_provision_conda_is_allowed(allowed)
  if(NOT client AND allowed)
    _cuda_provision_fetch_micromamba("${home}" "${store}" "${work}" client)
  elseif(NOT client)
    _cuda_provision_note_failure("there is no conda client, and SOURCES leaves out conda, so none is fetched")
  endif()
  _cuda_provision_set(CONDA_CLIENT "${client}")
  set(${result} "${client}" PARENT_SCOPE)
endfunction()

# Installs the packages that follow into the folder `environment`. Sets `succeeded`.
function(
  _cuda_provision_create_conda_environment
  home
  store
  work
  environment
  succeeded
)
  set(${succeeded} OFF PARENT_SCOPE)
  _cuda_provision_setting(OFFLINE OFF offline)
  if(offline)
    _cuda_provision_note_failure("apt and conda are not asked, as CUDA_PROVISION_OFFLINE is set")
    return()
  endif()
  _cuda_provision_find_conda_client("${home}" "${store}" "${work}" client)
  if(NOT client)
    return()
  endif()

  list(JOIN ARGN " " packages)
  message(STATUS "cuda-provision: asking conda for ${packages}")
  # The clients register every environment in ~/.conda. So they get a private home folder, which
  # only links to the user's settings and credentials.
  set(state "${work}/conda")
  file(MAKE_DIRECTORY "${state}/.conda" "${state}/.mamba")
  foreach(
    settings
    IN
    ITEMS .condarc .mambarc .netrc .config .conda/.condarc .conda/condarc .conda/condarc.d .mamba/auth
  )
    if(EXISTS "$ENV{HOME}/${settings}")
      file(CREATE_LINK "$ENV{HOME}/${settings}" "${state}/${settings}" SYMBOLIC)
    endif()
  endforeach()
  file(REMOVE_RECURSE "${environment}")
  _cuda_provision_run_in_clean_environment(
    status
    log
    "HOME=${state}"
    "XDG_CACHE_HOME=${state}"
    "CONDA_PKGS_DIRS=${state}/pkgs"
    "${client}"
    create
    --yes
    --quiet
    --override-channels
    -c
    conda-forge
    --prefix
    "${environment}"
    ${ARGN}
  )
  if(status EQUAL 0)
    set(${succeeded} ON PARENT_SCOPE)
  else()
    _cuda_provision_note_failure("${client} could not install the packages" "${log}")
  endif()
endfunction()

# Sets `result` to the options with which the helper's build finds the libraries, or to nothing.
# They stay in `folder`, as the helper loads them from there.
function(
  _cuda_provision_libraries_from_conda
  home
  store
  work
  folder
  result
)
  set(succeeded ON)
  if(NOT EXISTS "${folder}/complete")
    _cuda_provision_create_conda_environment(
      "${home}"
      "${store}"
      "${work}"
      "${folder}"
      succeeded
      libcurl
      libarchive
      liblzma-devel
      openssl
      nlohmann_json
      cli11
      fmt
    )
  endif()
  set(${result} "" PARENT_SCOPE)
  if(succeeded)
    file(TOUCH "${folder}/complete")
    set(${result} "-DCMAKE_PREFIX_PATH=${folder}" -DCURL_NO_CURL_CMAKE=ON PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the options that select a compiler from conda, or to nothing. The compiler is
# left in `work`.
function(_cuda_provision_compiler_from_conda home store work result)
  _cuda_provision_conda_subdir(subdir)
  set(tools "${work}/compiler")
  _cuda_provision_create_conda_environment(
    "${home}"
    "${store}"
    "${work}"
    "${tools}"
    succeeded
    "gxx_impl_${subdir}=14"
    "sysroot_${subdir}=2.17"
    ninja
  )
  cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)
  string(REPLACE "ppc64le" "powerpc64le" processor "${processor}")
  set(${result} "" PARENT_SCOPE)
  if(succeeded)
    set(
      ${result}
      "-DCMAKE_CXX_COMPILER=${tools}/bin/${processor}-conda-linux-gnu-g++"
      "-DCUDA_PROVISION_LINK_FLAGS=-static-libstdc++ -static-libgcc"
      -G
      Ninja
      "-DCMAKE_MAKE_PROGRAM=${tools}/bin/ninja"
      PARENT_SCOPE
    )
  endif()
endfunction()
