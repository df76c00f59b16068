// Reads standard input for a node on another host, no further ahead than the session allows.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "operators/input/byte_stream.hpp"

namespace swell {

class InputRelay {
 public:
  // All are called on its thread.
  struct Handlers {
    std::function<void(std::string bytes)> read;
    // Once all that was read has been taken. `trouble` is empty unless it `failed`.
    std::function<void(EndReason, std::string trouble)> ended;
  };

  explicit InputRelay(Handlers handlers);
  ~InputRelay();

  void on_taken(size_t bytes);
  // It reads what is waiting, as a source that is stopped does, and ends.
  void stop() { stream_.stop(); }

 private:
  void run();
  // False if it is being destroyed.
  bool wait_until_untaken_is_at_most(size_t bytes);

  Handlers handlers_;
  ByteStream stream_{std::nullopt};
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t untaken_ = 0;
  bool abandoned_ = false;
  std::thread thread_;
};

}  // namespace swell
