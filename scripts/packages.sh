# shellcheck shell=bash
# Sourced by the other scripts: installs the Debian or Ubuntu packages that are missing.

# shellcheck disable=SC2034  # the scripts that source this use the lists
build_packages=(ca-certificates cmake g++ ninja-build libcurl4-openssl-dev libarchive-dev liblzma-dev
  libssl-dev nlohmann-json3-dev libcli11-dev libfmt-dev)
# shellcheck disable=SC2034
test_packages=(libgtest-dev libgmock-dev python3-pytest python3-pip meson make pkg-config zlib1g-dev
  makeself p7zip-full zip xz-utils openssl git gpg gpg-agent)

# Fails if some are missing and cannot be installed.
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install the equivalents of: $*" >&2
    return 1
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  # One dead third-party source must not stop the rest.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Prints the address of the Debian mirror that this machine's apt uses.
debian_mirror() {
  # shellcheck disable=SC2016  # apt fills in these fields
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 'Created-By: Packages' |
    awk -v codename="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
      '!found && ($1 == codename || $1 ~ /^(.*stable|testing|sid)$/) { print $2; found = 1 } END { exit !found }' ||
    { echo "apt has no Debian mirror on this machine." >&2 && return 1; }
}

# Installs a CMake, such as "3.24" or "newest", from PyPI, once, and prints the program.
pypi_cmake() {
  local folder=$PWD/build/cmake-$1 requirement=cmake
  [[ $1 == newest ]] || requirement="cmake==$1.*"
  [[ -d $folder/cmake ]] || /usr/bin/python3 -m pip install --quiet --target "$folder" "$requirement" >&2
  echo "$folder/cmake/data/bin/cmake"
}

# Installs conda-forge's packages into a folder, once: conda_environment DIR PACKAGE...
conda_environment() {
  [[ -d $1 ]] || HOME=$PWD/build micromamba create --yes --quiet --root-prefix "$PWD/build/conda" --prefix "$1" \
    --override-channels -c conda-forge "${@:2}" >/dev/null
}
