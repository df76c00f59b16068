// Writes to a pipe, and reads lines from one, without ever holding up a control loop.
#pragma once

#include <string>

#include "transport/core/descriptor.hpp"
#include "transport/link/control_loop.hpp"

namespace swell {

// What cannot be written yet waits here. After an error, all is thrown away.
class Outbox {
 public:
  // `on_written` is told how many bytes have gone.
  Outbox(ControlLoop& loop, Descriptor pipe, std::function<void(size_t)> on_written = {});

  void write(std::string_view bytes);
  size_t waiting() const { return waiting_.size(); }
  // Closes the pipe: once nothing waits, or now.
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

// Calls `line` for each, without its end, and then `ended`. The pipe must be this process's own.
void read_lines(ControlLoop& loop, const Descriptor& pipe,
                std::function<void(std::string_view)> line, std::function<void()> ended);

}  // namespace swell
