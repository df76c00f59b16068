// The sumC channel: one sender and any number of receivers, each at its own pace, in any threads or
// processes of one host. A message is written once, and receivers see it through read-only pages.
// docs/reference/channel.md is its manual.
#pragma once

#include <optional>
#include <vector>

#include "transport/core/connection.hpp"
#include "transport/shm/reader.hpp"
#include "transport/shm/writer.hpp"

namespace swell::shm {

enum class Publishing {
  eager,  // Publish each message at once.
  lazy,   // Publish when messages fill a page, or on flush().
};

// For one thread at a time. If it is destroyed without close(), its receivers get ConnectionLost.
class Sender {
 public:
  // Throws std::invalid_argument or std::system_error.
  explicit Sender(const Sizes& sizes = {}, Publishing publishing = Publishing::eager)
      : writer_(sizes), publishing_(publishing) {}

  // Returns a descriptor from which one Receiver can be made, in this process or another. It
  // receives the messages sent from now on, which the channel retains while any copy of the
  // descriptor is open.
  Descriptor add_receiver();

  // Sends a message of any size. It blocks only at the memory cap, for the slowest receiver.
  void send(Bytes message);
  void flush();
  // Receivers get the rest, and then the end. Calling send() or add_receiver() after it throws
  // std::logic_error.
  void close();

  // Gives back the memory that every living receiver has left, as sending does from time to time.
  void trim() { writer_.trim(); }
  size_t resident_bytes() const { return writer_.resident_bytes(); }
  // The receivers that were alive at the last trim(), or have been added since.
  size_t receivers() const { return writer_.readers(); }

 private:
  void check_open() const;
  std::span<std::byte> append(size_t length, RecordHeader::Kind kind);

  Writer writer_;
  Publishing publishing_;
  size_t unpublished_bytes_ = 0;
  bool closed_ = false;
};

// For one thread at a time.
class Receiver {
 public:
  // Throws Malformed, ConnectionLost or std::system_error.
  explicit Receiver(Descriptor from_sender) : reader_(std::move(from_sender)) {}

  // Waits for the next message, which is valid until the next call. Nothing once the sender has
  // closed. If the sender dies, this gives every whole message that it had published, and then
  // throws ConnectionLost. Throws Malformed if the memory was spoiled.
  std::optional<Bytes> receive();

 private:
  std::optional<Record> next_record();

  Reader reader_;
  std::vector<std::byte> gathered_;  // A message that is longer than a generation.
};

}  // namespace swell::shm
