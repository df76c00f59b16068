#include "deploy/remote/input_relay.hpp"

#include "deploy/remote/session.hpp"

namespace swell {

InputRelay::InputRelay(Handlers handlers)
    : handlers_(std::move(handlers)), thread_(&InputRelay::run, this) {}

InputRelay::~InputRelay() {
  {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
  }
  changed_.notify_one();
  stop();
  thread_.join();
}

void InputRelay::on_taken(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  untaken_ -= bytes;
  changed_.notify_one();
}

bool InputRelay::wait_until_untaken_is_at_most(size_t bytes) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return abandoned_ || untaken_ <= bytes; });
  return !abandoned_;
}

void InputRelay::run() try {
  stream_.open();
  std::array<char, 65536> chunk;
  bool mid_row = false;
  while (wait_until_untaken_is_at_most(stream_.end() ? 0 : max_input_in_flight)) {
    if (stream_.end()) return handlers_.ended(*stream_.end(), "");
    const size_t count = stream_.read(chunk, never, mid_row);
    if (count == 0) continue;
    mid_row = chunk[count - 1] != '\n';
    {
      const std::scoped_lock lock(mutex_);
      untaken_ += count;
    }
    handlers_.read({chunk.data(), count});
  }
} catch (const std::exception& error) {
  handlers_.ended(EndReason::failed, error.what());
}

}  // namespace swell
