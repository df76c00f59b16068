// Tells from a file's name and first bytes what kind of text it holds.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "format/text_format.hpp"

namespace swell {

// That of the text in a file, which may be compressed: ".csv" for a.csv.gz.
std::string text_extension(const std::filesystem::path& path);

// `extension` includes its dot.
std::optional<TextFormat> format_of_extension(std::string_view extension);

struct Detected {
  TextFormat format;
  size_t mark_bytes;  // Of the byte-order mark, which is no part of the text.
};

// Gives nothing if more bytes are needed, unless `start` is `all` there is. A `known` format wins
// over the content. Throws InputError for what is not UTF-8 text at all.
std::optional<Detected> detect(std::string_view start, bool all, std::optional<TextFormat> known);

}  // namespace swell
