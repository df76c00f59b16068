// What a channel's writer and readers share. docs/protocol.md describes it too.
//
// The channel's memory is a row of equal slots, which only the writer can write. A generation is
// one use of a slot: some records, and then a link to the slot of the next generation.
#pragma once

#include <atomic>
#include <cstdint>

#include "transport/core/frame.hpp"

namespace swell::shm {

inline constexpr uint64_t layout_version = 1;

// It is followed by `length` bytes, which are padded as a frame is.
struct RecordHeader {
  enum class Kind : uint32_t {
    last = 1,   // Of a message, and usually all of it.
    continued,  // The next record holds more of the message.
    link,       // Not a record: `length` is the next slot.
  };

  Kind kind;
  uint32_t length;
};

// Where the next record will be.
struct Position {
  uint64_t records = 0;     // How many came before it.
  uint64_t generation = 0;  // Likewise.
  uint64_t slot = 0;
  uint64_t offset = 0;
};

// The first thing on a reader's socket. With it come the channel's memory, and its PortState.
struct Ticket {
  uint64_t version = layout_version;
  uint64_t generation_bytes = 0;
  uint64_t slots = 0;
  Position start = {};
};

}  // namespace swell::shm
