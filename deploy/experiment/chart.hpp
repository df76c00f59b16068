// A small chart, as SVG: for each series, a median and its spread at each of some labelled places.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace swell {

struct Spread {
  double least;
  double median;
  double most;

  // Nothing if there are no values.
  static std::optional<Spread> of(std::vector<double> values);
};

struct Series {
  std::string name;
  std::vector<std::optional<Spread>> points;  // One for each place.
};

struct Chart {
  std::string title;  // With the unit.
  std::string x_title;
  std::string series_title;  // Without one there is no legend.
  std::vector<std::string> places;
  bool joined = false;  // The places have an order, so lines join them.
  std::vector<Series> series = {};
  // What the vertical axis must cover. It is logarithmic if that is very wide.
  double least = 0;
  double most = 0;
};

std::string render_chart(const Chart& chart);

// One figure against another. Each series is some labelled marks, which a line joins if they have
// an order.
struct Scatter {
  struct Mark {
    double x;
    double y;
    std::string label;
  };

  Chart frame;  // Its titles, and the names of its series.
  std::vector<std::vector<Mark>> marks = {};
};

// Empty if there are no marks.
std::string render_scatter(const Scatter& scatter);

// Text that stays text, in HTML or SVG.
std::string escape_markup(std::string_view text);
// Three digits, as in 0.0123, 45.6 k or 7.89 M.
std::string short_number(double value);

}  // namespace swell
