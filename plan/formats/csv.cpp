// The format `csv`.
#include "data/suggestion.hpp"
#include "format/csv/csv_format.hpp"
#include "plan/formats/formats.hpp"

namespace swell {

namespace {

std::string read_delimiter(const Setting& delimiter) {
  // A shell makes it hard to type a tab.
  const std::string text = delimiter.text() == "\\t" ? "\t" : delimiter.text();
  const auto first = static_cast<unsigned char>(text[0]);
  if (first == 0 || first > 127 || first == '"' || first == '\n' || first == '\r' ||
      (text.size() > 1 && (text.substr(1) != " " || first == ' '))) {
    delimiter.refuse(
        "found " + quote(text) +
        R"(, expected one ASCII character such as ";" or "\t", and not a quote or a line end)");
  }
  return text;
}

FormatPtr read_csv_format(const Setting& part) {
  CsvOptions options{.pad_short_rows = part["pad_short_rows"].is_true(),
                     .spreadsheet = part["spreadsheet"].is_true()};
  if (const auto delimiter = part["delimiter"]) options.delimiter = read_delimiter(delimiter);
  if (const auto header = part["header"]) options.header = header.boolean();
  return make_csv_format(options);
}

}  // namespace

FormatKind csv_format() {
  using namespace value;
  return {
      .name = "csv",
      .title = "CSV",
      .source_keys = {{"delimiter", text(), "One ASCII character"},
                      {"header", boolean(), "Whether the first row names the columns"},
                      {"pad_short_rows", boolean(), "Gives a short row nulls"}},
      .sink_keys = {{"spreadsheet", boolean(), "Keeps text in CSV from being read as a formula"}},
      .make = read_csv_format,
      .written_extension = ".csv",
      .quotes_line_ends = true};
}

}  // namespace swell
