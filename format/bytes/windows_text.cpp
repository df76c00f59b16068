#include "format/bytes/windows_text.hpp"

namespace swell {

std::string_view WindowsText::convert_other(std::string_view row) {
  if (!transcoder_) {
    for (size_t at = 0; at < row.size() && !is_utf8_; ++at)
      is_utf8_ = character_bytes(row.substr(at)) > 1;
    if (is_utf8_) return row;
    transcoder_ = make_transcoder("WINDOWS-1252");
  }
  // Files of both kinds get joined, and valid UTF-8 hardly ever comes about by chance.
  if (is_utf8(row)) return row;
  return converted_ = transcoder_->decode_all(row);
}

}  // namespace swell
