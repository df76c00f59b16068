#include "data/time_sequence.hpp"

#include "tests/catch.hpp"

namespace swell {
namespace {

using Days = std::vector<std::pair<int, int>>;  // Months and days.

std::vector<int> years_of(const Days& days) {
  const auto time_of = [](auto day) {
    return Moment{*date_from(leap_year, day.first, day.second), 0};
  };
  YearSurvey survey;
  for (const auto& day : days) survey.observe(time_of(day));
  TimeSequence sequence(survey.plan(*date_from(2026, 6, 15)));
  std::vector<int> years;
  for (const auto& day : days) years.push_back(sequence.year_of(time_of(day)));
  return years;
}

TEST_CASE("times with no year take the latest years that fit them all") {
  CHECK(years_of({{6, 1}, {6, 16}}) == std::vector{2026, 2026});
  CHECK(years_of({{6, 1}, {6, 17}}) == std::vector{2025, 2025});
  CHECK(years_of({{12, 31}, {1, 1}, {12, 31}, {1, 2}}) == std::vector{2025, 2026, 2025, 2026});
  CHECK(years_of({{1, 3}, {12, 10}}) == std::vector{2025, 2025});
  CHECK(years_of({{2, 28}, {2, 29}, {3, 1}}) == std::vector{2024, 2024, 2024});
  CHECK(years_of({{12, 31}, {2, 29}}) == std::vector{2023, 2024});
}

// Each reading is in minutes. The clock shows those from 120 to 179 twice.
std::vector<int64_t> minutes_of(const std::vector<int64_t>& readings) {
  TimeSequence sequence;
  std::vector<int64_t> minutes;
  for (const int64_t reading : readings) {
    const int64_t earlier = reading + (reading >= 180 ? 60 : 0);
    const int64_t later = reading + (reading >= 120 ? 60 : 0);
    minutes.push_back(sequence.choose(earlier * 60, later * 60) / 60);
  }
  return minutes;
}

TEST_CASE("order tells the two repeated hours apart") {
  using Minutes = std::vector<int64_t>;
  CHECK(minutes_of({60, 120, 120, 180}) == Minutes{60, 120, 180, 240});
  CHECK(minutes_of({60, 60, 120, 120, 180}) == Minutes{60, 60, 120, 120, 240});
  CHECK(minutes_of({170, 179, 120, 165, 180}) == Minutes{170, 179, 180, 225, 240});
  CHECK(minutes_of({120, 130, 128, 132}) == Minutes{120, 130, 128, 132});
  CHECK(minutes_of({170, 160, 150}) == Minutes{170, 160, 150});
  CHECK(minutes_of({70, 160, 140}) == Minutes{70, 160, 200});
  CHECK(minutes_of({140, 141, 140, 142}) == Minutes{140, 141, 140, 142});
  CHECK(minutes_of({178, 179, 120, 179, 121}) == Minutes{178, 179, 180, 179, 181});
  CHECK(minutes_of({500, 10, 170, 125}) == Minutes{560, 10, 170, 125});
}

}  // namespace
}  // namespace swell
