#include "deploy/launch/signals.hpp"

#include <sys/signalfd.h>

#include <csignal>
#include <memory>
#include <optional>
#include <utility>

#include "transport/core/descriptor.hpp"

namespace swell {
namespace {

// Tools such as timeout(1) signal a process and then its whole group. That is one request.
constexpr Duration echo_window = std::chrono::milliseconds(40);

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

void hold_stop_signals() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void watch_stop_signals(ControlLoop& loop, std::function<void(int)> stop,
                        std::function<void(int)> abort) {
  struct Watch {
    Descriptor descriptor;
    int first = 0;
    Instant first_at = {};
  };
  const sigset_t signals = stop_signals();
  const auto watch = std::make_shared<Watch>();
  watch->descriptor = Descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  loop.watch(watch->descriptor.get(), [watch, stop = std::move(stop), abort = std::move(abort)] {
    signalfd_siginfo info{};
    while (::read(watch->descriptor.get(), &info, sizeof info) > 0) {
      const auto signal = static_cast<int>(info.ssi_signo);
      if (watch->first == 0) {
        watch->first = signal;
        watch->first_at = Clock::now();
        stop(signal);
      } else if (signal != watch->first || Clock::now() > watch->first_at + echo_window) {
        abort(signal);
      }
    }
    return true;
  });
}

}  // namespace swell
