#include "format/csv/csv_writer.hpp"

#include <algorithm>
#include <string_view>

#include "data/json_view.hpp"

namespace swell {
namespace {

// Bare, an empty cell would be null, and a row of spaces would be blank.
bool needs_quotes(std::string_view text, char delimiter) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const auto is_syntax = [=](char c) {
    return c == delimiter || c == '"' || c == '\n' || c == '\r';
  };
  return text.empty() || is_blank(text.front()) || is_blank(text.back()) ||
         std::ranges::any_of(text, is_syntax);
}

// Readers guess the format, the delimiter and the encoding from the header.
bool misleads_in_header(std::string_view name) {
  return name.find_first_of(";|\t") != std::string_view::npos || name.starts_with('{') ||
         name.starts_with('[') || name.starts_with("\xEF\xBB\xBF");
}

void append_cell(std::string& out, std::string_view text, bool quoted) {
  if (!quoted) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) {
    if (c == '"') out += '"';
    out += c;
  }
  out += '"';
}

// An apostrophe tells a spreadsheet that the rest is text. It may divide cells at semicolons or
// tabs, whatever the file has, so those are quoted too.
void append_inert_cell(std::string& out, std::string_view text, bool quoted) {
  const size_t first = text.find_first_not_of(' ');
  const bool active = first != text.npos && text.find_first_of("=+-@\t\r\n", first) == first;
  append_cell(out, (active ? "'" : "") + std::string(text),
              quoted || text.find_first_of(";\t") != text.npos);
}

class CsvWriter final : public RowWriter {
 public:
  CsvWriter(const Schema& schema, bool spreadsheet, char delimiter)
      : names_(schema.names()),
        types_(schema.types()),
        delimiter_(delimiter),
        append_text_(spreadsheet ? append_inert_cell : append_cell) {}

  std::string header() const override {
    std::string line;
    for (const std::string& name : names_) {
      append_text_(line, name, needs_quotes(name, delimiter_) || misleads_in_header(name));
      line += &name == &names_.back() ? '\n' : delimiter_;
    }
    return line;
  }

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    bool is_first = true;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (types_[i] == TypeId::marker) continue;
      const Column& column = columns[i];
      if (!std::exchange(is_first, false)) out += delimiter_;
      if (!column.has_value(row)) continue;
      if (types_[i] == TypeId::json &&
          JsonView(column.text(row)).kind() == JsonView::Kind::number) {
        out += column.text(row);
      } else if (is_text(types_[i])) {
        append_text_(out, column.text(row), needs_quotes(column.text(row), delimiter_));
      } else if (column.layout == Layout::text || column.layout == Layout::interval) {
        append_plain(spelt_.erase(), column, types_[i], row);
        append_text_(out, spelt_, needs_quotes(spelt_, delimiter_));
      } else {
        append_plain(out, column, types_[i], row);
      }
    }
    out += '\n';
  }

 private:
  std::vector<std::string> names_;
  std::vector<DataType> types_;
  char delimiter_;
  decltype(&append_cell) append_text_;
  std::string spelt_;
};

}  // namespace

std::unique_ptr<RowWriter> make_csv_writer(const Schema& schema, bool spreadsheet, char delimiter) {
  return std::make_unique<CsvWriter>(schema, spreadsheet, delimiter);
}

}  // namespace swell
