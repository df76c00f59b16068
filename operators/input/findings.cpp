#include "operators/input/findings.hpp"

#include <fmt/format.h>

#include "data/json_string.hpp"
#include "data/suggestion.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

std::string as_json(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

}  // namespace

void Guesses::warn_of(const RowReader& reader, const std::string& input) {
  const Dialect& dialect = reader.dialect();
  const auto is_new = [this](Kind kind) { return told_.insert(kind).second; };
  const auto warn = [&](const std::string& text) {
    log_warning("sources.{}: {}: {}", options_.name, input, text);
  };
  if (dialect.all_skipped && is_new(Kind::all_skipped))
    warn(R"("skip_lines" leaves out every line)");
  if (!dialect.title.empty() && is_new(Kind::title)) {
    warn(fmt::format(
        R"(the table seems to start on line {}, so {} and any other lines above it are left out; to confirm that, set "skip_lines": {})",
        dialect.skip_lines + 1, quote(dialect.title), dialect.skip_lines));
  }
  if (!dialect.header && !options_.header && is_new(Kind::no_header)) {
    warn(
        R"(the first row looks like data, so the columns are called column1, column2 and so on; to say if it is, set "header" to false or true)");
  }
  if (dialect.few_names && is_new(Kind::few_names)) {
    warn(
        R"(the first row names few of the columns; if it is a title, set "skip_lines", and else set "header" to true or false)");
  }
  if (dialect.other_delimiter != 0 && is_new(Kind::one_column)) {
    warn(fmt::format(
        R"(this is read as one column, though its rows all hold {}; if the first line is a title, set "skip_lines": 1, and else "delimiter": ",")",
        quote({&dialect.other_delimiter, 1})));
  }
  if (reader.is_windows_text() && is_new(Kind::windows_text))
    warn(R"(this is not UTF-8, so it is read as Windows-1252; to say what it is, set "encoding")");
}

std::string describe_dialect(const RowReader& reader) {
  const Dialect& dialect = reader.dialect();
  const Decoder* transcoder = reader.decoded().transcoder();
  std::string text = fmt::format(R"("format": "{}", "encoding": "{}", "skip_lines": {})",
                                 dialect.format == TextFormat::csv ? "csv" : "jsonl",
                                 transcoder                 ? transcoder->name()
                                 : reader.is_windows_text() ? "windows-1252"
                                                            : "utf-8",
                                 dialect.skip_lines);
  if (dialect.format == TextFormat::csv) {
    text += fmt::format(R"(, "delimiter": {}, "header": {})",
                        as_json(dialect.delimiter + std::string(dialect.spaced ? " " : "")),
                        dialect.header);
  }
  text += ",\n";
  if (const Decoder* decompressor = reader.decoded().decompressor())
    text += "// compressed with " + decompressor->name() + "\n";
  if (dialect.spread) text += "// an array, or objects over several lines\n";
  return text;
}

std::string describe_columns(std::span<const Field> fields,
                             std::span<const std::vector<Notation>> files) {
  std::string notes;
  std::string entries;
  std::set<bool> has_commas;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string name = as_json(fields[i].name);
    const DataType type = fields[i].type;
    if (type == TypeId::null) {
      notes += fmt::format("// {} has no values\n", name);
      continue;
    }
    entries += fmt::format(R"({}{}: "{}")", entries.empty() ? "" : ", ", name, name_of(type));
    for (const std::vector<Notation>& file : files) {
      if (type == TypeId::float64 || (type == TypeId::int64 && file[i].decimal != Decimal::unknown))
        has_commas.insert(file[i].decimal == Decimal::comma);
    }
    if (const DateOrder order = files[0][i].order; !is_text(type) && order != DateOrder::unknown)
      notes += fmt::format("// {} has the {} first\n", name,
                           order == DateOrder::day_first ? "day" : "month");
  }
  if (has_commas.contains(true))
    notes += has_commas.size() == 1 ? "\"decimal\": \",\",\n"
                                    : "// some numbers have decimal commas, and some points\n";
  return notes + R"("columns": {)" + entries + "}\n";
}

}  // namespace swell
