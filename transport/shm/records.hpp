// What a channel's writer and readers share. docs/design/protocol.md describes it too.
//
// The channel's memory is a row of equal slots, which only the writer can write. A generation is
// one use of a slot: some records, and then a link to the slot of the next generation.
#pragma once

#include <atomic>
#include <cstdint>

#include "transport/core/frame.hpp"

namespace swell::shm {

inline constexpr uint64_t channel_version = 1;

// It is followed by `length` bytes, which are padded as a frame is.
struct RecordHeader {
  enum class Kind : uint32_t {
    last = 1,   // The last record of a message, and usually the only one.
    continued,  // The next record holds more of the message.
    link,       // Not a record: `length` is the next slot.
  };

  Kind kind;
  uint32_t length;
};

// Where the next record will be.
struct Position {
  uint64_t records = 0;     // The number of earlier records.
  uint64_t generation = 0;  // The number of earlier generations.
  uint64_t slot = 0;
  uint64_t offset = 0;
};

// The first message on a reader's socket. It carries two descriptors: the channel's memory, and the
// reader's ControlBlock.
struct ReaderSetup {
  uint64_t version = channel_version;
  uint64_t generation_bytes = 0;
  uint64_t slots = 0;
  Position start = {};
};

}  // namespace swell::shm
