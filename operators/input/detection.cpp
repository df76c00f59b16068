#include "operators/input/detection.hpp"

#include <array>
#include <cctype>

#include "operators/input/characters.hpp"
#include "operators/input/input_error.hpp"

namespace swell {
namespace {

constexpr size_t max_examined_bytes = 4096;
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr const char* wide_text = "this is UTF-16 or UTF-32, or not text; convert it to UTF-8";

struct Signature {
  std::string_view bytes;
  const char* refusal;
};

constexpr std::array<Signature, 8> signatures{{
    {"\xFF\xFE", wide_text},
    {"\xFE\xFF", wide_text},
    {"\x1F\x8B", "this is compressed with gzip; decompress it first"},
    {"\x28\xB5\x2F\xFD", "this is compressed with zstd; decompress it first"},
    {"\xFD\x37zXZ", "this is compressed with xz; decompress it first"},
    {"PK\x03\x04", "this is a zip archive or a workbook; unpack it, or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "this is a workbook; save it as CSV"},
    {"PAR1\x15", "this is Parquet; export it as CSV or JSON Lines"},
}};

}  // namespace

std::optional<TextFormat> format_of_extension(std::string extension) {
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension == ".csv") return TextFormat::csv;
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    return TextFormat::jsonl;
  }
  return std::nullopt;
}

std::optional<Detected> detect(std::string_view start, bool all, std::optional<TextFormat> known) {
  start = start.substr(0, max_examined_bytes);
  const bool more = !all && start.size() < max_examined_bytes;
  if (more && (start.size() < 2 || utf8_mark.starts_with(start))) return std::nullopt;
  for (const auto& [bytes, refusal] : signatures) {
    if (start.starts_with(bytes)) throw InputError(refusal);
    if (more && bytes.starts_with(start)) return std::nullopt;
  }
  if (start.substr(0, 2).find('\0') != std::string_view::npos) throw InputError(wide_text);

  const size_t mark_bytes = start.starts_with(utf8_mark) ? utf8_mark.size() : 0;
  const std::string_view text = trim(start.substr(mark_bytes));
  if (more && text.empty()) return std::nullopt;
  const bool json = text.starts_with('{') || text.starts_with('[');
  return Detected{known.value_or(json ? TextFormat::jsonl : TextFormat::csv), mark_bytes};
}

}  // namespace swell
