// Reads the cells of one column whose values are neither a word nor the cell's own text: wide
// decimals, intervals, blobs, lists, structs, and numbers that may be whole or not.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "data/json_items.hpp"
#include "format/cell/cell.hpp"

namespace swell {

class WideCellReader final : JsonItemReader {
 public:
  static bool reads(const Field& field) {
    const Layout layout = field.type.layout();
    return width_of(layout) > sizeof(int64_t) || (layout == Layout::text && !is_text(field.type)) ||
           field.holds_any_number();
  }

  WideCellReader(std::string source, Field field, Strictness strictness)
      : source_(std::move(source)), field_(std::move(field)), strictness_(strictness) {}

  // The value's bytes in its layout, which last until the next call. Nothing if the cell, which is
  // not null, does not fit.
  std::optional<Text> read(const Cell& cell, const Notation& notation);
  // Says which item did not fit, if the last cell had such an item.
  std::string describe_misfit(const Cell& cell, const Notation& notation) const;

 private:
  std::optional<Text> read_any_number(const Cell& cell, const Notation& notation);
  bool append_scalar(std::string& out, JsonView json, DataType type) override;
  bool leaves_out(Text key) override;

  std::string source_;
  Field field_;
  Strictness strictness_;
  Notation of_items_;
  std::string misfit_;
  std::set<std::string, std::less<>> left_out_;
  std::string value_;
  std::string unescaped_;
  std::string bytes_;
};

}  // namespace swell
