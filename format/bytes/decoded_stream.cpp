#include "format/bytes/decoded_stream.hpp"

#include <utility>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {

void DecodedStream::rewind() {
  bytes_.rewind();
  pass_ = {blank_text_};
}

size_t DecodedStream::read(std::span<char> room, Instant deadline, bool mid_row) {
  if (!pass_.text) {
    const size_t count = bytes_.read(room, deadline, mid_row);
    pass_.end = bytes_.end();
    return count;
  }
  while (pass_.ready.empty() && !pass_.unpacked_end) {
    std::string().swap(pass_.sample);
    std::string_view bytes(room.data(), unpack(room, deadline, mid_row));
    if (bytes.empty() && !pass_.unpacked_end) break;
    if (!std::exchange(pass_.has_unpacked, true)) refuse_packed(bytes);
    if (pass_.text->wants_sample() && !is_ascii(bytes)) bytes = read_sample(bytes, room);
    pass_.ready = pass_.text->decode(bytes, pass_.unpacked_end.has_value());
  }
  const size_t count = std::min(pass_.ready.size(), room.size());
  if (pass_.ready.data() != room.data()) pass_.ready.copy(room.data(), count);
  pass_.ready.remove_prefix(count);
  if (pass_.ready.empty()) pass_.end = pass_.unpacked_end;
  return count;
}

// The encoding's sample, which has as much as can be read with no wait.
std::string_view DecodedStream::read_sample(std::string_view first, std::span<char> room) {
  constexpr size_t most_bytes = size_t{1} << 20;
  pass_.sample = first;
  for (size_t count = 1; count > 0 && pass_.sample.size() < most_bytes;) {
    count = unpack(room, Instant(), /*mid_row=*/true);
    pass_.sample.append(room.data(), count);
  }
  return pass_.sample;
}

size_t DecodedStream::unpack(std::span<char> room, Instant deadline, bool mid_row) {
  while (!pass_.unpacked_end) {
    if (pass_.knows_packing) {
      if (const size_t count = unpack_held(room); count > 0 || pass_.unpacked_end) return count;
    }
    const size_t count = bytes_.read(room, deadline, mid_row);
    if (pass_.knows_packing && !pass_.decompressor) {
      pass_.unpacked_end = bytes_.end();
      return count;
    }
    pass_.packed.erase(0, std::exchange(pass_.packed_used, 0)).append(room.data(), count);
    if (count == 0 && !bytes_.end()) break;
    if (!pass_.knows_packing) {
      pass_.knows_packing = bytes_.end() || !may_begin_magic(pass_.packed);
      if (pass_.knows_packing) pass_.decompressor = choose_decompressor(pass_.packed);
    } else if (count == 0) {
      pass_.unpacked_end = bytes_.end();
      const bool is_whole = pass_.packed.empty() && pass_.decompressor->may_end();
      if (pass_.unpacked_end == EndReason::complete && !is_whole) fail("it is cut short");
    }
  }
  return 0;
}

size_t DecodedStream::unpack_held(std::span<char> room) try {
  std::string_view input = std::string_view(pass_.packed).substr(pass_.packed_used);
  if (!pass_.decompressor) {
    const size_t count = input.copy(room.data(), room.size());
    pass_.packed_used += count;
    return count;
  }
  const size_t count = pass_.decompressor->decode(input, room);
  pass_.packed_used = pass_.packed.size() - input.size();
  return count;
} catch (const InputError& error) {
  fail(error.what());
  return 0;
}

void DecodedStream::fail(const std::string& why) {
  pass_.fault = "the " + pass_.decompressor->name() + " data cannot be read past here: " + why;
  pass_.unpacked_end = EndReason::failed;
}

}  // namespace swell
