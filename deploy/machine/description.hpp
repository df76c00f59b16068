// What a measurement was made on, and with.
#pragma once

#include "deploy/query/document.hpp"

namespace swell {

Json describe_machine();
// They include a hash of the program, since two builds of one version may differ in speed.
Json describe_versions();

// In hexadecimal.
std::string sha256_text(std::string_view bytes);
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace swell
