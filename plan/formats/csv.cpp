// The format `csv`.
#include "data/suggestion.hpp"
#include "format/csv/csv_format.hpp"
#include "plan/formats/formats.hpp"
#include "plan/formats/reading_keys.hpp"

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
  if (part["path"] && !part["format"] &&
      equal_in_any_case(plain_extension(part["path"].text()), ".tsv"))
    options.written_delimiter = '\t';
  if (const auto header = part["header"]) options.header = header.boolean();
  if (const auto mark = part["quote"]) options.quote = read_mark(mark, options.delimiter);
  if (const auto mark = part["escape"]) options.escape = read_mark(mark, options.delimiter);
  if (options.quote == "" && !options.escape.value_or("").empty())
    part["escape"].refuse(R"(it applies inside quotes, and "quote" says that there are none)");
  if (!options.delimiter && options.quote.value_or("").find_first_of(",;|") == 0)
    part["quote"].refuse(R"(it may be the delimiter; set "delimiter" to another)");
  if (part["comment"] && options.quote != "" &&
      part["comment"].text() == options.quote.value_or("\""))
    part["comment"].refuse("it is the quote too");
  return make_csv_format(options);
}

}  // namespace

FormatKind csv_format() {
  using namespace value;
  return {
      .name = "csv",
      .title = "CSV",
      .media_type = "text/csv; charset=utf-8",
      .source_keys = {{"delimiter", text(), "The character between the cells of CSV"},
                      {"quote", text(), "The character around cells, or empty for none"},
                      {"escape", text(), "The character before a quote inside quotes"},
                      {"header", boolean(), "Whether the first row names the columns"},
                      {"pad_short_rows", boolean(), "Gives a short row nulls"}},
      .sink_keys = {{"spreadsheet", boolean(), "Keeps text in CSV from being read as a formula"}},
      .make = read_csv_format,
      .written_extension = ".csv",
      .quotes_line_ends = true};
}

}  // namespace swell
