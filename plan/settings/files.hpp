// The small files that a command reads and writes, and checks on those that it names.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace swell {

// Throws UsageError if it cannot be read, or is longer than the limit.
std::string read_small_file(const std::filesystem::path& path);

// The same, for one that a person has saved. It drops a byte order mark, and refuses UTF-16.
std::string read_text_file(const std::filesystem::path& path);

// True if writing to one would change the other: the same regular file, or the same place for one.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

// Why a file cannot be written there, if that can be told without trying.
std::optional<std::string> why_unwritable(const std::filesystem::path& path);

// Writes it under another name and renames it, so that nobody ever reads half of it. Throws
// std::system_error.
void replace_file(const std::filesystem::path& path, std::string_view text);
// The same, for a file that only its owner may read.
void replace_secret_file(const std::filesystem::path& path, std::string_view text);

}  // namespace swell
