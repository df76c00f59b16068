#include "format/bytes/decoded_stream.hpp"

#include "format/bytes/input_error.hpp"

namespace swell {

DecodedStream::DecodedStream(PullConnector& bytes, std::optional<std::string> encoding,
                             bool already_text)
    : bytes_(bytes), encoding_(std::move(encoding)) {
  for (Layer& layer : layers_) layer.chosen = already_text;
}

void DecodedStream::rewind() {
  bytes_.rewind();
  layers_ = {};
  fault_.clear();
}

size_t DecodedStream::read(std::span<char> room, Instant deadline, bool mid_row) {
  return read_through(layers_.size(), room, deadline, mid_row);
}

std::optional<EndReason> DecodedStream::end_of(size_t depth) const {
  return depth == 0 ? bytes_.end() : layers_[depth - 1].end;
}

DecoderChoice DecodedStream::choose(size_t depth) const {
  const std::string& start = layers_[depth - 1].held;
  const bool all = end_of(depth - 1).has_value();
  if (depth == 1) return choose_decompressor(start, all);
  return encoding_ ? make_transcoder(*encoding_) : choose_transcoder(start, all, /*guess=*/true);
}

size_t DecodedStream::read_through(size_t depth, std::span<char> room, Instant deadline,
                                   bool mid_row) {
  if (depth == 0) return bytes_.read(room, deadline, mid_row);
  Layer& layer = layers_[depth - 1];
  while (!layer.end) {
    if (layer.chosen) {
      if (const size_t count = give_held(layer, room); count > 0 || layer.end) return count;
    }
    const size_t count = read_through(depth - 1, room, deadline, mid_row);
    if (layer.chosen && !layer.decoder) {
      layer.end = end_of(depth - 1);
      return count;
    }
    layer.held.erase(0, std::exchange(layer.used, 0)).append(room.data(), count);
    if (count == 0 && !end_of(depth - 1)) break;
    if (!layer.chosen) {
      DecoderChoice choice = choose(depth);
      layer.chosen = choice.has_value();
      if (choice) layer.decoder = std::move(*choice);
    } else if (count == 0) {
      layer.end = end_of(depth - 1);
      if (layer.end == EndReason::complete && !(layer.held.empty() && layer.decoder->may_end()))
        fail(layer, "it is cut short");
    }
  }
  return 0;
}

size_t DecodedStream::give_held(Layer& layer, std::span<char> room) try {
  std::string_view input = std::string_view(layer.held).substr(layer.used);
  const size_t count =
      layer.decoder ? layer.decoder->decode(input, room) : input.copy(room.data(), room.size());
  layer.used = layer.decoder ? layer.held.size() - input.size() : layer.used + count;
  return count;
} catch (const InputError& error) {
  fail(layer, error.what());
  return 0;
}

void DecodedStream::fail(Layer& layer, const std::string& why) {
  fault_ = "the " + layer.decoder->name() + " data cannot be read past here: " + why;
  layer.end = EndReason::failed;
}

}  // namespace swell
