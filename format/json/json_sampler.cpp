#include "format/json/json_sampler.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/json_walker.hpp"
#include "format/infer/shape_evidence.hpp"
#include "format/json/nesting.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// A column is known by its dotted name, so {"a.b": 1} and {"a": {"b": 1}} fill the same one.
class JsonSampler final : public RowSampler {
 public:
  JsonSampler(const ReadOptions& options, JsonArrays arrays, ColumnSurvey& survey)
      : source_(options.label()),
        conventions_(options.conventions),
        arrays_(arrays),
        survey_(survey),
        listed_{nested_by_dots(options.columns)},
        listed_objects_(objects_around(listed_.fields)) {}

  bool observe(std::string_view row, SplitState* /*split*/) override {
    row = trim(row);
    if (row.empty()) return false;
    for (const JsonMember& member : walker_.walk(row)) {
      Seen& seen = seen_[*member.key->slot];
      seen.evidence->observe(member.cell);
      if (seen.shape) seen.shape->observe(JsonView(member.is_object() ? "{}" : member.written));
      seen.in_good_row = true;
      if (member.cell.kind != Cell::Kind::null && !member.is_object()) seen.as_value = true;
    }
    return any_rows_ = true;
  }

  std::optional<std::vector<Field>> fields(bool whole) override {
    if (!any_rows_) return std::nullopt;
    Schema schema;
    add_columns(keys_.root(), whole ? TypeId::null : TypeId::json, schema.fields);
    const std::vector<std::string> found = schema.names();
    for (const Field& field : listed_.fields) {
      if (schema.find(field.name)) continue;
      schema.fields.push_back(field);
      if (whole && !slots_.contains(field.name)) {
        log_warning("{}.columns: no row has the key {}; {}", source_, quote(field.name),
                    suggest(field.name, found));
      }
    }
    if (schema.fields.size() > max_columns) refuse_key(keys_.root());
    return with_markers(schema.fields);
  }

 private:
  struct Seen {
    TypeEvidence* evidence;
    std::unique_ptr<ShapeEvidence> shape;  // If it may be a list.
    bool in_good_row = false;
    bool as_value = false;  // Neither null nor an object.
    bool added = false;
  };

  bool admit(JsonKey& key) {
    if (!budget_.take(key)) refuse_key(*key.parent);
    key.opens = !listed_.find(key.name) || listed_objects_.contains(key.name);
    key.slot = slots_.try_emplace(key.name, slots_.size()).first->second;
    if (key.slot < seen_.size()) return true;
    const bool may_be_list = arrays_ == JsonArrays::list && !listed_.find(key.name);
    seen_.push_back(
        {&survey_.of(key.name),
         may_be_list ? std::make_unique<ShapeEvidence>(conventions_, members_left_) : nullptr});
    return true;
  }

  [[noreturn]] static void refuse_key(const JsonKey& parent) {
    const JsonKey* widest = &parent;
    for (const JsonKey* key = &parent; key; key = key->parent) {
      if (key->children.size() > widest->children.size()) widest = key;
    }
    throw InputError(fmt::format(
        "the keys pass the limit of {} columns, or of {} MiB for their names; {}", max_columns,
        max_row_bytes >> 20,
        widest->parent ? "keep an object whole with " + columns_entry(widest->name, TypeId::json)
                       : R"(list those that you need in "columns", with "infer": false)"));
  }

  void add_columns(const JsonKey& parent, DataType valueless, std::vector<Field>& fields) {
    const auto was_seen = [&](const JsonKey* key) { return seen_[*key->slot].in_good_row; };
    for (const JsonKey* key : parent.children) {
      if (!was_seen(key)) continue;
      Seen& seen = seen_[*key->slot];
      const auto listed = listed_.find(key->name);
      if (!listed && !seen.as_value && std::ranges::any_of(key->children, was_seen)) {
        add_columns(*key, valueless, fields);
      } else if (!std::exchange(seen.added, true)) {
        const bool holds_lists = seen.shape && is_list(seen.shape->type(valueless));
        fields.push_back(
            {key->name, holds_lists ? seen.shape->type(valueless) : seen.evidence->type(valueless),
             parent.parent ? key->path() : std::vector<std::string>()});
      }
    }
  }

  std::string source_;
  const Conventions& conventions_;
  JsonArrays arrays_;
  size_t members_left_ = max_columns;
  ColumnSurvey& survey_;
  Schema listed_;
  std::set<std::string> listed_objects_;
  std::map<std::string, size_t> slots_;  // By name, into `seen_`.
  std::vector<Seen> seen_;
  bool any_rows_ = false;
  KeyBudget budget_;
  KeyTree keys_{[this](JsonKey& key) { return admit(key); }};
  JsonWalker walker_{keys_};
};

}  // namespace

std::unique_ptr<RowSampler> make_json_sampler(const ReadOptions& options, JsonArrays arrays,
                                              ColumnSurvey& survey) {
  return std::make_unique<JsonSampler>(options, arrays, survey);
}

}  // namespace swell
