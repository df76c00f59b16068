// Draws the lines of a table, whose columns widen to fit the cells that they are shown.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/column.hpp"
#include "data/schema.hpp"

namespace swell {

class Grid {
 public:
  using Cells = std::vector<std::string>;

  // It shows the fields from `first` on, but for the last so many.
  Grid(const Schema& schema, size_t first, size_t unshown);

  bool has_columns() const { return !columns_.empty(); }
  Cells cells_of(std::span<const Column> columns, size_t row) const;
  bool fits(const Cells& cells) const;
  void widen_for(const Cells& cells);

  // Each line has its line end. The heading is three.
  std::string heading() const;
  std::string line(const Cells& cells) const;
  std::string foot() const { return rule("└", "┴", "┘"); }

 private:
  struct Shown {
    size_t index;
    DataType type;
    size_t width;
  };

  std::string rule(const char* start, const char* between, const char* end) const;

  std::vector<Shown> columns_;
  Cells names_;
};

}  // namespace swell
