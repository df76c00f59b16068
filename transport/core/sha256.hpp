// SHA-256, as bytes or in hexadecimal.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace swell {

using Sha256 = std::array<uint8_t, 32>;

Sha256 sha256_of(std::string_view bytes);
std::string sha256_text(std::string_view bytes);
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace swell
