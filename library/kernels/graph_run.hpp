// One run of a KernelGraph: its rings, its kernels, and the threads of its pool.
#pragma once

#include <deque>
#include <exception>

#include "engine/run/runner.hpp"
#include "library/kernels/ring_kernel.hpp"

namespace swell {

class GraphRun {
 public:
  // Throws std::invalid_argument.
  GraphRun(const std::vector<AnyQueue>& queues, std::vector<KernelSpec> specs,
           const RunOptions& options);

  // Throws the first thing that a worker met.
  void run_to_end();

 private:
  // Turns what a worker throws into the end of the run.
  class Thread final : Agent {
   public:
    Thread(GraphRun& run, Pool& pool) : run_(run), worker_(pool.add_worker(bell_)) {}
    Runner& runner() { return runner_; }

   private:
    bool step(Instant now) override;
    bool arm(WakeSet& wakes) override;

    GraphRun& run_;
    Doorbell bell_;
    Agent& worker_;
    Runner runner_{"worker", *this, bell_, {}};
  };

  bool on_idle();
  void stop(const std::exception_ptr& failure = {});

  Pool pool_;
  std::deque<Ring> rings_;
  std::deque<RingKernel> kernels_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::deque<Thread> threads_;
};

}  // namespace swell
