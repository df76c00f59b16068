#include "deploy/remote/row_relay.hpp"

#include <poll.h>

#include <mutex>

#include "data/error.hpp"
#include "deploy/remote/session.hpp"

namespace swell {
namespace {

void write_in_turn(std::string_view rows) {
  static std::mutex mutex;
  const std::scoped_lock turn(mutex);
  while (!rows.empty()) {
    const ssize_t count = ::write(STDOUT_FILENO, rows.data(), rows.size());
    pollfd room{STDOUT_FILENO, POLLOUT, 0};
    if (count >= 0) {
      rows.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EPIPE) {
      throw OutputClosed();
    } else if (errno != EINTR && (errno != EAGAIN || poll(&room, 1, -1) < 0)) {
      throw std::system_error(errno, std::generic_category(), "cannot write");
    }
  }
}

// Copies whole rows only. A partial last row is dropped: it means that the node was lost, which is
// reported elsewhere.
void relay(const Descriptor& from, bool csv) {
  std::string held;
  bool started = false;
  bool in_quotes = false;
  std::array<char, 65536> chunk;
  for (ssize_t count = 0; (count = ::read(from.get(), chunk.data(), chunk.size())) > 0;) {
    size_t scanned = held.size();
    held.append(chunk.data(), static_cast<size_t>(count));
    if (!started) {
      const size_t mark = held.find(rows_mark);
      if (mark == std::string::npos) continue;
      held.erase(0, mark + rows_mark.size());
      scanned = 0;
      started = true;
    }
    size_t whole = 0;
    for (; scanned < held.size(); ++scanned) {
      in_quotes = in_quotes != (csv && held[scanned] == '"');
      if (held[scanned] == '\n' && !in_quotes) whole = scanned + 1;
    }
    write_in_turn(std::string_view(held).substr(0, whole));
    held.erase(0, whole);
  }
}

}  // namespace

struct RowRelay::Shared {
  std::mutex mutex;
  Ended ended;
};

RowRelay::RowRelay(Descriptor from, bool csv, Ended ended) : shared_(std::make_shared<Shared>()) {
  shared_->ended = std::move(ended);
  thread_ = std::thread([shared = shared_, from = std::move(from), csv] {
    std::optional<Failure> failure;
    try {
      relay(from, csv);
    } catch (const std::exception&) {
      failure = Failure::from_current_exception("standard output");
    }
    const std::scoped_lock lock(shared->mutex);
    if (shared->ended) std::exchange(shared->ended, nullptr)(failure);
  });
}

RowRelay::~RowRelay() {
  std::unique_lock lock(shared_->mutex);
  const bool stuck = std::exchange(shared_->ended, nullptr) != nullptr;
  lock.unlock();
  stuck ? thread_.detach() : thread_.join();
}

}  // namespace swell
