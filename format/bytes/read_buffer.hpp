// The bytes that have been read and not yet consumed, in one piece. The start of any stream can be
// gone through twice: once as a sample, and once for its rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "data/checksum.hpp"
#include "format/bytes/decoded_stream.hpp"

namespace swell {

inline constexpr size_t sample_bytes = size_t{32} << 20;

// This much memory after the unread bytes is readable, for parsers that load whole vectors.
inline constexpr size_t read_padding = 64;

class ReadBuffer {
 public:
  // While `sampling`, which rewind() ends, fill() only at positions less than sample_bytes.
  // With `has_digest`, digest() may be called.
  ReadBuffer(DecodedStream& stream, bool sampling, bool has_digest = false);
  ReadBuffer(const ReadBuffer&) = delete;
  ReadBuffer& operator=(const ReadBuffer&) = delete;
  ~ReadBuffer();

  // Valid until the next fill() or release().
  std::string_view unread() const { return {memory_ + begin_, end_ - begin_}; }
  void consume(size_t bytes) { begin_ += bytes; }
  // Makes the bytes that were last consumed unread again.
  void put_back(size_t bytes) { begin_ -= bytes; }
  // How many bytes of the stream have been consumed.
  uint64_t position() const { return dropped_ + begin_; }

  // A digest of all the bytes that have been consumed.
  uint64_t digest();

  // Reads more, or finds the end; false if the deadline came first. Call it only while what is
  // unread is less than a row, and about max_row_bytes at most.
  bool fill(Instant deadline);

  void rewind();

  // Returns the memory of consumed bytes to the system, if there is much.
  void release();

 private:
  void discard(size_t from, size_t to);
  void hash_consumed();

  DecodedStream& stream_;
  std::optional<Checksum> checksum_;
  uint64_t hashed_ = 0;  // The position up to which that goes.
  // Addresses for the worst case, of which only the pages in use are resident.
  char* memory_;
  size_t begin_ = 0;
  size_t end_ = 0;
  size_t released_;       // Pages from the working area up to here have been returned.
  uint64_t dropped_ = 0;  // The bytes of the stream before memory_[0].
  bool holding_;          // A pipe cannot be read again, so its sample has to stay here.
};

}  // namespace swell
