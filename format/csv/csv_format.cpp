#include "format/csv/csv_format.hpp"

#include <fmt/format.h>

#include "data/json_string.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/csv/csv_dialect.hpp"
#include "format/csv/csv_parser.hpp"
#include "format/csv/csv_splitter.hpp"
#include "format/csv/csv_writer.hpp"
#include "format/text/row_format.hpp"

namespace swell {
namespace {

std::vector<Guess> guesses_in(const CsvDialect& dialect, const CsvOptions& csv) {
  std::vector<Guess> guesses;
  if (!dialect.title.empty()) {
    guesses.push_back(
        {"title",
         fmt::format(
             R"(the table seems to start on line {}, so {} and any other lines above it are left out; to confirm that, set "skip_lines": {})",
             dialect.skip_lines + 1, quote(dialect.title), dialect.skip_lines)});
  }
  if (dialect.has_comments) {
    guesses.push_back(
        {"comments",
         R"(lines that start with '#' seem to be comments, and are left out; to confirm that, set "comment": "#", and else "comment": "")"});
  }
  if (!dialect.header && !csv.header) {
    guesses.push_back(
        {"no_header",
         R"(the first row looks like data, so the columns are called column1, column2 and so on; to say if it is, set "header" to false or true)"});
  }
  if (dialect.few_names) {
    guesses.push_back(
        {"few_names",
         R"(the first row names few of the columns; if it is a title, set "skip_lines", and else set "header" to true or false)"});
  }
  if (dialect.other_delimiter != 0) {
    guesses.push_back(
        {"one_column",
         fmt::format(
             R"(this is read as one column, though its rows all hold {}; if the first line is a title, set "skip_lines": 1, and else "delimiter": ",")",
             quote({&dialect.other_delimiter, 1}))});
  }
  return guesses;
}

CsvOptions with_defaults(CsvOptions csv) {
  csv.delimiter = csv.delimiter.value_or(",");
  csv.header = csv.header.value_or(false);
  csv.quote = csv.quote.value_or("\"");
  csv.escape = csv.escape.value_or("");
  return csv;
}

class CsvFormat final : public RowFormat {
 public:
  explicit CsvFormat(CsvOptions csv) : csv_(std::move(csv)) {}

  std::string_view name() const override { return "csv"; }
  std::vector<std::string_view> extensions() const override { return {".csv", ".tsv"}; }
  Traits traits() const override {
    return {.shares_dialect = true, .may_be_windows_text = true, .samples_listed_columns = true};
  }

  // Any text is CSV of one column. A first line with no delimiter may be a banner above JSON.
  Resemblance resemblance(std::string_view start) const override {
    return trim(start).find_first_of(",;|\t\r\n") == start.npos ? Resemblance::possible
                                                                : Resemblance::likely;
  }

  bool is_one_row(Text message) const override {
    return csv_.header != true && next_line(message) == message.npos;
  }

  // A sample needs a row that can be data, besides the header.
  bool can_tell_dialect(const Probe& probe, bool sampling) const override {
    return probe.is_full() || probe.rows() >= (sampling && csv_.header != false ? 2 : 1);
  }

  // A live input need not wait for the lines after a first row that the query has explained.
  bool settle_dialect(Probe& probe, bool sampling, const ReadOptions& options) const override {
    if (sampling || probe.rows() == 0 ||
        (csv_.header != false && !names_listed_columns(probe.first_row(), csv_, options)))
      return probe.is_full();
    probe.shorten();
    return true;
  }

  std::unique_ptr<RowSplitter> make_splitter(const Dialect& dialect,
                                             uint64_t first_line) const override {
    return std::make_unique<CsvSplitter>(std::any_cast<const CsvDialect&>(dialect.details), dialect,
                                         first_line);
  }
  std::unique_ptr<RowSampler> make_sampler(const ReadOptions& options,
                                           ColumnSurvey& survey) const override {
    return make_csv_sampler(csv_, options, survey);
  }
  std::unique_ptr<RowParser> make_parser(std::span<const Field> fields,
                                         const ReadOptions& options) const override {
    return make_csv_parser(fields, csv_, options);
  }
  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    return make_csv_writer(schema, csv_.spreadsheet, csv_.written_delimiter);
  }

 private:
  Dialect find_dialect(const Probe& probe, const ReadOptions& options) const override {
    const CsvOptions csv = options.rows_are_messages ? with_defaults(csv_) : csv_;
    const CsvDialect found =
        find_csv_dialect(options.rows_are_messages ? "" : probe.lines(), csv, options);
    std::string delimiter;
    append_json_string(delimiter, found.delimiter + std::string(found.spaced ? " " : ""));
    return {.skip_lines = found.skip_lines,
            .delimiter = found.delimiter,
            .guesses = guesses_in(found, csv),
            .late_guess = {found.quoting, &found.quoting->guess},
            .settings = fmt::format(R"(, "delimiter": {}, "header": {})", delimiter, found.header),
            .details = found};
  }

  CsvOptions csv_;
};

}  // namespace

FormatPtr make_csv_format(CsvOptions options) {
  return std::make_shared<CsvFormat>(std::move(options));
}

}  // namespace swell
