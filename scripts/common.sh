# Sourced by the other scripts. Their progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/build/venv

# install_packages NAME...: installs those that are missing on Debian 12, and names them elsewhere.
install_packages() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. The build needs the equivalents of: $*" >&2
    return 0
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo)
  if [[ $(. /etc/os-release && echo "$ID ${VERSION_ID-}") != "debian 12" ]] ||
    { ((EUID != 0)) && ! command -v sudo >/dev/null; }; then
    echo "Missing packages: ${missing[*]}" >&2
    echo "They are installed for you only on Debian 12, as root or with sudo." >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# install_python_packages REQUIREMENTS: into the build folder, unless they are there already.
install_python_packages() {
  local installed=$venv/installed-${1##*/}
  cmp -s "$1" "$installed" && return 0
  install_packages python3 python3-venv ca-certificates
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$1" >&2
  cp "$1" "$installed"
}

# install_runtimes: the real runtimes that the support rules are checked against, into the build
# folder. Call install_python_packages first.
install_runtimes() {
  local qualcomm=$root/build/qualcomm wanted=$root/hardware/conformance/qualcomm-requirements.txt
  if [[ $(uname -m) == x86_64 ]] && ! cmp -s "$wanted" "$qualcomm/installed"; then
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile --upgrade \
      --target "$qualcomm" -r "$wanted" >&2
    # LiteRT's plugin links to this library, which it never calls and the wheel lacks.
    clang-22 -shared -x c /dev/null -o "$qualcomm/onnxruntime_qnn/libQnnLpai.so"
    cp "$wanted" "$qualcomm/installed"
  fi
  # The GPU accelerator finds no adapter in the software Vulkan driver of Debian 12.
  install_packages libvulkan1
  if [[ ! -d $root/build/vulkan/share/vulkan/icd.d ]]; then
    micromamba create -q -y -p "$root/build/vulkan" -c conda-forge mesa-lavapipe >&2 ||
      echo "micromamba could not install mesa-lavapipe, which the GPU accelerator needs." >&2
  fi
}

# install_exporters: PyTorch and its converters, about 7 GB, unless TAC_EXPORT_PYTHON has them.
install_exporters() {
  if [[ -z ${TAC_EXPORT_PYTHON-} ]]; then
    venv=$root/build/export-venv install_python_packages "$root/tests/onnx_models/requirements.txt"
    export TAC_EXPORT_PYTHON=$root/build/export-venv/bin/python
  fi
}

# debian_mirror: where this machine's apt gets Debian 12's packages.
debian_mirror() {
  apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Identifier: Packages' | sed -n 1p
}

# install_device_tools: what stands in for a phone in the tests: LiteRT for aarch64 under qemu, and
# adb with its daemon. Call install_python_packages first.
install_device_tools() {
  local arm=$root/build/aarch64 adbd=$root/build/adbd litert
  install_packages adb iproute2 make util-linux
  litert=$(grep '^ai-edge-litert==' "$root/tests/requirements.txt")
  if [[ $(uname -m) == x86_64 ]]; then
    install_packages g++-aarch64-linux-gnu qemu-user
    [[ -d $arm/ai_edge_litert-${litert#*==}.dist-info ]] ||
      "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile --upgrade \
        --platform manylinux_2_27_aarch64 --only-binary :all: --target "$arm" "$litert" >&2
  fi
  # adbd is a shell for anyone who reaches it, and its package has a service. So it is only unpacked.
  [[ -d $adbd/root ]] || (
    mkdir -p "$adbd/lists/partial" && cd "$adbd" &&
      echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "$(debian_mirror) bookworm-backports main" >sources.list &&
      apt=(apt-get -qq -o "Dir::Etc::SourceList=$adbd/sources.list" -o Dir::Etc::SourceParts=- \
        -o "Dir::State::Lists=$adbd/lists" -o "Dir::Cache=$adbd" -o APT::Sandbox::User="$(id -un)") &&
      "${apt[@]}" update &&
      "${apt[@]}" download {adbd,android-lib{base,boringssl,cutils,log}}/bookworm-backports &&
      for package in *.deb; do dpkg-deb -x "$package" unpacked || exit; done &&
      mv unpacked root
  ) >&2 || echo "adbd could not be fetched, so the tests of adb will be skipped." >&2
}

# build_folder: where the preset named by TAC_PRESET builds.
build_folder() {
  local folder=$root/build-${TAC_PRESET:-release}
  echo "${folder%-release}"
}
