#include "transport/core/sha256.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

namespace swell {

Sha256 sha256_of(std::string_view bytes) {
  Sha256 digest{};
  if (!SHA256(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), digest.data()))
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  return digest;
}

std::string sha256_text(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(sha256_of(bytes), ""));
}

std::string sha256_of_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return sha256_text(bytes.view());
}

}  // namespace swell
