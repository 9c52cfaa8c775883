#!/usr/bin/env bash
# Installs what is missing, builds fa3, and then does one of these:
#
#   ./build.sh           compile examples/linalg.mlir to build/attention.ptx
#   ./build.sh test      run the tests
#   ./build.sh sanitize  run the lit tests under ASan and UBSan
#   ./build.sh wheel     put the Python package's wheel in build/wheel, and check it
#   ./build.sh lint      run clang-format, clang-tidy, ruff and mypy
#
# Set MLIR_DIR to use an MLIR 22 of your own. Nothing here needs a GPU.
set -euo pipefail
cd "$(dirname "$0")"

have() { command -v "$1" >/dev/null; }

# Installs those of the Debian packages that are missing. Fails if it cannot.
install() {
  have apt-get || return 1
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}"
  "${apt[@]}" update -qq || true
  "${apt[@]}" install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs Python packages for the build's own use.
pip_install() {
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv ||
    { install python3-venv && python3 -m venv --clear build/venv; }
  build/venv/bin/pip install --quiet --disable-pip-version-check --no-compile "$@"
}

install_toolchain() {
  have cmake || install cmake
  have ninja || install ninja-build
  if [[ -n ${MLIR_DIR:-} ]]; then
    have "${CXX:-c++}" || install g++
    return
  fi
  if ! install libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22 \
    libzstd-dev zlib1g-dev python3; then
    echo "This system's packages did not provide MLIR 22." >&2
    cat cmake/getting-mlir.txt >&2
    exit 1
  fi
  export CC=${CC:-clang-22} CXX=${CXX:-clang++-22}
}

# Adds to `options` what lets every test run that needs no GPU. Takes the Python
# packages that the tests need.
install_test_tools() {
  if pip_install "$@"; then
    options+=("-DPython3_EXECUTABLE=$PWD/build/venv/bin/python")
  else
    echo "Without $*, some tests are skipped." >&2
  fi
  if ! have ptxas; then
    pip_install --no-deps 'nvidia-cuda-nvcc==13.0.*'
    PATH=$(dirname "$(find "$PWD/build/venv" -name ptxas)"):$PATH
  fi
}

# build <directory> <targets>...
build() {
  cmake -G Ninja -B "$1" --log-level=WARNING ${MLIR_DIR:+"-DMLIR_DIR=$MLIR_DIR"} "${options[@]}"
  cmake --build "$1" --target "${@:2}"
}

lint() {
  install clang-format-22 clang-tidy-22
  pip_install 'ruff==0.17.8' 'mypy==2.5.0'
  find examples include lib python test tools \( -name '*.h' -o -name '*.cpp' -o -name '*.c' -o -name '*.js' \) \
    -exec clang-format-22 --dry-run --Werror {} +
  build/venv/bin/ruff format --check
  build/venv/bin/ruff check
  build/venv/bin/mypy
  run-clang-tidy-22 -quiet -hide-progress -p build "^$PWD/(examples|lib|python|test|tools)/"
}

options=()
pytorch=(numpy 'torch==2.11.0')
case ${1:-} in
"")
  install_toolchain
  build build all
  build/bin/fa3-opt examples/linalg.mlir --fa3-pipeline --emit-ptx -o build/attention.ptx
  echo "Compiled examples/linalg.mlir to build/attention.ptx"
  ;;
test)
  install_toolchain
  install_test_tools "${pytorch[@]}" matplotlib playwright psutil pytest pytest-xdist \
    'diffusers==0.44.0' 'timm==1.1.0' 'torchvision==0.26.0' 'transformers==5.17.0'
  have chromium || install chromium || echo "Without Chromium, some tests are skipped." >&2
  # Inductor compiles code for the CPU with $CXX, OpenMP and Python's headers.
  [[ -n ${MLIR_DIR:-} ]] || install libomp-22-dev python3-dev
  build build check-fa3
  ;;
sanitize)
  install_toolchain
  install_test_tools numpy
  [[ -n ${MLIR_DIR:-} ]] || install libclang-rt-22-dev
  # This second build also shows that fa3 works as another project's subdirectory.
  options+=(-S examples/host-compiler "-DFA3_SOURCE_DIR=$PWD" -DCMAKE_BUILD_TYPE=Release
    -DFA3_SANITIZE=ON -DFA3_BUILD_TESTS=ON)
  ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0 \
    build build-sanitize block check-fa3
  ;;
wheel)
  install_toolchain
  pip_install auditwheel patchelf scikit-build-core "${pytorch[@]}"
  rm -rf build/wheel
  build/venv/bin/pip wheel . --quiet --no-deps --no-build-isolation --wheel-dir build/wheel/untagged \
    --config-settings build-dir=build
  # That left its scratch directories in the build's settings.
  cmake -B build --log-level=WARNING -U CMAKE_INSTALL_PREFIX -U 'SKBUILD*'
  # This names the oldest systems that can load it, or checks $AUDITWHEEL_PLAT.
  PATH=$PWD/build/venv/bin:$PATH auditwheel repair --wheel-dir build/wheel build/wheel/untagged/*.whl
  rm -r build/wheel/untagged
  build/venv/bin/python test/python/check_wheel.py build/wheel/*.whl
  ;;
lint)
  install_toolchain
  build build all FA3EmbedderHeaders
  lint
  ;;
*)
  sed -n '2,/^set /s/^# \?//p' "${0##*/}" >&2
  exit 2
  ;;
esac
