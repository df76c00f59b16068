// Undoes a compression or a character encoding, a piece at a time.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace swell {

class Decoder {
 public:
  virtual ~Decoder() = default;

  virtual std::string name() const = 0;
  // Takes what it can from the front of `input`, and says how much of `room` it filled. That is 0
  // only if it needs more input. `room` is 16 bytes or more. Throws InputError.
  virtual size_t decode(std::string_view& input, std::span<char> room) = 0;
  // False if it has begun something that more input must finish.
  virtual bool may_end() const { return true; }

  std::string decode_all(std::string_view& input);
};

// The decoder that a stream needs: nothing until more bytes have come, and null if it needs none.
using DecoderChoice = std::optional<std::unique_ptr<Decoder>>;

// By the magic bytes of gzip or zstd. `all` says that nothing follows `start`.
DecoderChoice choose_decompressor(std::string_view start, bool all);

// To UTF-8, by a byte-order mark or, if it may `guess`, by the zeros that UTF-16 and UTF-32 have in
// their first character.
DecoderChoice choose_transcoder(std::string_view start, bool all, bool guess);

// From an encoding that iconv knows to UTF-8; null for UTF-8 itself. What is not a character
// becomes a byte that is not UTF-8 either, and so makes a bad row. Throws QueryError.
std::unique_ptr<Decoder> make_transcoder(const std::string& encoding);

}  // namespace swell
