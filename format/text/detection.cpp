#include "format/text/detection.hpp"

#include <algorithm>
#include <array>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

constexpr size_t max_examined_bytes = 4096;
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

struct Signature {
  std::string_view bytes;
  const char* refusal;
};

constexpr std::array<Signature, 8> signatures{{
    {"\x1F\x8B", "gzip is read only once, and not from a socket or a followed file"},
    {"\x28\xB5\x2F\xFD", "zstd is read only once, and not from a socket or a followed file"},
    {"\xFD\x37zXZ", "this is compressed with xz; decompress it, or use gzip or zstd"},
    {"BZh91AY&SY", "this is compressed with bzip2; decompress it, or use gzip or zstd"},
    {"\x04\x22\x4D\x18", "this is compressed with lz4; decompress it, or use gzip or zstd"},
    {"PK\x03\x04", "this is a zip archive or a workbook; unpack it, or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "this is a workbook; save it as CSV"},
    {"PAR1\x15", "this is Parquet; export it as CSV or JSON Lines"},
}};

}  // namespace

FormatChoice::FormatChoice(const ReadOptions& options)
    : known_(dynamic_cast<const RowFormat*>(options.format.get())) {
  for (const FormatPtr& candidate : options.candidates) {
    if (const auto* format = dynamic_cast<const RowFormat*>(candidate.get()))
      candidates_.push_back(format);
  }
}

const RowFormat& FormatChoice::best_for(std::string_view start) const {
  if (known_) return *known_;
  return **std::ranges::max_element(
      candidates_, {}, [start](const RowFormat* format) { return format->resemblance(start); });
}

std::optional<Detected> detect(std::string_view start, bool all, const FormatChoice& formats) {
  start = start.substr(0, max_examined_bytes);
  const bool more = !all && start.size() < max_examined_bytes;
  if (more && (start.size() < 2 || utf8_mark.starts_with(start))) return std::nullopt;
  for (const auto& [bytes, refusal] : signatures) {
    if (start.starts_with(bytes)) throw InputError(refusal);
    if (more && bytes.starts_with(start)) return std::nullopt;
  }
  if (start.substr(0, 2).find('\0') != std::string_view::npos)
    throw InputError(R"(this is not text; if it is, set "encoding")");

  const size_t mark_bytes = start.starts_with(utf8_mark) ? utf8_mark.size() : 0;
  const std::string_view text = trim(start.substr(mark_bytes));
  if (more && text.empty()) return std::nullopt;
  return Detected{&formats.best_for(text), mark_bytes};
}

}  // namespace swell
