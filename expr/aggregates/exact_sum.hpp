// A sum of floats that is never rounded, so that taking a value back leaves no trace of it. It is
// one of Shewchuk's expansions: a few parts, from the smallest, no two of whose bits overlap. The
// parts are long doubles, whose range holds any product of doubles.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/growing_array.hpp"
#include "transport/core/bytes.hpp"

namespace swell::expr {

class ExactSum {
 public:
  long double value() const { return std::accumulate(parts_.begin(), parts_.end(), 0.0L); }
  size_t heap_bytes() const { return parts_.bytes(); }

  void add(long double number) {
    size_t kept = 0;
    for (const long double part : parts_) {
      const long double sum = number + part;
      const long double of_part = sum - number;
      const long double lost = (number - (sum - of_part)) + (part - of_part);
      if (lost != 0) parts_[kept++] = lost;
      number = sum;
    }
    parts_.resize(kept);
    if (number != 0) parts_.push_back(number);
  }

  void add(const ExactSum& other) {
    for (const long double part : other.parts_) add(part);
  }

  void add_product(long double a, long double b) {
    for (const long double of_a : halves_of(a)) {
      for (const long double of_b : halves_of(b)) {
        if (of_a != 0 && of_b != 0) add(of_a * of_b);
      }
    }
  }

  void add_product(const ExactSum& a, long double b) {
    for (const long double part : a.parts_) add_product(part, b);
  }

  void subtract_product(const ExactSum& a, const ExactSum& b) {
    for (const long double part : b.parts_) add_product(a, -part);
  }

  // A long double differs from machine to machine, so a part is saved as a power of two and three
  // floats that add up to its fraction.
  void save(ByteWriter& out) const {
    out.put(static_cast<uint32_t>(parts_.size()));
    for (const long double part : parts_) {
      int exponent = 0;
      long double rest = std::frexp(part, &exponent);
      out.put(int32_t{exponent});
      for (int i = 0; i < floats_per_part; ++i) {
        const auto most = static_cast<double>(rest);
        out.put(std::bit_cast<uint64_t>(most));
        rest -= most;
      }
    }
  }
  void load(ByteReader& in) {
    for (auto parts = in.get<uint32_t>(); parts > 0; --parts) {
      const auto exponent = in.get<int32_t>();
      for (int i = 0; i < floats_per_part; ++i)
        add(std::ldexp(static_cast<long double>(std::bit_cast<double>(in.get<uint64_t>())),
                       exponent));
    }
  }

 private:
  static constexpr int floats_per_part = 3;

  // By Veltkamp's split. The product of two halves is exact.
  static std::array<long double, 2> halves_of(long double number) {
    constexpr int half = (std::numeric_limits<long double>::digits + 1) / 2;
    const long double scaled = number * static_cast<long double>((uint64_t{1} << half) + 1);
    const long double high = scaled - (scaled - number);
    return {high, number - high};
  }

  GrowingArray<long double> parts_;
};

}  // namespace swell::expr
