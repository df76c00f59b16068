#include "format/json/json_parser.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "data/ascii.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/json_walker.hpp"
#include "format/json/nesting.hpp"
#include "format/json/row_shape.hpp"
#include "transport/core/bytes.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// Learning a shape costs about as much as a walk does, and some inputs never repeat one.
constexpr uint64_t misses_between_shapes = 16;

class JsonParser final : public RowParser {
 public:
  JsonParser(std::span<const Field> fields, const ReadOptions& options, bool warns)
      : options_(options),
        warns_(warns),
        objects_(objects_around(fields)),
        cells_(fields.size() + 1) {
    for (size_t i = 0; i < fields.size(); ++i) {
      (fields[i].is_marker() ? markers_ : columns_).emplace(fields[i].name, i);
      as_written_.push_back(fields[i].type == TypeId::json && !fields[i].holds_any_number());
    }
  }

  std::optional<std::span<const Cell>> parse(std::string_view row, SplitState* /*split*/) override {
    row = trim(row);
    if (row.empty()) return std::nullopt;
    if (shape_.read(row, cells_.data())) {
      complete_shaped_row();
    } else {
      walk(row);
    }
    return std::span(cells_).first(cells_.size() - 1);
  }

 private:
  void walk(std::string_view row) {
    const std::span<const JsonMember> members = walker_.walk(row);
    std::ranges::fill(cells_, Cell{});
    for (const JsonMember& member : members) {
      if (member.cell.kind != Cell::Kind::null) mark(member.key->markers);
      if (member.key->slot) {
        place(member, *member.key->slot);
      } else {
        leave_out(member);
      }
    }
    if (misses_++ % misses_between_shapes == 0) learn_shape(row, members);
  }

  void mark(std::span<const size_t> markers) {
    for (const size_t marker : markers) cells_[marker] = {"true", Cell::Kind::boolean};
  }

  // The row has been walked, so each of its keys that is left out has been reported.
  void learn_shape(std::string_view row, std::span<const JsonMember> members) {
    const size_t spare_cell = cells_.size() - 1;
    std::vector<bool> has_gap(cells_.size());
    shape_.begin(row);
    shape_markers_.clear();
    for (const JsonMember& member : members) {
      const JsonKey& key = *member.key;
      const size_t cell = key.slot.value_or(spare_cell);
      if (!key.slot && (key.opens || member.cell.kind == Cell::Kind::json)) {
        if (member.cell.kind != Cell::Kind::null)
          shape_markers_.insert(shape_markers_.end(), key.markers.begin(), key.markers.end());
        continue;  // It is a part of the fixed text.
      }
      const bool is_plain = member.cell.kind != Cell::Kind::json && key.markers.empty() &&
                            !key.opens && (!key.slot || (as_written_[cell] == 0 && !has_gap[cell]));
      // The members of a row that was mended lie in a copy of it.
      if (!is_plain ||
          !lies_within(std::as_bytes(std::span(member.written)), std::as_bytes(std::span(row))))
        return shape_.clear();
      has_gap[cell] = true;
      shape_.add_gap(member.written, cell);
    }
    shape_.end();
    absent_.clear();
    for (size_t cell = 0; cell < spare_cell; ++cell) {
      if (!has_gap[cell]) absent_.push_back(cell);
    }
  }

  // Sets the cells that the shape has no gap for.
  void complete_shaped_row() {
    for (const size_t cell : absent_) cells_[cell] = {};
    mark(shape_markers_);
  }

  bool admit(JsonKey& key) {
    if (const auto found = columns_.find(key.name); found != columns_.end())
      key.slot = found->second;
    const auto below = columns_.lower_bound(key.name + '.');
    key.opens = below != columns_.end() && below->first.starts_with(key.name + '.');
    // A key with dots stands for as many objects.
    const std::string inside = key.name + '.';
    for (size_t dot = key.name.size() - key.text.size();
         (dot = inside.find('.', dot)) != inside.npos;) {
      if (const auto found = markers_.find(inside.substr(0, ++dot)); found != markers_.end())
        key.markers.push_back(found->second);
    }
    // What lies inside an object that is kept whole is not left out.
    key.reported = lies_in_column(key);
    if (key.slot || key.opens) return true;
    if (key.reported) return false;
    if (strangers_.take(key)) return true;
    if (warns_ && !std::exchange(too_many_strangers_, true)) {
      log_warning("{}: yet more keys are left out, and will not be named", options_.label());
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
    cells_[column] =
        as_written_[column] != 0 ? Cell{member.written, Cell::Kind::json} : member.cell;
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
    if (!warns_) return;
    for (const auto& [name, column] : columns_) {
      if (!equal_in_any_case(name, key.name)) continue;
      return log_warning("{}: the key {} is left out, since the column {} has another letter case",
                         options_.label(), quote(key.name), quote(name));
    }
    log_warning("{}: the key {} {}, so it is left out; to keep it, add it to \"columns\"",
                options_.label(), quote(key.name),
                options_.infer ? "was not in the sample" : "is not listed");
  }

  const ReadOptions& options_;
  bool warns_;  // Whether to warn of keys that are left out.
  std::set<std::string> objects_;
  std::map<std::string, size_t> columns_;
  std::map<std::string, size_t> markers_;
  std::vector<Cell> cells_;  // Ends with a spare cell, for values that are left out.
  RowShape shape_;
  std::vector<size_t> shape_markers_;  // The markers of the objects in the shape's fixed text.
  std::vector<size_t> absent_;         // The cells that the shape has no gap for.
  uint64_t misses_ = 0;                // Rows that did not have the shape.
  std::vector<uint8_t> as_written_;    // For each field: whether it keeps the text of any value.
  KeyBudget strangers_;  // Keys that lead to no column, remembered so as to warn of each once.
  bool too_many_strangers_ = false;
  KeyTree keys_{[this](JsonKey& key) { return admit(key); }};
  JsonWalker walker_{keys_};
};

}  // namespace

std::unique_ptr<RowParser> make_json_parser(std::span<const Field> fields,
                                            const ReadOptions& options, bool warns) {
  return std::make_unique<JsonParser>(fields, options, warns);
}

}  // namespace swell
