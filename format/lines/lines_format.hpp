// Text whose every line is a row, as in a log.
#pragma once

#include "format/core/format.hpp"
#include "format/lines/line_grammar.hpp"

namespace swell {

struct LinesOptions {
  std::string name;
  MakeGrammar make_grammar;
  bool names_columns_in_rows = false;
  bool is_recognised = false;  // No other format's text fits the grammar.
};

FormatPtr make_lines_format(LinesOptions options);

}  // namespace swell
