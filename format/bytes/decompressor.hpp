// Undoes gzip and zstd a piece at a time, and refuses other packed formats by name.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace swell {

class Decompressor {
 public:
  virtual ~Decompressor() = default;

  virtual std::string name() const = 0;
  // Takes what it can from the front of `input`, and says how much of `room` it filled. That is 0
  // only if it needs more input. Throws InputError.
  virtual size_t decode(std::string_view& input, std::span<char> room) = 0;
  // False if it has begun something that more input must finish.
  virtual bool may_end() const = 0;
};

// In each of these, `start` is the first bytes of an input.

// True if more bytes could complete the magic number of a packed format.
bool may_begin_magic(std::string_view start);
// Null if the input is neither gzip nor zstd.
std::unique_ptr<Decompressor> choose_decompressor(std::string_view start);
// Throws InputError if the input is packed, and so is no text.
void refuse_packed(std::string_view start);

}  // namespace swell
