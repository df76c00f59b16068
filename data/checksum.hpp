// XXH3, of bytes that come a piece at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "transport/core/bytes.hpp"

namespace swell {

class Checksum {
 public:
  Checksum();
  Checksum(Checksum&&) noexcept;
  Checksum& operator=(Checksum&&) noexcept;
  ~Checksum();

  void add(std::string_view bytes);
  uint64_t value() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

uint64_t checksum_of(Bytes bytes, uint64_t seed = 0);

}  // namespace swell
