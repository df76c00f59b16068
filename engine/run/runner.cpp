#include "engine/run/runner.hpp"

#include <pthread.h>

#include <csignal>
#include <ctime>
#include <mutex>
#include <optional>
#include <utility>

namespace swell {
namespace {

constexpr auto interrupt_interval = std::chrono::microseconds(200);

Duration time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

// A thread that is not in a system call has ended well before this.
constexpr auto patience_before_interrupt = std::chrono::milliseconds(20);

// While this lasts, the signal ends a system call. A program that embeds Swell has its own handling
// of the signal back afterwards.
class InterruptHandler {
 public:
  InterruptHandler() {
    struct sigaction without_restart = {};
    without_restart.sa_handler = [](int) {};
    sigaction(interrupt_signal, &without_restart, &before_);
  }
  ~InterruptHandler() { sigaction(interrupt_signal, &before_, nullptr); }

 private:
  static inline std::mutex only_one;

  std::scoped_lock<std::mutex> lock_{only_one};
  struct sigaction before_ = {};
};

}  // namespace

Duration thread_cpu_time() { return time_on(CLOCK_THREAD_CPUTIME_ID); }

Runner::Runner(std::string name, Agent& agent, Doorbell& bell, const WaitOptions& options)
    : name_(std::move(name)), agent_(agent), bell_(bell), policy_(make_wait_policy(options)) {}

bool Runner::step(Instant now) {
  // Cleared first, so that whatever rings from here on is followed by another step.
  bell_.clear();
  idle_.start_working(now);
  if (const Duration worked = idle_.worked(now); worked >= next_alert_) {
    next_alert_ = worked + alert_period_;
    for (const auto& alert : alerts_) alert();
  }
  const bool progressed = agent_.step(now);
  if (progressed) fruitless_waits_ = 0;
  return progressed;
}

void Runner::alert_every(Duration period, std::function<void()> alert) {
  next_alert_ = alert_period_ = std::min(alert_period_, period);
  alerts_.push_back(std::move(alert));
}

Wait Runner::prepare_to_wait(Instant now) {
  wakes_.clear();
  if (!agent_.arm(wakes_)) return {Wait::Kind::go_on};
  idle_.start_idling(now);
  if (fruitless_waits_++ == 0) first_fruitless_wait_ = now;
  if (wakes_.spin) return {Wait::Kind::spin};
  const Wait wait = wakes_.awaits_outside()
                        ? policy_->next(wakes_, now, now - first_fruitless_wait_)
                        : Wait{Wait::Kind::sleep};
  return wakes_.back_off ? backed_off(wait, fruitless_waits_, now) : wait;
}

void Runner::run() {
  pthread_setname_np(pthread_self(), name_.c_str());
  counter_.emplace();
  is_counting_.store(true);
  for (;;) {
    const Instant now = Clock::now();
    const bool progressed = step(now);
    if (stopping_.load()) break;
    if (progressed) continue;
    const Wait wait = prepare_to_wait(now);
    if (wait.kind == Wait::Kind::spin) std::this_thread::yield();
    if (wait.kind == Wait::Kind::sleep) bell_.sleep(wait.until);
    if (wait.kind == Wait::Kind::block) bell_.sleep(wait.until, wakes_.descriptors);
  }
  cpu_ns_.add(static_cast<uint64_t>(thread_cpu_time().count()));
  idle_.start_idling(Clock::now());
  ended_.store(true);
}

void Runner::start() {
  thread_ = std::thread(&Runner::run, this);
  if (clockid_t clock{}; pthread_getcpuclockid(thread_.native_handle(), &clock) == 0)
    cpu_clock_ = clock;
}

void Runner::stop() {
  stopping_.store(true);
  bell_.ring_owner();
}

void Runner::await_end() { thread_.join(); }

void Runner::join() {
  if (!thread_.joinable()) return;
  stop();
  const Instant patience_ends = Clock::now() + patience_before_interrupt;
  while (!ended_.load()) {
    std::optional<InterruptHandler> handler;
    if (Clock::now() > patience_ends) {
      handler.emplace();
      pthread_kill(thread_.native_handle(), interrupt_signal);
    }
    std::this_thread::sleep_for(interrupt_interval);
  }
  thread_.join();
}

ThreadStats Runner::stats() const {
  const Duration running = cpu_clock_ ? time_on(*cpu_clock_) : Duration();
  const Instant now = Clock::now();
  return {name_,
          ended_.load() ? Duration(cpu_ns_.get()) : running,
          bell_.sleeps(),
          bell_.wakes(),
          idle_.worked(now),
          is_counting_.load() ? counter_->read() : Cycles()};
}

}  // namespace swell
