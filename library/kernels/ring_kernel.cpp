#include "library/kernels/ring_kernel.hpp"

#include <algorithm>
#include <exception>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "library/kernels/user_code.hpp"

namespace swell {

struct Activation::Context {
  RingKernel& kernel;
  std::unique_lock<std::mutex>& lock;  // It is let go once there is a reservation.

  RingKernel& before_reserving() const {
    if (!lock) throw std::logic_error("it went back to its queues after it had reserved");
    return kernel;
  }
};

bool Activation::try_claims(std::initializer_list<detail::Claim> claims) {
  bool calls_help = false;
  if (!context_.before_reserving().try_claims(claims, worker_, calls_help)) return false;
  context_.lock.unlock();
  if (calls_help) context_.kernel.pool_.bell().ring();
  return true;
}

std::optional<uint64_t> Activation::find(const AnyQueue& input, size_t index) {
  RingKernel& kernel = context_.before_reserving();
  RingKernel::End& end = kernel.end_of(input.any_items(), false);
  if (index < end.ring->items()) return end.ring->head() + index;
  kernel.needs_.push_back({&end, index + 1});
  return std::nullopt;
}

bool Activation::has_ended(const AnyQueue& input) {
  const bool is_empty = !find(input, 0);
  return is_empty && context_.kernel.end_of(input.any_items(), false).was_closed;
}

bool RingKernel::End::has(size_t count) const {
  return pushes ? ring->is_abandoned() || ring->room() >= count : ring->items() >= count;
}

RingKernel::RingKernel(KernelSpec spec, std::vector<End> ends, std::vector<const Ring*> exits,
                       const Pool& pool)
    : spec_(std::move(spec)),
      exits_(std::move(exits)),
      pool_(pool),
      copies_(pool.workers()),
      ends_(std::move(ends)),
      tickets_(spec_.parallel ? tickets_for(pool.workers()) : 1) {}

Attempt RingKernel::activate(WorkerId worker, Instant /*now*/) {
  std::unique_lock lock(mutex_);
  if (ending_ || (!spec_.parallel && tickets_.any_out())) return {Attempt::Event::taken};
  if (!tickets_.any_free()) return {Attempt::Event::waiting};
  if (!may_go_on()) return blockage();
  try {
    return attempt(worker, lock);
  } catch (...) {
    if (!lock) lock.lock();
    ending_ = failed_ = true;
    std::throw_with_nested(
        KernelError(fmt::format("kernel {}: {}", quote(name()), describe_current_exception())));
  }
}

Attempt RingKernel::attempt(WorkerId worker, std::unique_lock<std::mutex>& lock) {
  needs_.clear();
  // Read once, and before the items are counted, so that "closed and too few" is for good.
  for (End& end : ends_) end.was_closed = end.ring->is_closed();
  if (spec_.parallel && !copies_[worker]) copies_[worker] = spec_.body;

  const uint64_t ticket = tickets_.issued();
  const size_t slot = tickets_.index_of(ticket);
  Activation::Context context{*this, lock};
  Activation activation(context, worker, ticket, slot);
  if (is_unheard()) {
    activation.finish();
  } else {
    (spec_.parallel ? copies_[worker] : spec_.body)(activation);
  }

  if (!lock) {
    for (const End& end : ends_) {
      if (!end.pushes) end.items->drop_taken(worker);
    }
    lock.lock();
    tickets_.mark_done(ticket);
  } else if (!activation.finished_) {
    const auto may_bring_more = [](const End& end) { return !end.pushes && !end.was_closed; };
    if (spec_.inputs.empty() || std::ranges::any_of(ends_, may_bring_more) ||
        std::ranges::any_of(needs_, [](const Need& need) { return need.end->pushes; })) {
      if (needs_.empty()) throw std::logic_error("it neither tried to reserve nor finished");
      return blockage();
    }
    end_of_input();
  }
  if (activation.finished_) {
    ending_ = true;
    last_ticket_ = std::min(last_ticket_, ticket);
  }
  commit();
  return {Attempt::Event::ran};
}

void RingKernel::end_of_input() {
  for (const End& end : ends_) {
    if (end.pushes || !end.has_unseen()) continue;
    throw std::runtime_error(fmt::format(
        "its input has ended with {} left in the queue {}; take them with or_rest(), or call "
        "finish() to drop them",
        end.ring->items(), quote(end.ring->name())));
  }
  ending_ = true;
}

RingKernel::End& RingKernel::end_of(const detail::Items& queue, bool pushes) {
  for (End& end : ends_) {
    if (end.items == &queue && end.pushes == pushes) return end;
  }
  throw std::logic_error(fmt::format("the queue {} is not one of its {}", quote(queue.name),
                                     pushes ? "outputs" : "inputs"));
}

void RingKernel::check(const detail::Claim& claim, std::initializer_list<detail::Claim> all) const {
  const auto is_alike = [&claim](const detail::Claim& other) {
    return other.queue == claim.queue && other.pushes == claim.pushes;
  };
  const detail::Items& queue = *claim.queue;
  if (std::ranges::count_if(all, is_alike) > 1)
    throw std::logic_error(fmt::format("it claimed the queue {} twice at once", quote(queue.name)));
  if (claim.popped > claim.count)
    throw std::logic_error(fmt::format("it would pop more of {} than it sees", quote(queue.name)));
  if (claim.count > queue.capacity) {
    throw std::logic_error(fmt::format("it claimed {} of the queue {}, whose capacity is {}",
                                       claim.count, quote(queue.name), queue.capacity));
  }
}

bool RingKernel::try_claims(std::initializer_list<detail::Claim> claims, WorkerId worker,
                            bool& calls_help) {
  for (const detail::Claim& claim : claims) check(claim, claims);
  // Inputs first, since a lack of room does not matter to a kernel that has nothing left to do.
  for (const bool pushes : {false, true}) {
    for (const detail::Claim& claim : claims) {
      if (claim.pushes != pushes) continue;
      End& end = end_of(*claim.queue, pushes);
      const size_t least =
          claim.or_rest && end.was_closed ? std::min<size_t>(claim.count, 1) : claim.count;
      if (end.has(least)) continue;
      needs_.push_back({&end, least});
      return false;
    }
  }

  needs_.clear();
  Slot& slot = tickets_[tickets_.issue()];
  calls_help = spec_.parallel && pool_.any_idle() && tickets_.any_free();
  for (const detail::Claim& claim : claims) {
    End& end = end_of(*claim.queue, claim.pushes);
    Ring& ring = *end.ring;
    if (claim.pushes) {
      ring.reserve(claim.count);
      slot.push_back({&end, claim.count});
    } else {
      const size_t seen = std::min(claim.count, ring.items());
      const size_t popped = std::min(claim.popped, seen);
      end.items->take(worker, ring.head(), popped);
      if (seen > popped) claim.copy(*end.items, worker, ring.head() + popped, seen - popped);
      end.seen = std::max(end.seen, ring.head() + seen);
      ring.pop(popped);
    }
    // If the same again could not be had, a sleeper is woken only once it can.
    WakeSet unused;
    if (calls_help) end.pushes ? ring.await_room(unused) : ring.await_items(unused);
    calls_help = calls_help && end.has(claim.count);
  }
  return true;
}

void RingKernel::commit() {
  if (failed_) return;
  while (tickets_.can_serve()) {
    const uint64_t ticket = tickets_.serve();
    const size_t slot = tickets_.index_of(ticket);
    for (const auto& [end, reserved] : tickets_[ticket]) {
      Ring& ring = *end->ring;
      const size_t used = end->items->count_staged(slot);
      if (used > reserved) {
        throw std::logic_error(fmt::format("it pushed {} to the queue {}, having reserved {}", used,
                                           quote(ring.name()), reserved));
      }
      if (used > 0 && ring.is_closed())
        throw std::logic_error(
            fmt::format("it pushed to {} after that cycle had ended", quote(ring.name())));
      const bool is_dropped = ring.is_abandoned() || ticket > last_ticket_;
      is_dropped ? end->items->drop_staged(slot) : end->items->put_staged(slot, ring.tail());
      ring.commit(reserved, is_dropped ? 0 : used);
    }
    tickets_[ticket].clear();
  }
  if (!has_ended()) return;
  for (const End& end : ends_) end.pushes ? end.ring->close() : end.ring->abandon();
}

bool RingKernel::is_unheard() const {
  return !exits_.empty() && std::ranges::all_of(exits_, &Ring::is_abandoned);
}

bool RingKernel::may_go_on() const {
  return needs_.empty() || is_unheard() ||
         std::ranges::any_of(needs_, [](const Need& need) { return need.end->has(need.count); }) ||
         std::ranges::any_of(
             ends_, [](const End& end) { return end.was_closed != end.ring->is_closed(); });
}

Attempt RingKernel::blockage() const {
  const End& end = *needs_.back().end;
  return {end.pushes ? Attempt::Event::full : Attempt::Event::empty, end.ring};
}

bool RingKernel::arm(WakeSet& wakes) {
  const std::scoped_lock lock(mutex_);
  if (ending_ || !tickets_.any_free()) return true;
  for (const auto& [end, count] : needs_)
    end->pushes ? end->ring->await_room(wakes) : end->ring->await_items(wakes);
  return !may_go_on();
}

}  // namespace swell
