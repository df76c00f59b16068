#include "format/infer/column_survey.hpp"

#include <set>

#include "data/suggestion.hpp"
#include "transport/core/log.hpp"

namespace swell {

ColumnSurvey::ColumnSurvey(const ReadOptions& options)
    : options_(options), listed_{options.columns} {}

TypeEvidence& ColumnSurvey::of(const std::string& name) {
  const auto listed = listed_.find(name);
  const auto type = listed ? std::optional(listed_.fields[*listed].type) : std::nullopt;
  const auto [entry, is_new] = columns_.try_emplace(name, options_.conventions, type);
  if (is_new && !listed && options_.is_time_column(name))
    entry->second.instead_of_text(options_.time_column->counts ? DataType::decimal(28, 9)
                                                               : TypeId::timestamp);
  return entry->second;
}

void ColumnSurvey::end_file(char delimiter) {
  std::set<DecimalMark> shown;
  for (const auto& [name, evidence] : columns_) shown.insert(evidence.decimal_shown(delimiter));
  shown.erase(DecimalMark::unknown);
  for (auto& [name, evidence] : columns_)
    evidence.end_file(files_, shown.size() == 1 ? *shown.begin() : DecimalMark::unknown, delimiter);
  ++files_;
}

std::vector<Notation> ColumnSurvey::notations(std::span<const Field> fields, size_t file) const {
  const TypeEvidence none(options_.conventions);
  std::vector<Notation> notations;
  for (const Field& field : fields) {
    const auto found = columns_.find(field.name);
    notations.push_back(loaded_.contains(field.name)
                            ? loaded_.at(field.name)
                            : (found == columns_.end() ? none : found->second).notation(file));
  }
  return notations;
}

std::string ColumnSurvey::save_notations(std::span<const Field> fields) const {
  ByteWriter out;
  for (size_t i = 0; const Notation& notation : notations(fields, 0)) {
    out.put_text(fields[i++].name);
    out.put(notation.decimal);
    out.put(static_cast<uint8_t>(notation.order));
    notation.years.save(out);
  }
  return out.text();
}

void ColumnSurvey::load_notations(const std::string& saved) {
  for (ByteReader in(saved); in.remaining() > 0;) {
    Notation& notation = loaded_[in.get_text()];
    notation = {in.get<DecimalMark>(), static_cast<DateOrder>(in.get<uint8_t>()),
                &options_.conventions};
    if (options_.conventions.decimal != DecimalMark::unknown)
      notation.decimal = options_.conventions.decimal;
    notation.years.load(in);
  }
}

void ColumnSurvey::mark_tentative(std::span<Field> fields, bool whole, bool is_short) const {
  for (Field& field : fields) {
    const auto found = columns_.find(field.name);
    if (found == columns_.end() || listed_.find(field.name)) continue;
    const TypeEvidence& evidence = found->second;
    if (!evidence.has_value() && !whole) {
      field.tentative = Tentative::no_value;
    } else if (field.type == TypeId::null && evidence.has_null_word()) {
      field.tentative =
          evidence.has_database_null() ? Tentative::database_nulls : Tentative::null_words;
    } else if (evidence.may_be_text() && !is_text(field.type) &&
               !options_.is_time_column(field.name)) {
      field.tentative = Tentative::maybe_text;
    } else if (field.type == TypeId::int64 && is_short && !evidence.has_long_integer() &&
               !options_.is_time_column(field.name)) {
      field.tentative = Tentative::whole_numbers;
    }
  }
}

void ColumnSurvey::warn_of_doubts(std::span<const Field> fields) const {
  bool met_format = false;
  bool any_values = false;
  for (const Field& field : fields) {
    const auto found = columns_.find(field.name);
    if (found == columns_.end()) continue;
    met_format |= found->second.met_format();
    any_values |= field.type != TypeId::null;
    if (const std::string doubt = found->second.doubt(field.name); !doubt.empty())
      log_warning("{}: the column {} {}", options_.label(), quote(field.name), doubt);
  }
  if (options_.conventions.times.format_lacks_date())
    log_warning("{}.timestamp_format: it has no date, so its times are in 1970", options_.label());
  if (options_.conventions.times.format_lacks_year())
    log_warning(
        "{}.timestamp_format: it has no year, so its times are in the latest year that "
        "fits",
        options_.label());
  if (options_.conventions.times.has_format() && any_values && !met_format) {
    log_warning(
        R"({}.timestamp_format: no column's values fit it; to see why, list one in "columns" as a timestamp)",
        options_.label());
  }
}

}  // namespace swell
