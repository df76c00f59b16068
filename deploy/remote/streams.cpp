#include "deploy/remote/streams.hpp"

#include <poll.h>

#include <climits>

namespace swell {

Outbox::Outbox(ControlLoop& loop, Descriptor pipe, std::function<void(size_t)> on_written)
    : loop_(loop), pipe_(std::move(pipe)), on_written_(std::move(on_written)) {}

void Outbox::write(std::string_view bytes) {
  if (!pipe_) return;
  waiting_ += bytes;
  if (!wait_) write_some();
}

// The pipe may be shared with other processes, so it must stay blocking. A pipe that polls as
// writable takes PIPE_BUF bytes without blocking.
void Outbox::write_some() {
  wait_ = {};
  size_t written = 0;
  for (pollfd room{pipe_.get(), POLLOUT, 0}; written < waiting_.size() && poll(&room, 1, 0) > 0;) {
    const ssize_t count = ::write(pipe_.get(), &waiting_[written],
                                  std::min<size_t>(waiting_.size() - written, PIPE_BUF));
    if (count < 0 && errno == EAGAIN) break;
    written = count < 0 ? waiting_.size() : written + static_cast<size_t>(count);
  }
  waiting_.erase(0, written);
  if (!waiting_.empty()) wait_ = loop_.when_ready(pipe_.get(), POLLOUT, [this] { write_some(); });
  if (waiting_.empty() && finishing_) close();
  if (on_written_ && written > 0) on_written_(written);
}

void Outbox::finish() {
  finishing_ = true;
  if (waiting_.empty()) close();
}

void Outbox::close() {
  wait_ = {};
  pipe_ = {};
  waiting_.clear();
}

void read_lines(ControlLoop& loop, const Descriptor& pipe,
                std::function<void(std::string_view)> line, std::function<void()> ended) {
  loop.watch(pipe.get(), [descriptor = pipe.get(), unread = std::make_shared<std::string>(),
                          line = std::move(line), ended = std::move(ended)] {
    std::array<char, 65536> chunk;
    const ssize_t count = ::read(descriptor, chunk.data(), chunk.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return true;
    if (count > 0) unread->append(chunk.data(), static_cast<size_t>(count));
    for (size_t end = 0; (end = unread->find('\n')) != std::string::npos;
         unread->erase(0, end + 1)) {
      line(std::string_view(*unread).substr(0, end));
    }
    if (count > 0) return true;
    if (!unread->empty()) line(*unread);
    ended();
    return false;
  });
}

}  // namespace swell
