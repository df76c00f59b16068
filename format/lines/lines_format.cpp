#include "format/lines/lines_format.hpp"

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/text/row_format.hpp"

namespace swell {
namespace {

constexpr const char* line_column = "line";

class LineSampler final : public RowSampler {
 public:
  explicit LineSampler(const ReadOptions& options) : listed_(options.columns) {}

  bool observe(Text row, SplitState* /*split*/) override { return !row.empty(); }
  std::optional<std::vector<Field>> fields(bool /*whole*/) override {
    std::vector<Field> fields = listed_;
    if (!Schema{fields}.find(line_column)) fields.push_back({line_column, TypeId::string});
    return fields;
  }

 private:
  std::vector<Field> listed_;
};

class LineParser final : public RowParser {
 public:
  explicit LineParser(std::span<const Field> fields)
      : cells_(fields.size()),
        place_(static_cast<size_t>(std::ranges::find(fields, line_column, &Field::name) -
                                   fields.begin())) {}

  std::optional<std::span<const Cell>> parse(Text row, SplitState* /*split*/) override {
    if (row.empty()) return std::nullopt;
    if (!is_ascii(row) && !is_utf8(row)) row = mended_ = as_utf8(row);
    if (place_ < cells_.size()) cells_[place_] = {row, Cell::Kind::string};
    return cells_;
  }

 private:
  std::vector<Cell> cells_;
  size_t place_;
  std::string mended_;
};

class LineWriter final : public RowWriter {
 public:
  explicit LineWriter(DataType type) : type_(type) {}

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    if (columns[0].has_value(row)) append_plain(out, columns[0], type_, row);
    out += '\n';
  }

 private:
  DataType type_;
};

class LinesFormat final : public RowFormat {
 public:
  std::string_view name() const override { return "lines"; }
  std::vector<std::string_view> extensions() const override { return {}; }
  bool is_one_row(Text /*message*/) const override { return true; }

  std::unique_ptr<RowSampler> make_sampler(const ReadOptions& options,
                                           ColumnSurvey& /*survey*/) const override {
    return std::make_unique<LineSampler>(options);
  }
  std::unique_ptr<RowParser> make_parser(std::span<const Field> fields,
                                         const ReadOptions& /*options*/) const override {
    return std::make_unique<LineParser>(fields);
  }
  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    if (schema.fields.size() != 1)
      throw QueryError("format", fmt::format("a line is one value, and the rows have {} columns",
                                             schema.fields.size()));
    return std::make_unique<LineWriter>(schema.fields[0].type);
  }
};

}  // namespace

FormatPtr make_lines_format() { return std::make_shared<LinesFormat>(); }

}  // namespace swell
