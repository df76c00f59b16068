// Graphs of typed kernels, which a pool of workers runs within one process.
//
//   swell::KernelGraph graph;
//   const auto numbers = graph.queue<int>("numbers", 64);
//   graph.parallel("count", {}, {numbers}, [=](swell::Activation& now) {
//     if (now.ticket() == 100) return now.finish();
//     if (auto got = now.reserve(numbers.push())) std::get<0>(*got).push_back(now.ticket());
//   });
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "swell/queue.hpp"

namespace swell {

// One call of a kernel. It looks at its inputs, reserves once, and then works; what it has pushed
// is committed when it returns. If it reserves nothing, it is called again once something that it
// lacked has come, so until then it should change nothing.
class Activation {
 public:
  // All or nothing. Gives a std::span<T> for each pop or peek, and an empty std::vector<T>& for
  // each push, which last until the kernel returns. After a failure it may try something else.
  template <class... Claims>
  std::optional<std::tuple<typename Claims::Result...>> reserve(const Claims&... claims) {
    if (!try_claims({claims.claim()...})) return std::nullopt;
    return std::tuple<typename Claims::Result...>(claims.result(worker_, slot_)...);
  }

  // Before reserving, for rates that depend on the data. Null if the queue has no such item yet.
  template <class T>
  const T* look(const Queue<T>& input, size_t index = 0) {
    const auto position = find(input, index);
    return position ? &input.items().at(*position) : nullptr;
  }
  // Before reserving: it is empty, and nothing more will come.
  bool has_ended(const AnyQueue& input);

  // This activation is the kernel's last, and what is left in its inputs is dropped. Other workers
  // may have begun later ones, and what those push is dropped too.
  void finish() { finished_ = true; }

  // Counts the kernel's reservations from 0. Each of its outputs gets their items in that order.
  uint64_t ticket() const { return ticket_; }

 private:
  friend class RingKernel;
  struct Context;

  Activation(Context& context, size_t worker, uint64_t ticket, size_t slot)
      : context_(context), worker_(worker), ticket_(ticket), slot_(slot) {}

  bool try_claims(std::initializer_list<detail::Claim> claims);
  std::optional<uint64_t> find(const AnyQueue& input, size_t index);

  Context& context_;
  size_t worker_;
  uint64_t ticket_;
  size_t slot_;
  bool finished_ = false;
};

// Values for kernels to capture. A small buffer is copied with a parallel kernel, so that each
// worker has its own, and a large one is shared.
template <class T>
class ReadOnly {
 public:
  explicit ReadOnly(std::vector<T> values)
      : values_(std::make_shared<const std::vector<T>>(std::move(values))) {}
  ReadOnly(const ReadOnly& other)
      : values_(other.size() * sizeof(T) > most_copied_bytes
                    ? other.values_
                    : std::make_shared<const std::vector<T>>(*other.values_)) {}
  ReadOnly& operator=(const ReadOnly&) = delete;

  std::span<const T> values() const { return *values_; }
  const T& operator[](size_t index) const { return (*values_)[index]; }
  size_t size() const { return values_->size(); }

 private:
  static constexpr size_t most_copied_bytes = size_t{64} << 10;

  std::shared_ptr<const std::vector<T>> values_;
};

struct RunOptions {
  enum class Waiting { blocking, nonblocking, backoff };

  size_t workers = 0;  // At most 256. 0 is one for each core that the process may use.
  Waiting waiting = Waiting::blocking;  // How a worker with nothing to do waits.
  // The rules by which a worker picks its next kernel. They change only the speed.
  bool queue_events = true;
  bool speculation = true;
  bool random = true;
};

// A kernel threw, or broke a rule. What it threw is nested in this.
class KernelError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// No kernel can go on, and not all have ended.
class Deadlock : public std::runtime_error {
 public:
  Deadlock(const std::string& message, std::vector<std::string> at_fault)
      : std::runtime_error(message), queues(std::move(at_fault)) {}

  std::vector<std::string> queues;
};

// Each queue is the output of one kernel and the input of one, and they may form cycles. A graph
// that is put together wrongly throws std::invalid_argument.
//
// A kernel ends when it calls finish(), when its inputs have ended and it reserves nothing, or when
// all that it or its cycle feeds have ended. The queues of a cycle end once they are empty, and all
// that feeds the cycle has ended.
class KernelGraph {
 public:
  using Queues = std::vector<AnyQueue>;
  using Body = std::function<void(Activation&)>;

  KernelGraph();
  KernelGraph(KernelGraph&&) noexcept;
  KernelGraph& operator=(KernelGraph&&) noexcept;
  ~KernelGraph();

  template <class T>
  Queue<T> queue(std::string name, size_t capacity) {
    Queue<T> queue(std::move(name), capacity);
    add_queue(queue);
    return queue;
  }

  // One worker at a time runs it, so it may have state. Kernels that share out some keys should
  // number their `share`: each then keeps to one worker, unless another has nothing to do.
  void sequential(std::string name, Queues inputs, Queues outputs, Body body,
                  std::optional<size_t> share = {});
  // Each worker runs a copy of it. Only one at a time is in the part before reserve() succeeds.
  void parallel(std::string name, Queues inputs, Queues outputs, Body body);

  // Returns when every kernel has ended. Throws KernelError or Deadlock. A graph runs once.
  void run(const RunOptions& options = {});

 private:
  struct Parts;

  void add_queue(const AnyQueue& queue);
  Parts& parts();

  std::unique_ptr<Parts> parts_;
};

}  // namespace swell
