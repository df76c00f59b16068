// Spreadsheets on Windows save CSV in Windows-1252, and nothing in the file says so.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "format/bytes/characters.hpp"
#include "format/bytes/decoder.hpp"

namespace swell {

class WindowsText {
 public:
  // The row in UTF-8, valid until the next call. Once a row has shown that the file is UTF-8, a
  // later one that is not is left as it is, to be a bad row.
  std::string_view convert(std::string_view row) {
    return is_utf8_ || is_ascii(row) ? row : convert_other(row);
  }

  bool was_needed() const { return transcoder_ != nullptr; }

 private:
  std::string_view convert_other(std::string_view row);

  bool is_utf8_ = false;
  std::unique_ptr<Decoder> transcoder_;
  std::string converted_;
};

}  // namespace swell
