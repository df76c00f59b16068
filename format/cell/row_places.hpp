// Where the rows of the latest batch were in the input, in case one proves bad later on.
#pragma once

#include <string>
#include <vector>

#include "format/cell/bad_rows.hpp"

namespace swell {

class RowPlaces {
 public:
  void clear() {
    places_.clear();
    inputs_.clear();
    text_.clear();
  }

  void add(const BadRows::Row& row) {
    if (inputs_.empty() || inputs_.back() != row.input) inputs_.emplace_back(row.input);
    several_ = row.several;
    Place& place = places_.emplace_back();  // Filled in place, since a copy of it would stall.
    place.input = inputs_.size() - 1;
    place.line = row.line;
    place.start = text_.size();
    place.length = row.text.size();
    if (!row.text.empty()) text_ += row.text;
  }

  BadRows::Row operator[](size_t row) const {
    const Place& place = places_[row];
    return {inputs_[place.input], several_, place.line,
            std::string_view(text_).substr(place.start, place.length)};
  }

 private:
  struct Place {
    size_t input;
    uint64_t line;
    size_t start;
    size_t length;
  };

  std::vector<Place> places_;
  std::vector<std::string> inputs_;
  bool several_ = false;
  std::string text_;
};

}  // namespace swell
