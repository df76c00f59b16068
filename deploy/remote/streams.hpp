// Writes to a pipe, and reads lines from one, without ever holding up a control loop.
#pragma once

#include <string>

#include "transport/core/descriptor.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {

// Buffers the bytes that a pipe cannot take yet. After a write error, it discards them.
class Outbox {
 public:
  // `on_written` is told how many bytes have gone.
  Outbox(ControlLoop& loop, Descriptor pipe, std::function<void(size_t)> on_written = {});

  void write(std::string_view bytes);
  size_t waiting() const { return waiting_.size(); }
  // finish() closes the pipe once the buffer is empty, and close() closes it at once.
  void finish();
  void close();

 private:
  void write_some();

  ControlLoop& loop_;
  Descriptor pipe_;
  std::function<void(size_t)> on_written_;
  std::string waiting_;
  Cancellable wait_;
  bool finishing_ = false;
};

// Calls `line` for each line, without its line break, and then `ended`. The pipe is made
// nonblocking, so it must not be shared with another process.
void read_lines(ControlLoop& loop, const Descriptor& pipe,
                std::function<void(std::string_view)> line, std::function<void()> ended);

}  // namespace swell
