#include "format/json/json_parser.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/json_walker.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// The dotted names of the objects that hold these fields.
std::set<std::string> objects_around(std::span<const Field> fields) {
  std::set<std::string> objects;
  for (const Field& field : fields) {
    for (size_t i = 0, end = 0; i + 1 < field.path.size(); ++i, ++end) {
      end += field.path[i].size();
      objects.insert(field.name.substr(0, end));
    }
  }
  return objects;
}

// Keeps the keys that are remembered within the limits of one row.
class KeyBudget {
 public:
  bool take(const JsonKey& key) {
    // An object's first key takes the column of the object itself.
    if (!key.parent->parent || !key.parent->children.empty()) ++columns_;
    bytes_ += key.name.size();
    return columns_ <= max_columns && bytes_ <= max_row_bytes;
  }

 private:
  size_t columns_ = 0;
  size_t bytes_ = 0;
};

// A column is known by its dotted name, so {"a.b": 1} and {"a": {"b": 1}} fill the same one.
class JsonSampler final : public RowSampler {
 public:
  JsonSampler(const ReadOptions& options, ColumnSurvey& survey)
      : source_(options.name),
        survey_(survey),
        listed_{nested_by_dots(options.columns)},
        listed_objects_(objects_around(listed_.fields)) {}

  bool observe(std::string_view row, SplitState* /*split*/) override {
    row = trim(row);
    if (row.empty()) return false;
    for (const JsonMember& member : walker_.walk(row)) {
      Seen& seen = seen_[*member.key->slot];
      seen.evidence->observe(member.cell);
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
        log_warning("sources.{}.columns: no row has the key {}; {}", source_, quote(field.name),
                    suggest(field.name, found));
      }
    }
    if (schema.fields.size() > max_columns) refuse_key(keys_.root());
    return schema.fields;
  }

 private:
  struct Seen {
    TypeEvidence* evidence;
    bool in_good_row = false;
    bool as_value = false;  // Neither null nor an object.
    bool added = false;
  };

  bool admit(JsonKey& key) {
    if (!budget_.take(key)) refuse_key(*key.parent);
    key.opens = !listed_.find(key.name) || listed_objects_.contains(key.name);
    key.slot = slots_.try_emplace(key.name, slots_.size()).first->second;
    if (key.slot == seen_.size()) seen_.push_back({&survey_.of(key.name)});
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
        fields.push_back({key->name, seen.evidence->type(valueless),
                          parent.parent ? key->path() : std::vector<std::string>()});
      }
    }
  }

  std::string source_;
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

class JsonParser final : public RowParser {
 public:
  JsonParser(std::span<const Field> fields, const ReadOptions& options)
      : fields_(fields),
        options_(options),
        objects_(objects_around(fields)),
        cells_(fields.size()) {
    for (const Field& field : fields) columns_.emplace(field.name, columns_.size());
  }

  std::optional<std::span<const Cell>> parse(std::string_view row, SplitState* /*split*/) override {
    row = trim(row);
    if (row.empty()) return std::nullopt;
    std::ranges::fill(cells_, Cell{});
    for (const JsonMember& member : walker_.walk(row)) {
      if (member.key->slot) {
        place(member, *member.key->slot);
      } else {
        leave_out(member);
      }
    }
    return cells_;
  }

 private:
  bool admit(JsonKey& key) {
    if (const auto found = columns_.find(key.name); found != columns_.end())
      key.slot = found->second;
    const auto below = columns_.lower_bound(key.name + '.');
    key.opens = below != columns_.end() && below->first.starts_with(key.name + '.');
    // What lies inside an object that is kept whole is not left out.
    key.reported = lies_in_column(key);
    if (key.slot || key.opens) return true;
    if (key.reported) return false;
    if (strangers_.take(key)) return true;
    if (!std::exchange(too_many_strangers_, true)) {
      log_warning("sources.{}: yet more keys are left out, and will not be named", options_.name);
    }
    return false;
  }

  static bool lies_in_column(const JsonKey& key) {
    return key.parent && (key.parent->slot || lies_in_column(*key.parent));
  }

  void place(const JsonMember& member, size_t column) {
    if (member.cell.kind == Cell::Kind::null) return;
    if (cells_[column].kind != Cell::Kind::null) {
      throw BadRow(
          fmt::format("{} appears twice, as a key with a dot and inside an object; to keep them "
                      "apart, list the object in \"columns\" as json",
                      quote(member.key->name)));
    }
    const bool as_written = fields_[column].type == TypeId::json;
    cells_[column] = as_written ? Cell{member.written, Cell::Kind::json} : member.cell;
  }

  void leave_out(const JsonMember& member) {
    JsonKey& key = *member.key;
    if (key.opens && (member.is_object() || member.cell.kind == Cell::Kind::null)) return;
    if (key.reported) return;
    if (key.opens && objects_.contains(key.name)) {
      throw BadRow(fmt::format("key {}: expected an object, found {}; to accept it, set {}",
                               quote(key.name), quote(member.written),
                               columns_entry(key.name, TypeId::json)));
    }
    key.reported = true;
    log_warning("sources.{}: the key {} {}, so it is left out; to keep it, add it to \"columns\"",
                options_.name, quote(key.name),
                options_.infer ? "was not in the sample" : "is not listed");
  }

  std::span<const Field> fields_;
  const ReadOptions& options_;
  std::set<std::string> objects_;
  std::map<std::string, size_t> columns_;
  std::vector<Cell> cells_;
  KeyBudget strangers_;  // Keys that lead to no column, remembered so as to warn of each once.
  bool too_many_strangers_ = false;
  KeyTree keys_{[this](JsonKey& key) { return admit(key); }};
  JsonWalker walker_{keys_};
};

}  // namespace

std::vector<Field> nested_by_dots(std::vector<Field> fields) {
  for (Field& field : fields) {
    const auto dots = static_cast<size_t>(std::ranges::count(field.name, '.'));
    if (dots == 0 || dots >= max_nesting) continue;
    field.path = {""};
    for (const char c : field.name) {
      if (c == '.') {
        field.path.emplace_back();
      } else {
        field.path.back() += c;
      }
    }
  }
  return fields;
}

std::unique_ptr<RowSampler> make_json_sampler(const ReadOptions& options, ColumnSurvey& survey) {
  return std::make_unique<JsonSampler>(options, survey);
}

std::unique_ptr<RowParser> make_json_parser(std::span<const Field> fields,
                                            const ReadOptions& options) {
  return std::make_unique<JsonParser>(fields, options);
}

}  // namespace swell
