#include "format/lines/lines_format.hpp"

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/text/row_format.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// Parses lines that may be blank, and may not be UTF-8.
class LineCells {
 public:
  explicit LineCells(std::unique_ptr<LineGrammar> grammar) : grammar_(std::move(grammar)) {}

  const std::vector<Field>& fields() const { return grammar_->fields(); }

  std::optional<std::span<const Cell>> parse(Text line) {
    if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
    if (line.empty()) return std::nullopt;
    if (!is_ascii(line) && !is_utf8(line)) line = mended_ = as_utf8(line);
    try {
      return grammar_->parse(line);
    } catch (const BadRow&) {
      if (trim(line).empty()) return std::nullopt;
      throw;
    }
  }

 private:
  std::unique_ptr<LineGrammar> grammar_;
  std::string mended_;
};

class LineSampler final : public RowSampler {
 public:
  LineSampler(std::unique_ptr<LineGrammar> grammar, const ReadOptions& options,
              ColumnSurvey& survey)
      : lines_(std::move(grammar)), listed_{options.columns}, survey_(survey) {}

  bool observe(Text row, SplitState* /*split*/) override {
    const auto cells = lines_.parse(row);
    if (!cells) return false;
    while (evidence_.size() < cells->size()) {
      const Field& field = lines_.fields()[evidence_.size()];
      evidence_.push_back(field.type == TypeId::null ? &survey_.of(field.name) : nullptr);
    }
    for (size_t i = 0; i < cells->size(); ++i) {
      if (evidence_[i]) evidence_[i]->observe((*cells)[i]);
    }
    return true;
  }

  std::optional<std::vector<Field>> fields(bool whole) override {
    Schema schema{lines_.fields()};
    for (Field& field : schema.fields) {
      if (field.type == TypeId::null)
        field.type = survey_.of(field.name).type(whole ? TypeId::null : TypeId::string);
    }
    for (const Field& field : listed_.fields) {
      const auto place = schema.find(field.name);
      (place ? schema.fields[*place] : schema.fields.emplace_back()) = field;
    }
    return schema.fields.empty() ? std::nullopt : std::optional(schema.fields);
  }

 private:
  LineCells lines_;
  Schema listed_;
  ColumnSurvey& survey_;
  std::vector<TypeEvidence*> evidence_;  // Null for a field whose type is known.
};

class LineParser final : public RowParser {
 public:
  LineParser(std::unique_ptr<LineGrammar> grammar, std::span<const Field> fields,
             const ReadOptions& options)
      : lines_(std::move(grammar)),
        fields_(fields),
        options_(options),
        fixed_(lines_.fields().size()),
        row_(fields.size()) {}

  std::optional<std::span<const Cell>> parse(Text row, SplitState* /*split*/) override {
    const auto cells = lines_.parse(row);
    if (!cells) return std::nullopt;
    while (matched_ < cells->size()) match(matched_++);
    for (const auto& [from, to] : places_) row_[to] = (*cells)[from];
    for (const auto& [from, to] : second_places_) {
      if (row_[to].kind == Cell::Kind::null) row_[to] = (*cells)[from];
    }
    return row_;
  }

 private:
  using Place = std::pair<size_t, size_t>;  // The place of a cell, and of its column.

  // Text that nothing reads needs no check.
  void match(size_t cell) {
    const std::string& name = lines_.fields()[cell].name;
    auto found = std::ranges::find(fields_, name, &Field::name);
    const bool is_exact = found != fields_.end();
    if (!is_exact)
      found = std::ranges::find_if(
          fields_, [&](const Field& field) { return equal_in_any_case(field.name, name); });
    if (found != fields_.end()) {
      if (found->pruned && found->type == TypeId::string) return;
      const Place place{cell, found - fields_.begin()};
      const auto earlier = std::ranges::find(places_, place.second, &Place::second);
      if (earlier == places_.end()) return places_.push_back(place);
      second_places_.push_back(is_exact ? std::exchange(*earlier, place) : place);
    } else if (cell >= fixed_ && ++left_out_ <= 20) {
      log_warning(R"({}: the key {} is left out; to keep it, add it to "columns")",
                  options_.label(), quote(name));
    }
  }

  LineCells lines_;
  std::span<const Field> fields_;
  const ReadOptions& options_;
  size_t fixed_;  // The grammar's fields before any line.
  size_t matched_ = 0;
  size_t left_out_ = 0;
  std::vector<Place> places_;
  std::vector<Place> second_places_;  // For keys that name a column in another letter case too.
  std::vector<Cell> row_;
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
  explicit LinesFormat(LinesOptions options) : options_(std::move(options)) {}

  std::string_view name() const override { return options_.name; }
  std::vector<std::string_view> extensions() const override { return {}; }
  Traits traits() const override {
    return {.names_columns_in_rows = options_.names_columns_in_rows};
  }
  bool is_one_row(Text /*message*/) const override { return true; }

  Resemblance resemblance(Text start) const override try {
    const bool fits = options_.is_recognised &&
                      LineCells(options_.make_grammar()).parse(start.substr(0, next_line(start)));
    return fits ? Resemblance::certain : Resemblance::none;
  } catch (const BadRow&) {
    return Resemblance::none;
  }

  std::vector<Field> fixed_fields() const override {
    const std::vector<Field> fields = options_.make_grammar()->fields();
    return std::ranges::count(fields, TypeId::null, &Field::type) == 0 ? fields
                                                                       : std::vector<Field>();
  }

  std::vector<Field> listed_fields(std::vector<Field> columns) const override {
    const std::vector<std::string> names = Schema{options_.make_grammar()->fields()}.names();
    for (const Field& column : columns) {
      const auto is_it = [&](const std::string& name) {
        return equal_in_any_case(name, column.name);
      };
      if (!options_.names_columns_in_rows && std::ranges::none_of(names, is_it))
        throw QueryError("columns", "the lines have no column " + quote(column.name) + "; " +
                                        suggest(column.name, names));
    }
    return columns;
  }

  std::unique_ptr<RowSampler> make_sampler(const ReadOptions& options,
                                           ColumnSurvey& survey) const override {
    return std::make_unique<LineSampler>(options_.make_grammar(), options, survey);
  }
  std::unique_ptr<RowParser> make_parser(std::span<const Field> fields,
                                         const ReadOptions& options) const override {
    return std::make_unique<LineParser>(options_.make_grammar(), fields, options);
  }
  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    if (schema.fields.size() != 1)
      throw QueryError("format", fmt::format("a line is one value, and the rows have {} columns",
                                             schema.fields.size()));
    return std::make_unique<LineWriter>(schema.fields[0].type);
  }

 private:
  // A log may have a CR within a line, so it ends lines only where no LF has been seen.
  Dialect find_dialect(const Probe& probe, const ReadOptions& /*options*/) const override {
    return {.cr_ends_lines = probe.text().find('\n') == Text::npos &&
                             std::ranges::count(probe.text(), '\r') > 1};
  }

  LinesOptions options_;
};

}  // namespace

FormatPtr make_lines_format(LinesOptions options) {
  return std::make_shared<LinesFormat>(std::move(options));
}

}  // namespace swell
