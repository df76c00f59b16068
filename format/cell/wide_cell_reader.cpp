#include "format/cell/wide_cell_reader.hpp"

#include "data/items.hpp"
#include "data/match.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "format/cell/json_walker.hpp"
#include "transport/core/log.hpp"

namespace swell {

std::optional<Text> WideCellReader::read(const Cell& cell, const Notation& notation) {
  misfit_.clear();
  if (field_.holds_any_number()) return read_any_number(cell, notation);
  if (is_nested(field_.type)) {
    of_items_.conventions = notation.conventions;
    const bool may_hold_json = cell.is_untyped() || strictness_ != Strictness::exact;
    const bool fits = (cell.kind == Cell::Kind::json || (may_hold_json && is_json(cell.text))) &&
                      append_items(value_.erase(), JsonView(cell.text), field_.type);
    return fits ? std::optional<Text>(value_) : std::nullopt;
  }
  return match(
      read_cell(cell, field_.type, strictness_, bytes_, notation),
      [](std::monostate) { return std::optional<Text>(); },
      [](Text text) { return std::optional(text); },
      [this](auto fixed) {
        return std::optional<Text>(
            value_.assign(reinterpret_cast<const char*>(&fixed), sizeof fixed));
      });
}

// As JSON, which is how a sink would write the int64 or the float64.
std::optional<Text> WideCellReader::read_any_number(const Cell& cell, const Notation& notation) {
  int64_t word = 0;
  if (decode(cell, TypeId::int64, strictness_, word, notation)) {
    append_int64(value_.erase(), word);
  } else if (decode(cell, TypeId::float64, strictness_, word, notation)) {
    append_float64(value_.erase(), std::bit_cast<double>(word));
  } else {
    return std::nullopt;
  }
  return value_;
}

bool WideCellReader::append_scalar(std::string& out, JsonView json, DataType type) {
  const Cell cell = cell_of(json, unescaped_);
  const bool is_listed = is_listed_null(cell, *of_items_.conventions);
  const Datum value = is_listed ? Datum() : read_cell(cell, type, strictness_, bytes_, of_items_);
  if (is_null(value) && !is_listed && !spells_null(cell, *of_items_.conventions)) {
    misfit_ = fmt::format(", since {} is no {}", quote(json.text()), name_of(type));
    return false;
  }
  append_item(out, type, value);
  return true;
}

bool WideCellReader::leaves_out(Text key) {
  constexpr size_t most_warnings = 20;
  if (left_out_.size() < most_warnings && !left_out_.contains(key)) {
    left_out_.emplace(key);
    log_warning(
        "{}: the key {} is not in the type of {}, so it is left out{}; to keep it, give "
        "the type in \"columns\"",
        source_, quote(key), quote(field_.name),
        left_out_.size() == most_warnings ? ", and no more will be named" : "");
  }
  return true;
}

std::string WideCellReader::describe_misfit(const Cell& cell, const Notation& notation) const {
  const Field shown = field_.holds_any_number() ? Field{field_.name, TypeId::float64} : field_;
  return swell::describe_misfit(cell, shown, notation, misfit_);
}

}  // namespace swell
