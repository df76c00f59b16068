#include "format/csv/csv_parser.hpp"

#include <set>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/csv/csv_table.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

bool is_a_total(std::span<const Cell> cells) {
  const auto first =
      std::ranges::find_if(cells, [](const Cell& cell) { return !cell.text.empty(); });
  const std::string_view word = first == cells.end() ? "" : trim(first->text);
  return !word.empty() && word[0] >= 'G' &&
         std::ranges::any_of(
             std::array{"total", "totals", "total:", "grand total", "sum"},
             [&](std::string_view total) { return equal_in_any_case(word, total); });
}

class CsvSampler final : public RowSampler {
 public:
  CsvSampler(const CsvOptions& csv, const ReadOptions& options, ColumnSurvey& survey)
      : csv_(csv), options_(options), survey_(survey) {}

  void begin_split(const Dialect& found, bool stands_alone) override {
    const auto& dialect = std::any_cast<const CsvDialect&>(found.details);
    // A file's columns take the spelling that they had in the files before it.
    known_ = options_.columns;
    if (!stands_alone && dialect.header)
      known_.insert(known_.end(), fields_.begin(), fields_.end());
    table_.emplace(dialect, csv_, options_, known_, stands_alone, /*warns=*/false);
    has_header_ = dialect.header;
    evidence_.clear();
  }

  bool observe(std::string_view row, SplitState* split) override {
    const auto cells = table_->cells(row, split);
    if (evidence_.empty()) add_columns();
    if (cells.empty()) return false;
    for (size_t i = 0; i < cells.size(); ++i) evidence_[i]->observe(cells[i]);
    ends_in_total_ = is_a_total(cells);
    totals_ += ends_in_total_ ? 1 : 0;
    return true;
  }

  std::optional<std::vector<Field>> fields(bool whole) override {
    if (fields_.empty()) return std::nullopt;
    require_listed(options_.columns, Schema{fields_}.names(), has_header_);
    // Spreadsheets write the empty columns around a table too.
    std::erase_if(fields_, [this](const Field& field) {
      return unnamed_.contains(field.name) && !survey_.of(field.name).has_value() &&
             !Schema{options_.columns}.find(field.name);
    });
    for (Field& field : fields_)
      field.type = survey_.of(field.name).type(whole ? TypeId::null : TypeId::string);
    if (has_header_ && !csv_.header && options_.columns.empty()) refuse_data_as_header();
    if (whole && ends_in_total_ && totals_ == 1) {
      log_warning(
          "{}: the last row seems to be a total, and is read like the others; to leave it "
          "out, filter it",
          options_.label());
    }
    return fields_;
  }

 private:
  void add_columns() {
    for (const CsvColumn& column : table_->columns()) {
      evidence_.push_back(&survey_.of(column.name));
      if (!names_.insert(column.name).second) continue;
      fields_.push_back({column.name});
      if (column.unnamed) unnamed_.insert(column.name);
      if (column.renamed)
        log_warning("{}: the header repeats a name, so a later column is called {}",
                    options_.label(), quote(column.name));
    }
    if (fields_.size() > max_columns)
      throw InputError(
          fmt::format("the files have more than the limit of {} columns", max_columns));
  }

  // A file with no header would lose its first row in silence.
  void refuse_data_as_header() const {
    const Field* example = nullptr;
    for (const Field& field : fields_) {
      const Cell name{field.name, Cell::Kind::bare};
      if (field.type == TypeId::string || field.type == TypeId::null || spells_null(name)) continue;
      const DataType type = field.type == TypeId::int64 ? TypeId::float64 : field.type;
      if (!fits(name, type, Strictness::exact, survey_.of(field.name).notation(0))) return;
      example = &field;
    }
    if (!example) return;
    throw InputError(fmt::format(
        R"(the first row looks like data, not a header: {} is like the values below it; set "header" to true or false)",
        quote(example->name)));
  }

  const CsvOptions& csv_;
  const ReadOptions& options_;
  ColumnSurvey& survey_;
  std::vector<Field> fields_;  // The columns of all splits.
  std::set<std::string> names_;
  std::set<std::string> unnamed_;
  size_t totals_ = 0;
  bool ends_in_total_ = false;
  // The rest are about the current split.
  std::vector<Field> known_;
  std::optional<CsvTable> table_;
  bool has_header_ = true;
  std::vector<TypeEvidence*> evidence_;
};

class CsvParser final : public RowParser {
 public:
  CsvParser(std::span<const Field> fields, const CsvOptions& csv, const ReadOptions& options)
      : fields_(fields), csv_(csv), options_(options), picked_(fields.size()) {}

  void begin_split(const Dialect& found, bool stands_alone) override {
    const auto& dialect = std::any_cast<const CsvDialect&>(found.details);
    table_.emplace(dialect, csv_, options_,
                   dialect.header && !stands_alone ? fields_ : options_.columns, stands_alone,
                   /*warns=*/true);
    positions_.clear();
    if (options_.rows_are_messages && !dialect.header) table_->expect(fields_);
  }

  std::optional<std::span<const Cell>> parse(std::string_view row, SplitState* split) override {
    const auto cells = table_->cells(row, split);
    if (cells.empty()) return std::nullopt;
    if (positions_.empty()) match_header();
    if (in_order_) return cells;
    for (const size_t at : watched_) {
      if (!trim(cells[at].text).empty())
        leave_out(table_->columns()[at].name, "had no value in the sample");
    }
    for (size_t i = 0; i < picked_.size(); ++i)
      picked_[i] = positions_[i] == SIZE_MAX ? Cell() : cells[positions_[i]];
    return picked_;
  }

 private:
  // The fields need not be in the header's order, nor be the same ones.
  void match_header() {
    const auto& columns = table_->columns();
    positions_.assign(fields_.size(), SIZE_MAX);
    watched_.clear();
    for (size_t at = 0; at < columns.size(); ++at) {
      const auto field = std::ranges::find(fields_, columns[at].name, &Field::name);
      if (field != fields_.end()) {
        positions_[static_cast<size_t>(field - fields_.begin())] = at;
      } else if (columns[at].unnamed) {
        watched_.push_back(at);
      } else {
        leave_out(columns[at].name, R"(is not in "columns")");
      }
    }
    in_order_ = std::ranges::equal(columns, fields_, {}, &CsvColumn::name, &Field::name);
  }

  void leave_out(const std::string& name, const char* reason) {
    if (left_out_.insert(name).second)
      log_warning("{}: the column {} {}, so it is left out", options_.label(), quote(name), reason);
  }

  std::span<const Field> fields_;
  const CsvOptions& csv_;
  const ReadOptions& options_;
  std::set<std::string> left_out_;
  std::vector<Cell> picked_;
  // The rest are about the current split.
  std::optional<CsvTable> table_;
  bool in_order_ = false;
  std::vector<size_t> positions_;  // Each field's place in the header, or SIZE_MAX.
  std::vector<size_t> watched_;    // Columns that have no name, and should have no values.
};

}  // namespace

std::unique_ptr<RowSampler> make_csv_sampler(const CsvOptions& csv, const ReadOptions& options,
                                             ColumnSurvey& survey) {
  return std::make_unique<CsvSampler>(csv, options, survey);
}

std::unique_ptr<RowParser> make_csv_parser(std::span<const Field> fields, const CsvOptions& csv,
                                           const ReadOptions& options) {
  return std::make_unique<CsvParser>(fields, csv, options);
}

}  // namespace swell
