// Names bytes by their SHA-256, in hexadecimal.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace swell {

std::string sha256_text(std::string_view bytes);
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace swell
