#include "plan/formats/reading_keys.hpp"

#include "data/suggestion.hpp"
#include "expr/parse/type_parser.hpp"
#include "format/bytes/encoding.hpp"
#include "format/cell/bad_rows.hpp"
#include "format/core/change_words.hpp"
#include "plan/formats/change_keys.hpp"
#include "plan/formats/formats.hpp"
#include "source/core/change_scanner.hpp"

namespace swell {

namespace {

std::optional<std::string> optional_text(const Setting& setting) {
  return setting ? std::optional(setting.text()) : std::nullopt;
}

DataType read_type(const Setting& type) try {
  return expr::parse_type(expr::Origin("", type.text()));
} catch (const QueryError& error) {
  type.refuse(error.what());
}

ValueType column_type() {
  return {read_type, [] {
            return Json{{"type", "string"},
                        {"examples",
                         {"bool", "int64", "float64", "decimal(12,2)", "string", "date",
                          "timestamp", "timestamp_us", "time", "interval", "blob", "json",
                          "string[]", "struct(sku string, n int64)"}}};
          }};
}

void read_columns(const Setting& source, ReadOptions& options) {
  for (const Setting& column : source["columns"].members()) {
    options.columns.push_back({column.key(), read_type(column)});
    if (options.columns.size() > max_columns)
      column.refuse("past the limit of " + std::to_string(max_columns) + " columns");
  }
  options.infer = !source["infer"].is_false();
  if (!options.infer && options.columns.empty())
    source["infer"].refuse("false says that `columns` is complete, but it lists none");
}

std::optional<ChangeOptions> read_changes(const Setting& source, ReadOptions& options) {
  const bool are_upserts = options.rows_are_messages && source["primary_key"] && !source["changes"];
  const Setting cause = source[are_upserts ? "primary_key" : "changes"];
  if (!cause) {
    if (source["primary_key"])
      source["primary_key"].refuse(
          "it is for a source of changes; leave it out, or set `changes` to 'swell' or 'debezium'");
    return std::nullopt;
  }
  if (options.is_table)
    source["changes"].refuse("the table of a lookup cannot change; write the join in SQL");
  if (source["time"] && !source["time"]["arrival"].is_true()) {
    cause.refuse(
        "a delete has the time of the row that it deletes, so changes can have no watermark; to "
        "give "
        "them times for state_ttl, set time.arrival to true");
  }
  options.may_reject = true;
  options.is_debezium = is_debezium(source);
  if (!options.is_debezium) {
    const std::string column(change_word::column);
    if (source["columns"][column])
      source["columns"][column].refuse(
          "it says which change a row is; leave it out of the columns");
    options.columns.insert(options.columns.begin(), {column, TypeId::string});
  }
  options.primary_key = source["primary_key"].texts();
  return ChangeOptions{options.is_debezium, options.primary_key, are_upserts};
}

void refuse_keys_of_text(const Setting& source, const std::string& format) {
  const Setting::Names of_any{"format", "changes", "primary_key", "columns", "infer", "on_error"};
  for (const Key& key : reading_keys()) {
    if (source[key.name] && std::ranges::count(of_any, key.name) == 0)
      source[key.name].refuse("it is for text, and this source reads " + format);
  }
}

const FormatKind* columnar_kind_of(const FormatPtr& format) {
  const FormatKind* kind = format ? format_named(format->name()) : nullptr;
  return kind && kind->is_columnar() ? kind : nullptr;
}

FormatPtr read_format(const Setting& source, const SourceTraits& traits) {
  if (source["format"] && !format_named(source["format"].text())) {
    refuse_keys_of_text(source, source["format"].text());
    return nullptr;
  }
  FormatPtr stated = source_format(source, traits.example);
  if (const FormatKind* kind = columnar_kind_of(stated)) {
    if (traits.takes_only_text) source["format"].refuse("this source cannot read " + kind->title);
    refuse_keys_of_text(source, kind->title);
    if (source["on_error"] && source["on_error"].text() == "skip")
      source["on_error"].refuse("no row of " + kind->title + " can be skipped");
  }
  return stated || !traits.has_messages ? stated : formats()[0].make(source);
}

// With these, a live source need not wait for a sample.
void add_fixed_columns(ReadOptions& options) {
  Schema fixed{options.format && options.infer ? options.format->fixed_fields()
                                               : std::vector<Field>()};
  if (fixed.fields.empty()) return;
  for (const Field& listed : options.columns) {
    const auto place = fixed.find(listed.name);
    (place ? fixed.fields[*place] : fixed.fields.emplace_back()) = listed;
  }
  options.columns = fixed.fields;
  options.infer = false;
}

Conventions read_conventions(const Setting& source) {
  Conventions conventions{
      .times = {optional_text(source["timestamp_format"]), optional_text(source["timezone"])}};
  if (const auto decimal = source["decimal"])
    conventions.decimal = decimal.text() == "." ? DecimalMark::point : DecimalMark::comma;
  if (const auto nulls = source["nulls"]) conventions.nulls = nulls.texts();
  return conventions;
}

}  // namespace

std::string read_mark(const Setting& mark, const std::optional<std::string>& delimiter) {
  const std::string text = mark.text();
  if (text.size() > 1 ||
      (!text.empty() && (text[0] <= ' ' || delimiter.value_or("").starts_with(text)))) {
    mark.refuse(
        "found " + quote(text) +
        R"(, expected one ASCII character that is neither a space nor the delimiter, or "" for none)");
  }
  return text;
}

Keys reading_keys(const Setting::Names& others) {
  using namespace value;
  return source_format_keys(others) + change_keys() +
         Keys{
             {"columns", map_of(column_type()), "The types of some or all columns"},
             {"infer", boolean(), "false says that `columns` is complete"},
             {"on_error", choice({"fail", "skip"}), "What a bad row does"},
             {"skip_lines", integer(0, UINT32_MAX), "How many lines come before the header"},
             {"comment", text(), "The character that starts lines to leave out, or empty for none"},
             {"decimal", choice({".", ","}), "The decimal mark of numbers"},
             {"nulls", texts(), "The spellings of null"},
             {"encoding", text(), "The text's encoding, as iconv names it"},
             {"timestamp_format", text(), "The format of times, as for strptime"},
             {"timezone", text(), "The zone of times that are written without one"},
         };
}

SourceReading read_reading_keys(const Setting& source, const SourceTraits& traits,
                                uint32_t batch_rows) {
  ReadOptions options{.name = source.key(),
                      .format = read_format(source, traits),
                      .candidates = candidate_formats(source),
                      .batch_rows = batch_rows,
                      .skip_bad_rows = traits.skips_bad_rows,
                      .may_reject = static_cast<bool>(source["time"]),
                      .is_table = traits.is_table,
                      .rows_are_messages = traits.has_messages,
                      .encoding = optional_text(source["encoding"]),
                      .conventions = read_conventions(source)};
  if (source.is_in_script()) options.section = "tables";
  read_columns(source, options);
  options.lists_columns = !options.infer;
  add_fixed_columns(options);
  if (columnar_kind_of(options.format)) options.skip_bad_rows = false;
  if (const auto on_error = source["on_error"]) options.skip_bad_rows = on_error.text() == "skip";
  if (const auto lines = source["skip_lines"]) options.skip_lines = lines.integer();
  if (const auto mark = source["comment"]) options.comment = read_mark(mark);
  if (const auto column = source["time"]["column"])
    options.time_column = {column.text(), static_cast<bool>(source["time"]["unit"])};
  if (options.encoding) check_encoding(*options.encoding);
  const std::optional<ChangeOptions> changes = read_changes(source, options);
  return {traits, options, changes, optional_text(source["timezone"])};
}

LogicalSource logical_source_of(const SourceReading& reading, const MakeScanner& make) {
  const auto& [traits, options, changes, timezone] = reading;
  const FormatKind* columnar = columnar_kind_of(options.format);
  return {.make =
              [make, options = options, changes = changes] {
                return changes ? make_change_scanner(make(options), *changes) : make(options);
              },
          .live = traits.live,
          .learns_columns = traits.live && options.infer,
          .blocks = true,
          .can_prune = true,
          .has_changes = changes.has_value(),
          .is_table = traits.is_table,
          .modules = columnar ? columnar->modules() : std::vector<std::string>(),
          .timezone = timezone,
          .errors = options.skip_bad_rows ? std::optional(BadRows::schema()) : std::nullopt};
}

}  // namespace swell
