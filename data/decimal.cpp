#include "data/decimal.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/compile.h>

#include "data/spelling.hpp"

namespace swell {

namespace {

Text take_digits(Text& text) {
  const Text digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

// Takes the sign and the digits, and leaves any exponent.
struct Mantissa {
  explicit Mantissa(Text& text) : negative(text.starts_with('-')) {
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    whole = take_digits(text);
    if (!text.starts_with('.')) return;
    text.remove_prefix(1);
    fraction = take_digits(text);
  }

  size_t digits() const { return whole.size() + fraction.size(); }

  bool negative;
  Text whole;
  Text fraction;
};

constexpr auto float_powers_of_ten = [] {
  std::array<double, powers_of_ten.size()> powers{};
  for (size_t i = 0; i < powers.size(); ++i) powers[i] = static_cast<double>(powers_of_ten[i]);
  return powers;
}();

}  // namespace

std::optional<__int128_t> rescale(__int128_t unscaled, int scale, DataType to) {
  const int more = to.scale - scale;
  if (more >= 0) {
    if (!fits_precision(unscaled, to.precision - more)) return std::nullopt;
    return unscaled * power_of_ten(more);
  }
  const auto narrow = static_cast<int64_t>(unscaled);  // Its division is several times as fast.
  const __int128_t rounded =
      narrow == unscaled && -more <= max_int64_precision
          ? divide_rounding(narrow, static_cast<int64_t>(power_of_ten(-more)))
          : divide_rounding(unscaled, power_of_ten(-more));
  return fits_precision(rounded, to.precision) ? std::optional(rounded) : std::nullopt;
}

std::optional<__int128_t> float_as_decimal(double number, DataType to) {
  const double rounded = std::round(number * float_powers_of_ten[to.scale]);
  if (!(std::abs(rounded) < float_powers_of_ten[to.precision])) return std::nullopt;
  if (to.layout() == Layout::int64) return static_cast<int64_t>(rounded);
  return static_cast<__int128_t>(rounded);
}

double decimal_as_float(__int128_t unscaled, int scale) {
  constexpr int64_t exact = int64_t{1} << 53;
  const double divisor = float_powers_of_ten[static_cast<size_t>(scale)];
  if (unscaled <= exact && unscaled >= -exact)
    return static_cast<double>(static_cast<int64_t>(unscaled)) / divisor;
  const __int128_t whole = unscaled / power_of_ten(scale);
  return static_cast<double>(whole) + static_cast<double>(unscaled % power_of_ten(scale)) / divisor;
}

bool survives_float(__int128_t unscaled, int scale) {
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  if (fits_precision(unscaled, std::numeric_limits<double>::digits10)) return true;
  thread_local std::string digits;
  append_decimal(digits.erase(), unscaled, scale);
  fmt::memory_buffer again;
  fmt::format_to(fmt::appender(again), "{:.{}f}", parse_float64(digits).value_or(0), scale);
  return digits == Text(again.data(), again.size());
}

std::optional<ParsedDecimal> parse_decimal(Text text, DataType to) {
  const Mantissa mantissa(text);
  std::optional<int64_t> exponent = 0;
  if (!text.empty())
    exponent = text[0] == 'e' || text[0] == 'E' ? parse_int64(text.substr(1)) : std::nullopt;
  if (mantissa.digits() == 0 || !exponent) return std::nullopt;

  // How many digits are still to come before the place that decides the rounding.
  int64_t wanted =
      std::ssize(mantissa.whole) + to.scale + std::clamp<int64_t>(*exponent, INT32_MIN, INT32_MAX);
  ParsedDecimal number{0, true};
  const __int128_t full = power_of_ten(to.precision - 1);
  bool rounds_up = false;
  for (const Text digits : {mantissa.whole, mantissa.fraction}) {
    for (const char digit : digits) {
      if (wanted-- > 0) {
        if (number.unscaled >= full) return std::nullopt;
        number.unscaled = number.unscaled * 10 + (digit - '0');
      } else {
        rounds_up |= wanted == -1 && digit >= '5';
        number.is_exact &= digit == '0';
      }
    }
  }
  for (; wanted > 0 && number.unscaled != 0; --wanted) {
    if (number.unscaled >= full) return std::nullopt;
    number.unscaled *= 10;
  }
  if (rounds_up && !fits_precision(++number.unscaled, to.precision)) return std::nullopt;
  if (mantissa.negative) number.unscaled = -number.unscaled;
  return number;
}

std::optional<DataType> decimal_type_of(Text digits) {
  const Mantissa mantissa(digits);
  if (!digits.empty() || mantissa.digits() == 0 || mantissa.digits() > max_precision)
    return std::nullopt;
  return DataType::decimal(static_cast<int>(mantissa.digits()),
                           static_cast<int>(mantissa.fraction.size()));
}

void append_decimal(std::string& out, __int128_t unscaled, int scale) {
  const auto size = unscaled < 0 ? -static_cast<__uint128_t>(unscaled) : __uint128_t(unscaled);
  // The digits go after enough zeros for any scale, and the whole ones then make way for the point.
  std::array<char, 2 * (max_precision + 4)> room;
  room.fill('0');
  char* const digits = room.data() + room.size() / 2;
  char* const end = size <= UINT64_MAX ? fmt::format_to(digits, FMT_COMPILE("{}"), uint64_t(size))
                                       : fmt::format_to(digits, FMT_COMPILE("{}"), size);
  char* first = std::min(digits, end - scale - 1);
  if (scale > 0) {
    char carried = '.';
    for (char* place = end - scale; place >= first;) std::swap(carried, *--place);
    --first;
  }
  if (unscaled < 0) *--first = '-';
  out.append(first, static_cast<size_t>(end - first));
}

}  // namespace swell
