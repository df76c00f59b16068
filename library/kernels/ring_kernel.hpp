// A user's kernel on rings: its reservations, its tickets and its end.
#pragma once

#include <mutex>

#include <swell/kernels.hpp>

#include "engine/queue/ring.hpp"
#include "engine/schedule/pool.hpp"
#include "engine/schedule/tickets.hpp"

namespace swell {

struct KernelSpec {
  std::string name;
  KernelGraph::Queues inputs;
  KernelGraph::Queues outputs;
  KernelGraph::Body body;
  bool parallel;
  std::optional<size_t> share = {};
};

class RingKernel final : public Kernel {
 public:
  struct End {
    detail::Items* items;
    Ring* ring;
    KernelId other;
    bool pushes;
    bool was_closed = false;  // The input was closed when the last attempt began.
    uint64_t seen = 0;        // The position after the last item that the input gave out.

    bool has_unseen() const { return ring->head() + ring->items() > seen; }
    bool has(size_t count) const;
  };

  // Something that the last attempt lacked.
  struct Need {
    End* end;
    size_t count;
  };

  // `exits` are its outputs or, if it is in a cycle, the queues that leave that.
  RingKernel(KernelSpec spec, std::vector<End> ends, std::vector<const Ring*> exits,
             const Pool& pool);

  // Throws KernelError.
  Attempt activate(WorkerId worker, Instant now) override;
  bool arm(WakeSet& wakes) override;

  // For a look at the whole graph at once. The rest need this lock.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
  const std::string& name() const { return spec_.name; }
  const std::vector<End>& ends() const { return ends_; }
  const std::vector<Need>& needs() const { return needs_; }
  bool has_ended() const { return ending_ && !tickets_.any_out(); }
  bool is_at_rest() const { return !failed_ && !tickets_.any_out() && (ending_ || !may_go_on()); }

 private:
  friend class Activation;

  struct Reserved {
    End* end;
    size_t count;
  };
  using Slot = std::vector<Reserved>;

  End& end_of(const detail::Items& queue, bool pushes);
  bool try_claims(std::initializer_list<detail::Claim> claims, WorkerId worker, bool& calls_help);
  void check(const detail::Claim& claim, std::initializer_list<detail::Claim> all) const;
  bool may_go_on() const;
  bool is_unheard() const;
  Attempt blockage() const;
  Attempt attempt(WorkerId worker, std::unique_lock<std::mutex>& lock);
  void end_of_input();
  void commit();

  KernelSpec spec_;
  std::vector<const Ring*> exits_;
  const Pool& pool_;
  std::vector<KernelGraph::Body> copies_;  // A parallel kernel's body, copied by each worker.

  std::mutex mutex_;  // Over all that follows.
  std::vector<End> ends_;
  Tickets<Slot> tickets_;
  std::vector<Need> needs_;
  uint64_t last_ticket_ = UINT64_MAX;  // Later ones were out when it finished, and give nothing.
  bool ending_ = false;                // No activation may start.
  bool failed_ = false;  // It is then never at rest, so that the cause is told, and no deadlock.
};

}  // namespace swell
