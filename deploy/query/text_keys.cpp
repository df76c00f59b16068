#include "deploy/query/text_keys.hpp"

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/decoder.hpp"
#include "format/csv/csv_format.hpp"
#include "format/json/json_format.hpp"

namespace swell {
namespace {

std::optional<std::string> optional_text(const Setting& setting) {
  return setting ? std::optional(setting.text()) : std::nullopt;
}

void read_columns(const Setting& source, ReadOptions& options) {
  for (const Setting& column : source["columns"].members()) {
    options.columns.push_back({column.key(), *type_named(column.choice(type_names()))});
    if (options.columns.size() > max_columns)
      column.refuse("past the limit of " + std::to_string(max_columns) + " columns");
  }
  if (const auto infer = source["infer"]) options.infer = infer.boolean();
  if (!options.infer && options.columns.empty())
    source["infer"].refuse("false says that `columns` is complete, but it lists none");
}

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

void read_csv_keys(const Setting& source, ReadOptions& options) {
  CsvOptions csv;
  if (const auto delimiter = source["delimiter"]) csv.delimiter = read_delimiter(delimiter);
  if (const auto header = source["header"]) csv.header = header.boolean();
  if (const auto pad = source["pad_short_rows"]) csv.pad_short_rows = pad.boolean();
  for (const char* key : {"delimiter", "header", "pad_short_rows"}) {
    if (!source[key]) continue;
    if (options.format && options.format->name() != "csv")
      source[key].refuse(
          R"(it is for CSV, and this source reads JSON; leave it out, or set "format": "csv")");
    options.format = make_csv_format(csv);
  }
}

Conventions read_conventions(const Setting& source) {
  Conventions conventions{
      .times = {optional_text(source["timestamp_format"]), optional_text(source["timezone"])}};
  if (const auto decimal = source["decimal"])
    conventions.decimal = decimal.choice({".", ","}) == "." ? Decimal::point : Decimal::comma;
  if (const auto nulls = source["nulls"]) conventions.nulls = nulls.texts();
  return conventions;
}

}  // namespace

Setting::Names text_keys() {
  return {"format",           "columns",    "infer",         "on_error", "delimiter",
          "header",           "skip_lines", "decimal",       "nulls",    "encoding",
          "timestamp_format", "timezone",   "pad_short_rows"};
}

ReadOptions read_text_keys(const Setting& source) try {
  ReadOptions options{.name = source.key(), .candidates = {make_json_format(), make_csv_format()}};
  if (const auto format = source["format"]) {
    options.format =
        format.choice({"csv", "jsonl"}) == "csv" ? make_csv_format() : make_json_format();
  } else if (const auto path = source["path"]) {
    options.format = format_of_path(options.candidates, path.text());
  }
  read_columns(source, options);
  read_csv_keys(source, options);
  if (const auto lines = source["skip_lines"]) options.skip_lines = lines.integer(0, UINT32_MAX);
  options.encoding = optional_text(source["encoding"]);
  if (options.encoding) make_transcoder(*options.encoding);
  options.conventions = read_conventions(source);
  return options;
} catch (const QueryError& error) {
  throw UsageError(error.at(source.label()));
}

}  // namespace swell
