// One of the several places that a source's rows may come from: a client, or one file in its turn.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "operators/input/dialect.hpp"

namespace swell {

struct InputOrigin {
  std::string name;

  // What its first row of CSV has shown.
  struct ColumnPlaces {
    size_t width;  // 0 if it began with a header that was refused.
    // Where each of the source's columns is, or SIZE_MAX. Empty if they are all there in order.
    std::vector<size_t> places = {};
  };
  std::optional<ColumnPlaces> layout = {};
  // Shared by the files of one path: that of the last header, for a file that has none.
  std::shared_ptr<std::optional<ColumnPlaces>> inherited = {};
  Dialect dialect = {};
};

// A stretch of a stream that holds whole rows of one origin, or else the start of one that is bad.
struct Piece {
  std::shared_ptr<InputOrigin> origin;
  uint64_t line;  // Its first, in the origin.
  uint64_t end;   // In the stream.
  std::string fault = {};
};

}  // namespace swell
