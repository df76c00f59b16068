// The current split's bytes as UTF-8 text: decompressed and converted, if its first bytes call for
// that.
#pragma once

#include <array>

#include "format/bytes/connector.hpp"
#include "format/bytes/decoder.hpp"

namespace swell {

class DecodedStream {
 public:
  // Bytes that are `already_text` pass through unchanged.
  DecodedStream(PullConnector& bytes, std::optional<std::string> encoding, bool already_text);

  // As PullConnector::read(). Data that cannot be decoded ends the stream as `failed`, and fault()
  // says why.
  size_t read(std::span<char> room, Instant deadline, bool mid_row);
  std::optional<EndReason> end() const { return end_of(layers_.size()); }
  const std::string& fault() const { return fault_; }

  bool seekable() const { return bytes_.seekable(); }
  void rewind();

  // Each is null if there is none.
  const Decoder* decompressor() const { return layers_[0].decoder.get(); }
  const Decoder* transcoder() const { return layers_[1].decoder.get(); }

 private:
  struct Layer {
    bool chosen = false;
    std::unique_ptr<Decoder> decoder;
    std::string held;  // Bytes from the layer below.
    size_t used = 0;   // How many of `held` have been decoded.
    std::optional<EndReason> end;
  };

  // The depth counts the layers that are gone through.
  size_t read_through(size_t depth, std::span<char> room, Instant deadline, bool mid_row);
  std::optional<EndReason> end_of(size_t depth) const;
  DecoderChoice choose(size_t depth) const;
  size_t give_held(Layer& layer, std::span<char> room);
  void fail(Layer& layer, const std::string& why);

  PullConnector& bytes_;
  std::optional<std::string> encoding_;
  std::array<Layer, 2> layers_;
  std::string fault_;
};

}  // namespace swell
