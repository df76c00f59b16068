// The current split's bytes as UTF-8 text: decompressed, and then converted.
#pragma once

#include "format/bytes/connector.hpp"
#include "format/bytes/decompressor.hpp"
#include "format/bytes/encoding.hpp"

namespace swell {

class DecodedStream {
 public:
  // Without a `text`, the bytes pass through unchanged.
  DecodedStream(PullConnector& bytes, std::optional<TextDecoder> text)
      : bytes_(bytes), blank_text_(std::move(text)), pass_{blank_text_} {}

  // As PullConnector::read(). Data that cannot be decompressed ends the stream as `failed`, and
  // fault() says why. Throws InputError.
  size_t read(std::span<char> room, Instant deadline, bool mid_row);
  std::optional<EndReason> end() const { return pass_.end; }
  const std::string& fault() const { return pass_.fault; }

  bool seekable() const { return bytes_.seekable(); }
  void rewind();

  const Decompressor* decompressor() const { return pass_.decompressor.get(); }
  const std::optional<TextDecoder>& text() const { return pass_.text; }

 private:
  // All that one reading of the split changes.
  struct Pass {
    std::optional<TextDecoder> text;
    bool knows_packing = false;
    std::unique_ptr<Decompressor> decompressor = {};
    std::string packed = {};
    size_t packed_used = 0;
    bool has_unpacked = false;
    std::optional<EndReason> unpacked_end = {};
    std::string sample = {};
    std::string_view ready = {};  // Text that read() has yet to give.
    std::optional<EndReason> end = {};
    std::string fault = {};
  };

  std::string_view read_sample(std::string_view first, std::span<char> room);
  size_t unpack(std::span<char> room, Instant deadline, bool mid_row);
  size_t unpack_held(std::span<char> room);
  void fail(const std::string& why);

  PullConnector& bytes_;
  std::optional<TextDecoder> blank_text_;
  Pass pass_;
};

}  // namespace swell
