# shellcheck shell=bash disable=SC2034
# The Debian packages that each script needs, and a way to install those that are missing.

boost_package=libboost-dev
if grep -qsE '^VERSION_CODENAME=bookworm' /etc/os-release; then
  boost_package=libboost1.81-dev # Debian 12's default is too old.
fi

# Whatever links Swell's library needs these too.
library_packages=(
  pkg-config "$boost_package" libssl-dev libfmt-dev libspdlog-dev nlohmann-json3-dev libcli11-dev
  libsimdjson-dev libre2-dev libutf8proc-dev libcctz-dev libxxhash-dev libzstd-dev zlib1g-dev
)
module_packages=(libfabric-dev libucx-dev librdkafka-dev libcurl4-openssl-dev libsnappy-dev)
wheel_packages=(
  g++ libhwy-dev tzdata libjs-chart.js python3-xstatic-dagre
  "${library_packages[@]}" "${module_packages[@]}"
)
build_packages=(cmake ninja-build ccache python3-pip "${wheel_packages[@]}")
packaging_packages=(dpkg-dev file)
test_packages=(
  catch2 git python3 python3-dev python3-venv ca-certificates openssl zstd libtbb-dev default-jre-headless maven
  "${packaging_packages[@]}"
)
# Some of these start a service, so only CI installs them. Without them, some tests are skipped,
# or fail if CI is set.
ci_packages=(openssh-server openssh-client iproute2 nftables systemd prometheus nginx-light chromium)
sanitizer_packages=(clang-22 libclang-rt-22-dev lld-22 llvm-22)
lint_packages=(clang-format-19 clang-tidy-22 clang-22 shellcheck git python3 python3-venv libzmq3-dev)

# Prints those that are not installed, if this is Debian.
missing_packages() {
  command -v apt-get >/dev/null || return 0
  local package
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      echo "$package"
    fi
  done
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. These are needed: $*" >&2
    return
  fi
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}${as_root:+ (with sudo)}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# Makes .venv, with the Python packages of the tests and the linters.
install_python_packages() {
  cmp -s tests/requirements.txt .venv/requirements.txt && return
  python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --requirement tests/requirements.txt
  cp tests/requirements.txt .venv/
}
