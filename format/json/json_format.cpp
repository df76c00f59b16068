#include "format/json/json_format.hpp"

#include "format/json/debezium.hpp"
#include "format/json/json_parser.hpp"
#include "format/json/json_sampler.hpp"
#include "format/json/json_splitter.hpp"
#include "format/json/json_writer.hpp"
#include "format/json/nesting.hpp"
#include "format/json/records_splitter.hpp"
#include "format/text/row_format.hpp"

namespace swell {
namespace {

class JsonFormat final : public RowFormat {
 public:
  JsonFormat(JsonArrays arrays, std::vector<std::string> records)
      : arrays_(arrays), records_(std::move(records)) {}

  std::string_view name() const override { return "jsonl"; }
  std::vector<std::string_view> extensions() const override {
    return {".jsonl", ".ndjson", ".json"};
  }

  Traits traits() const override { return {.names_columns_in_rows = true}; }

  Resemblance resemblance(std::string_view start) const override {
    return looks_like_json(start) ? Resemblance::certain : Resemblance::none;
  }

  bool is_one_row(Text message) const override {
    return records_.empty() && message.starts_with('{');
  }

  bool can_tell_dialect(const Probe& probe, bool sampling) const override {
    return !records_.empty() || RowFormat::can_tell_dialect(probe, sampling) ||
           starts_array_of_rows(probe.text()) || has_joined_objects(probe.text());
  }
  bool settle_dialect(Probe& probe, bool /*sampling*/,
                      const ReadOptions& /*options*/) const override {
    return !records_.empty() || probe.is_full() || starts_array_of_rows(probe.text()) ||
           !leaves_object_open(probe.first_row());
  }

  std::vector<Field> listed_fields(std::vector<Field> columns) const override {
    return with_markers(nested_by_dots(std::move(columns)));
  }

  std::unique_ptr<RowSplitter> make_splitter(const Dialect& dialect,
                                             uint64_t first_line) const override {
    if (!records_.empty()) return std::make_unique<RecordsSplitter>(dialect, first_line, records_);
    if (dialect.spread) return std::make_unique<SpreadJsonSplitter>(dialect, first_line);
    return std::make_unique<JsonLineSplitter>(dialect, first_line);
  }
  std::unique_ptr<RowSampler> make_sampler(const ReadOptions& options,
                                           ColumnSurvey& survey) const override {
    auto sampler = make_json_sampler(options, arrays_, survey);
    return options.is_debezium ? make_debezium_sampler(std::move(sampler), options)
                               : std::move(sampler);
  }
  std::unique_ptr<RowParser> make_parser(std::span<const Field> fields,
                                         const ReadOptions& options) const override {
    return options.is_debezium ? make_debezium_parser(fields, options)
                               : make_json_parser(fields, options);
  }
  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    return make_json_writer(schema);
  }

 private:
  Dialect find_dialect(const Probe& probe, const ReadOptions& /*options*/) const override {
    if (!records_.empty()) return {.spread = true};
    if (is_spread_json(probe.text(), probe.lines()))
      return {.spread = true, .notes = "// an array, or objects that do not have a line each\n"};
    return {.cr_ends_lines = probe.first_row().ends_with('\r')};
  }

  JsonArrays arrays_;
  std::vector<std::string> records_;
};

}  // namespace

FormatPtr make_json_format(JsonArrays arrays, std::vector<std::string> records) {
  return std::make_shared<JsonFormat>(arrays, std::move(records));
}

}  // namespace swell
