#include "deploy/experiment/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

namespace swell {
namespace {

constexpr double width = 360;
constexpr double height = 250;
constexpr double left = 52;
constexpr double right = width - 8;
constexpr double top = 32;
constexpr double bottom = height - 44;
constexpr double letter_width = 6.2;
constexpr double widest_linear_range = 50;

// Okabe and Ito's colours, which colour-blind readers can tell apart. The shapes differ too.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#555"};
constexpr std::array shapes{"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z",
                            "m0-5l4.5 8h-9z", "m0-5l5 5l-5 5l-5-5z", "m0 5l4.5-8h-9z"};

const char* colour_of(size_t series) { return colours[series % colours.size()]; }

std::string point_mark(size_t series, double x, double y, const std::string& tip) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}"><title>{}</title></path>)", x, y,
                     shapes[series % shapes.size()], colour_of(series), escape_markup(tip));
}

std::string text_at(double x, double y, const char* anchor, std::string_view text,
                    const char* style = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                     style, escape_markup(text));
}

// It cuts between characters.
std::string shortened(std::string text, double room) {
  auto letters = static_cast<size_t>(std::max(room / letter_width, 2.0));
  if (text.size() <= letters) return text;
  for (--letters; letters > 0 && (text[letters] & 0xC0) == 0x80;) --letters;
  return text.erase(letters) + "…";
}

class Scale {
 public:
  Scale(double least, double most) : logarithmic_(least > 0 && most > widest_linear_range * least) {
    if (most <= 0) most = 1;
    if (logarithmic_) {
      ticks_ = {std::pow(10, std::floor(std::log10(least)))};
      while (ticks_.back() < most) ticks_.push_back(10 * ticks_.back());
      return;
    }
    const double power = std::pow(10, std::floor(std::log10(most / 5)));
    const double step = power * (most <= 10 * power ? 2 : most <= 25 * power ? 5 : 10);
    for (ticks_ = {0}; ticks_.back() < most;)
      ticks_.push_back(step * static_cast<double>(ticks_.size()));
  }

  bool logarithmic() const { return logarithmic_; }
  const std::vector<double>& ticks() const { return ticks_; }

  double x_of(double value) const { return left + share_of(value) * (right - 12 - left); }
  double y_of(double value) const { return bottom - share_of(value) * (bottom - top); }

 private:
  double share_of(double value) const {
    return logarithmic_
               ? std::log(value / ticks_.front()) / std::log(ticks_.back() / ticks_.front())
               : value / ticks_.back();
  }

  bool logarithmic_;
  std::vector<double> ticks_;
};

double place_width(const Chart& chart) {
  return (right - left) / static_cast<double>(chart.places.size());
}

double x_of(const Chart& chart, size_t place) {
  return left + (static_cast<double>(place) + 0.5) * place_width(chart);
}

std::string render_axes(const Chart& chart, const Scale& axis) {
  std::string svg = text_at(4, 16, "start", chart.title + (axis.logarithmic() ? ", log scale" : ""),
                            R"( font-weight="bold" font-size="12.5")");
  const std::string x_title = text_at((left + right) / 2, height - 8, "middle",
                                      shortened(chart.x_title, right - left), R"( fill="#555")");
  for (const double tick : axis.ticks()) {
    svg += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#ddd"/>)", left, axis.y_of(tick), right);
    svg += text_at(left - 6, axis.y_of(tick) + 4, "end", short_number(tick));
  }
  if (chart.places.empty()) return svg + x_title;
  // Where they would not fit, only every so many places are named.
  const auto stride = static_cast<size_t>(std::ceil(5 * letter_width / place_width(chart)));
  for (size_t place = 0; place < chart.places.size(); place += stride) {
    svg +=
        text_at(x_of(chart, place), bottom + 16, "middle",
                shortened(chart.places[place], place_width(chart) * static_cast<double>(stride)));
  }
  return svg + x_title;
}

std::string render_series(const Chart& chart, size_t index, const Scale& axis) {
  // Side by side, so that no spread hides another.
  const auto count = static_cast<double>(chart.series.size());
  const double gap = std::min(chart.joined ? 4 : 14.0, 0.7 * place_width(chart) / count);
  const double shift = (static_cast<double>(index) - (count - 1) / 2) * gap;
  const Series& series = chart.series[index];
  std::string lines;
  std::string marks;
  for (size_t place = 0; place < series.points.size(); ++place) {
    if (!series.points[place]) continue;
    const auto [least, median, most] = *series.points[place];
    const double x = x_of(chart, place) + shift;
    if (chart.joined && place > 0 && series.points[place - 1]) {
      lines += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", x - place_width(chart),
                           axis.y_of(series.points[place - 1]->median), x, axis.y_of(median));
    }
    lines += fmt::format("M{:.1f} {:.1f}h5m-2.5 0V{:.1f}m-2.5 0h5", x - 2.5, axis.y_of(least),
                         axis.y_of(most));
    marks += point_mark(index, x, axis.y_of(median),
                        fmt::format("{} {}: {} ({} to {})", series.name, chart.places[place],
                                    short_number(median), short_number(least), short_number(most)));
  }
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.4"/>)", lines,
                     colour_of(index)) +
         marks;
}

// Below the axis. It moves `y` down past its last line.
std::string render_legend(const Chart& chart, double& y) {
  if (chart.series_title.empty()) return "";
  const auto width_of = [](const std::string& text) {
    return letter_width * static_cast<double>(text.size()) + 20;
  };
  std::string svg =
      text_at(4, y + 10, "start", shortened(chart.series_title, width) + ":", R"( fill="#555")");
  double x = width_of(chart.series_title) - 12;
  for (size_t i = 0; i < chart.series.size(); x += width_of(chart.series[i++].name)) {
    const std::string& name = chart.series[i].name;
    if (x + width_of(name) > width) {
      x = 4;
      y += 16;
    }
    svg += point_mark(i, x + 5, y + 6, name) + text_at(x + 13, y + 10, "start", name);
  }
  y += 16;
  return svg;
}

std::string whole_picture(const Chart& chart, double end, const std::string& body) {
  // On one line, and whole, so that it can be cut out of the page.
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" role="img" aria-label="{}" )"
      R"(font-family="sans-serif" font-size="11" style="background:#fff">{}</svg>)"
      "\n",
      width, end, escape_markup(chart.title), body);
}

}  // namespace

std::optional<Spread> Spread::of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return Spread{values.front(), (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2,
                values.back()};
}

std::string render_chart(const Chart& chart) {
  const Scale axis(chart.least, chart.most);
  double end = height;
  std::string body = render_axes(chart, axis) + render_legend(chart, end);
  for (size_t i = 0; i < chart.series.size(); ++i) body += render_series(chart, i, axis);
  return whole_picture(chart, end, body);
}

std::string render_scatter(const Scatter& scatter) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const auto& series : scatter.marks) {
    for (const Scatter::Mark& mark : series) {
      xs.push_back(mark.x);
      ys.push_back(mark.y);
    }
  }
  if (xs.empty()) return "";
  const Scale across(std::ranges::min(xs), std::ranges::max(xs));
  const Scale up(std::ranges::min(ys), std::ranges::max(ys));
  Chart frame = scatter.frame;
  if (across.logarithmic()) frame.x_title += ", log scale";
  double end = height;
  std::string body = render_axes(frame, up) + render_legend(frame, end);
  for (const double tick : across.ticks())
    body += text_at(across.x_of(tick), bottom + 16, "middle", short_number(tick));
  for (size_t series = 0; series < scatter.marks.size(); ++series) {
    std::string line;
    for (const auto& [x, y, label] : scatter.marks[series]) {
      line += fmt::format("{}{:.1f} {:.1f}", line.empty() ? 'M' : 'L', across.x_of(x), up.y_of(y));
      body += point_mark(series, across.x_of(x), up.y_of(y),
                         fmt::format("{}: {} at {}", label, short_number(y), short_number(x)));
    }
    if (frame.joined)
      body += fmt::format(R"(<path d="{}" fill="none" stroke="{}" opacity=".5"/>)", line,
                          colour_of(series));
  }
  return whole_picture(frame, end, body);
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

std::string short_number(double value) {
  constexpr std::array units{"", " k", " M", " G", " T"};
  size_t unit = 0;
  for (; std::abs(value) >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return fmt::format("{:.3g}{}", value, units[unit]);
}

}  // namespace swell
