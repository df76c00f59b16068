// Converts one value of any type. The commonest conversions have loops of their own in cast.cpp.
#pragma once

#include <optional>
#include <string>

#include "data/datum.hpp"
#include "data/json_items.hpp"
#include "expr/casts/cast.hpp"

namespace swell::expr {

bool is_castable(DataType from, DataType to);

class Caster final : JsonItemReader {
 public:
  // With OnFailure::null, an item that cannot be converted is null, and its list or struct stays.
  explicit Caster(OnFailure on_failure) : on_failure_(on_failure) {}

  // Nothing if `value`, which is not null, cannot be converted. Text lasts until the next call.
  std::optional<Datum> convert(const Datum& value, DataType from, DataType to);

 private:
  std::optional<Datum> to_scalar(const Datum& value, DataType from, DataType to);
  std::optional<Datum> from_json(JsonView json, DataType to);
  bool append_nested(std::string& out, Text value, DataType from, DataType to);
  bool append_converted(std::string& out, const Datum& value, DataType from, DataType to);

  bool append_scalar(std::string& out, JsonView json, DataType type) override;
  bool leaves_out(Text /*key*/) override { return true; }
  bool nulls_misfits() const override { return on_failure_ == OnFailure::null; }

  OnFailure on_failure_;
  std::string items_;
  std::string text_;
  std::string unescaped_;
};

}  // namespace swell::expr
