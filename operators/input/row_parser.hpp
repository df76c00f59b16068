// What a text format provides: one pass over a sample that finds the columns, and one over the
// whole input that finds their cells. Each is given every row in turn, blank or not, followed in
// memory by read_padding bytes, and throws BadRow or InputError.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "data/schema.hpp"
#include "operators/input/cell.hpp"
#include "operators/input/dialect.hpp"
#include "operators/input/origin.hpp"

namespace swell {

// Is told where the coming rows are from.
class OriginAware {
 public:
  virtual ~OriginAware() = default;

  // Before the first row of each. It `stands_alone` unless it is one of a glob's.
  virtual void begin_file(const Dialect& /*dialect*/, bool /*stands_alone*/) {}
  // If one input has several origins.
  void set_origin(InputOrigin* origin) { origin_ = origin; }

 protected:
  InputOrigin* origin() const { return origin_; }

 private:
  InputOrigin* origin_ = nullptr;
};

class RowSampler : public OriginAware {
 public:
  // False if this was no row of data.
  virtual bool observe(std::string_view row) = 0;

  // `whole` says that no rows follow those observed. Gives nothing if no columns were named.
  virtual std::optional<std::vector<Field>> fields(bool whole) = 0;
};

class RowParser : public OriginAware {
 public:
  // A cell for each field, valid until the next call; nothing if this was no row of data.
  virtual std::optional<std::span<const Cell>> parse(std::string_view row) = 0;
};

}  // namespace swell
