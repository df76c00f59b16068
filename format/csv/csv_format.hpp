// CSV, in the dialects that docs/reference/formats.md lists.
#pragma once

#include <optional>
#include <string>

#include "format/core/format.hpp"

namespace swell {

struct CsvOptions {
  // For reading. The optional ones are detected unless they are given.
  std::optional<std::string> delimiter = {};  // A character, and a space if one follows each.
  std::optional<bool> header = {};
  bool pad_short_rows = false;
  std::optional<std::string> quote = {};  // Each is a character, or empty for none.
  std::optional<std::string> escape = {};

  // For writing: no text may pass for a formula.
  bool spreadsheet = false;
  char written_delimiter = ',';
};

FormatPtr make_csv_format(CsvOptions options = {});

}  // namespace swell
