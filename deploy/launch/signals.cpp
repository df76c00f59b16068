#include "deploy/launch/signals.hpp"

#include <fcntl.h>
#include <sys/signalfd.h>

#include <csignal>
#include <memory>
#include <optional>
#include <utility>

#include "transport/core/checked.hpp"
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
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // Not under nohup.
  return signals;
}

bool has_terminal() {
  return static_cast<bool>(Descriptor(::open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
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
    bool had_terminal = has_terminal();
  };
  const sigset_t signals = stop_signals();
  const auto watch = std::make_shared<Watch>();
  watch->descriptor = Descriptor(
      checked(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK), "cannot wait for signals"));
  loop.watch(watch->descriptor.get(), [watch, stop = std::move(stop), abort = std::move(abort)] {
    signalfd_siginfo info{};
    while (::read(watch->descriptor.get(), &info, sizeof info) > 0) {
      const bool hung_up = info.ssi_signo == SIGHUP;
      if (hung_up && (watch->first != 0 || !watch->had_terminal || has_terminal())) continue;
      const int signal = hung_up ? SIGTERM : static_cast<int>(info.ssi_signo);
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
