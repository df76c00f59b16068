#include "operators/input/csv_parser.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "engine/data/suggestion.hpp"
#include "operators/expr/utf8.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/csv_cells.hpp"
#include "operators/input/csv_header.hpp"
#include "operators/input/input_error.hpp"
#include "operators/input/type_evidence.hpp"

namespace swell {
namespace {

// What both passes share: takes the header, and checks each later row against it.
class CsvTable {
 public:
  // The header must name every one of `required`.
  CsvTable(std::span<const Field> required, bool warns) : required_(required), warns_(warns) {}

  const std::vector<std::string>& names() const { return names_; }

  // In the order of names(). None for a header, and for a blank row.
  std::span<const Cell> cells(std::string_view row, InputOrigin* origin) {
    if (names_.empty()) {
      names_ = origin ? header_among_several(row, *origin) : read_csv_header(row, required_);
      if (origin && !names_.empty()) set_layout(*origin, {names_.size()});
      return {};
    }
    const auto cells = cells_.split(row);
    if (cells.empty()) return {};
    if (origin && (!origin->layout || origin->layout->width == 0)) {
      if (take_later_header(cells, *origin)) return {};
      const auto usual = origin->inherited && *origin->inherited
                             ? **origin->inherited
                             : InputOrigin::Layout{names_.size()};
      // A header may yet follow a line of junk.
      if (cells.size() != usual.width) refuse_width(row, cells.size(), usual.width);
      origin->layout = usual;
    }
    const size_t width = origin ? origin->layout->width : names_.size();
    if (cells.size() != width) refuse_width(row, cells.size(), width);
    const auto arranged =
        origin && !origin->layout->places.empty() ? arrange(cells, origin->layout->places) : cells;
    if (!is_utf8(row)) refuse_encoding(arranged);
    any_rows_ = true;
    return arranged;
  }

 private:
  // One client's fault must not end the others' rows, nor its next row pass for the header.
  std::vector<std::string> header_among_several(std::string_view row, InputOrigin& origin) const {
    if (origin.layout && required_.empty()) throw BadRow("it follows a header that was refused");
    try {
      return read_csv_header(row, required_);
    } catch (const InputError& error) {
      if (origin.inherited) throw;
      // Bad rows are told of only after the sample, which waits for a good one.
      if (!origin.layout && !warns_) spdlog::warn("{}: {}", origin.name, error.what());
      origin.layout = {0};
      throw BadRow(error.what());
    }
  }

  static void set_layout(InputOrigin& origin, InputOrigin::Layout layout) {
    origin.layout = std::move(layout);
    if (origin.inherited) *origin.inherited = origin.layout;
  }

  // A later origin may repeat the header, in any order and letter case, or go straight on with
  // rows.
  bool take_later_header(std::span<const Cell> cells, InputOrigin& origin) const {
    std::vector<size_t> places;
    for (const std::string& name : names_) {
      const auto text = [](const Cell& cell) { return trim(cell.text); };
      auto found = std::ranges::find(cells, name, text);
      if (found == cells.end())
        found = std::ranges::find(cells, expr::lower(name),
                                  [&](const Cell& cell) { return expr::lower(text(cell)); });
      places.push_back(found == cells.end() ? SIZE_MAX
                                            : static_cast<size_t>(found - cells.begin()));
    }
    const size_t named = places.size() - static_cast<size_t>(std::ranges::count(places, SIZE_MAX));
    if (2 * named <= names_.size()) return false;
    if (warns_ && (named < names_.size() || named < cells.size())) {
      spdlog::warn("{}: its header has {} of the {} columns, and {} others, which are left out",
                   origin.name, named, names_.size(), cells.size() - named);
    }
    set_layout(origin, {cells.size(), std::move(places)});
    return true;
  }

  std::span<const Cell> arrange(std::span<const Cell> cells, const std::vector<size_t>& places) {
    arranged_.clear();
    for (const size_t place : places)
      arranged_.push_back(place == SIZE_MAX ? Cell() : cells[place]);
    return arranged_;
  }

  [[noreturn]] void refuse_width(std::string_view row, size_t width, size_t expected) const {
    const char* hint = "";
    if (width > expected) {
      hint = any_rows_ && names_.size() > 1
                 ? "; a cell that holds a comma must be in double quotes"
                 : "; is there a title above the header, or a comma that needs quotes?";
    }
    throw BadRow(fmt::format("the row has {} cell{} and the header has {}: {}{}", width,
                             width == 1 ? "" : "s", expected, quote(row), hint));
  }

  [[noreturn]] void refuse_encoding(std::span<const Cell> cells) const {
    size_t i = 0;
    while (i + 1 < cells.size() && is_utf8(cells[i].text)) ++i;
    throw BadRow(fmt::format(
        "column {}: {} is not UTF-8; if the file is in Windows-1252 or the like, convert it",
        quote(names_[i]), quote(cells[i].text)));
  }

  std::span<const Field> required_;
  bool warns_;
  std::vector<Cell> arranged_;
  std::vector<std::string> names_;
  CsvCells cells_;
  bool any_rows_ = false;
};

// Finds the value, such as "Total" or "#DIV/0!", that makes text of a column of numbers.
class StrayFinder {
 public:
  void observe(const Cell& cell) {
    if (spells_null(cell)) return;
    if (fits(cell, Type::float64, Fit::convert)) {
      ++lead_;
    } else {
      --lead_;
      if (first_.empty()) first_ = quote(cell.text);
    }
  }

  // Quoted. Empty unless most values are numbers, and one is not.
  std::string stray() const { return lead_ > 0 ? first_ : ""; }

 private:
  int64_t lead_ = 0;  // Of numbers over other values.
  std::string first_;
};

class CsvSampler final : public RowSampler {
 public:
  explicit CsvSampler(const TextOptions& options)
      : source_(options.name), listed_{options.columns}, table_(options.columns, false) {}

  bool observe(std::string_view row) override {
    const auto cells = table_.cells(row, origin());
    evidence_.resize(table_.names().size());
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].kind == Cell::Kind::null) continue;
      evidence_[i].type.observe(cells[i]);
      evidence_[i].strays.observe(cells[i]);
    }
    return !cells.empty();
  }

  std::optional<std::vector<Field>> fields(bool whole) override {
    if (table_.names().empty()) return std::nullopt;
    std::vector<Field> fields;
    for (const std::string& name : table_.names()) {
      const auto listed = listed_.find(name);
      fields.push_back({name, listed ? listed_.fields[*listed].type
                                     : infer(name, evidence_[fields.size()], whole)});
    }
    if (listed_.fields.empty()) refuse_data_as_header(fields);
    return fields;
  }

 private:
  struct Evidence {
    TypeEvidence type;
    StrayFinder strays;
  };

  Type infer(const std::string& name, const Evidence& evidence, bool whole) const {
    if (const std::string stray = evidence.strays.stray(); !stray.empty()) {
      spdlog::warn(
          "sources.{}: the column {} is mostly numbers, but is read as text because of {}; if that "
          "is right, set {}",
          source_, quote(name), stray, columns_entry(name, Type::string));
    }
    return evidence.type.type(whole ? Type::null : Type::string);
  }

  // A file with no header would lose its first row in silence.
  static void refuse_data_as_header(std::span<const Field> fields) {
    const Field* example = nullptr;
    for (const Field& field : fields) {
      if (field.type == Type::string || field.type == Type::null) continue;
      const Cell name{field.name, Cell::Kind::bare};
      if (spells_null(name)) continue;
      const Type type = field.type == Type::int64 ? Type::float64 : field.type;
      if (!fits(name, type, Fit::exact)) return;
      example = &field;
    }
    if (!example) return;
    throw InputError(fmt::format(
        "the first row looks like data, not a header: {} is like the values below it; add a "
        "header, or confirm this one with {}",
        quote(example->name), columns_entry(example->name, example->type)));
  }

  std::string source_;
  Schema listed_;
  CsvTable table_;
  std::vector<Evidence> evidence_;
};

class CsvParser final : public RowParser {
 public:
  CsvParser(std::span<const Field> fields, const TextOptions& options)
      : fields_(fields), options_(options), table_(fields, true), picked_(fields.size()) {}

  std::optional<std::span<const Cell>> parse(std::string_view row) override {
    const auto cells = table_.cells(row, origin());
    if (cells.empty()) return std::nullopt;
    if (!matched_) match_header();
    if (in_order_) return cells;
    for (size_t i = 0; i < picked_.size(); ++i) picked_[i] = cells[positions_[i]];
    return picked_;
  }

 private:
  // A complete list of columns need not be in the header's order, nor name all of them.
  void match_header() {
    const auto& names = table_.names();
    positions_.resize(fields_.size());
    for (size_t at = 0; at < names.size(); ++at) {
      const auto field = std::ranges::find(fields_, names[at], &Field::name);
      if (field != fields_.end()) {
        positions_[static_cast<size_t>(field - fields_.begin())] = at;
      } else {
        spdlog::warn("sources.{}: the column {} is not in \"columns\", so it is left out",
                     options_.name, quote(names[at]));
      }
    }
    in_order_ = std::ranges::equal(names, fields_, {}, {}, &Field::name);
    matched_ = true;
  }

  std::span<const Field> fields_;
  const TextOptions& options_;
  CsvTable table_;
  bool matched_ = false;
  bool in_order_ = false;
  std::vector<size_t> positions_;  // Of each field in the header.
  std::vector<Cell> picked_;
};

}  // namespace

std::unique_ptr<RowSampler> make_csv_sampler(const TextOptions& options) {
  return std::make_unique<CsvSampler>(options);
}

std::unique_ptr<RowParser> make_csv_parser(std::span<const Field> fields,
                                           const TextOptions& options) {
  return std::make_unique<CsvParser>(fields, options);
}

}  // namespace swell
