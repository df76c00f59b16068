#include "format/text/findings.hpp"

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

bool lacks_values(DataType type) {
  return type == TypeId::null || std::ranges::any_of(type.members(), lacks_values, &Member::type);
}

// Lines for the notations that are not the usual ones, and a line with `columns` to paste.
std::string describe_columns(std::span<const Field> fields,
                             std::span<const std::vector<Notation>> files) {
  std::string notes;
  std::string entries;
  std::set<bool> has_commas;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].is_marker()) continue;
    const std::string name = as_json(fields[i].name);
    const DataType type = fields[i].type;
    if (lacks_values(type)) {
      notes += fmt::format("// {} has no values{}\n", name,
                           is_nested(type) ? " in a part of " + name_of(type) : "");
      continue;
    }
    entries += fmt::format("{}{}: {}", entries.empty() ? "" : ", ", name, as_json(name_of(type)));
    for (const std::vector<Notation>& file : files) {
      if (type == TypeId::float64 || is_decimal(type) ||
          (type == TypeId::int64 && file[i].decimal != DecimalMark::unknown))
        has_commas.insert(file[i].decimal == DecimalMark::comma);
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

}  // namespace

void Findings::warn_of_guesses(const SplitCursor& splits) {
  const auto warn = [&](std::string_view kind, std::string_view warning) {
    if (warned_.contains(kind)) return;
    warned_.emplace(kind);
    log_warning("{}: {}: {}", source_, splits.name(), warning);
  };
  const Dialect& dialect = splits.rows().dialect();
  for (const Guess& guess : dialect.guesses) warn(guess.kind, guess.warning);
  if (const Guess* late = dialect.late_guess.get(); late && !late->kind.empty())
    warn(late->kind, late->warning);
  if (const auto& text = splits.rows().decoded().text(); text && text->is_a_guess()) {
    warn("windows_text",
         R"(this is not UTF-8, so it is read as Windows-1252; to say what it is, set "encoding")");
  }
}

void Findings::warn_of_few_rows(size_t rows, const Schema& sampled, const Schema& settled) const {
  for (size_t i = 0; i < settled.fields.size(); ++i) {
    const Field& field = settled.fields[i];
    const Field* before = i < sampled.fields.size() ? &sampled.fields[i] : nullptr;
    if (!before) {
      log_warning("{}: no row so far has the key {}, so it is null until one does", source_,
                  quote(field.name));
    } else if (!field.pruned && before->tentative != Tentative::no &&
               before->tentative != Tentative::maybe_text && field.type == before->type &&
               field.type != TypeId::json) {
      log_warning(
          "{}: the column {} is taken for {} on the evidence of only {} row{}; if other "
          "values may come, list its type, as in {}",
          source_, quote(field.name), name_of(field.type), rows, rows == 1 ? "" : "s",
          columns_entry(field.name, TypeId::float64));
    }
  }
}

void Findings::record(const SplitCursor& splits) {
  const RowReader& reader = splits.rows();
  const Dialect& dialect = reader.dialect();
  const auto& decoder = reader.decoded().text();
  const std::string encoding = decoder ? decoder->encoding() : "utf-8";
  std::string text =
      fmt::format(R"("format": "{}", "encoding": "{}", "skip_lines": {}{},)",
                  dialect.format->name(), encoding, dialect.skip_lines, dialect.settings) +
      '\n';
  if (const Decompressor* decompressor = reader.decoded().decompressor())
    text += "// compressed with " + decompressor->name() + "\n";
  dialects_.insert(text + dialect.notes);
}

std::string Findings::describe(const SplitCursor& splits, std::span<const Field> fields,
                               const ColumnSurvey& survey) const {
  if (dialects_.empty()) return "";
  std::vector<std::vector<Notation>> notations(splits.count());
  for (size_t split = 0; split < notations.size(); ++split)
    notations[split] = survey.notations(fields, split);
  // A key holds for every split, so keys are printed only if all the splits agree.
  return (splits.input().is_collection() ? fmt::format("// {} files\n", notations.size()) : "") +
         (dialects_.size() == 1 ? *dialects_.begin() : "// they are saved in different ways\n") +
         describe_columns(fields, notations);
}

}  // namespace swell
