#include "engine/agents/parallel_kernel.hpp"

#include <utility>

#include "data/error.hpp"

namespace swell {
namespace {

// Enough to outweigh the two locks and the wake that an activation costs.
constexpr size_t rows_per_activation = 2048;

}  // namespace

ParallelKernel::ParallelKernel(PartState& state, Lane<Message>& input,
                               std::vector<StreamOutlet*> outputs, OperatorContext context,
                               const Pool& pool)
    : state_(state),
      context_(context),
      pool_(pool),
      copies_(pool.workers()),
      input_(input),
      outputs_(std::move(outputs)),
      tickets_(tickets_for(pool.workers())) {}

Attempt ParallelKernel::activate(WorkerId worker, Instant /*now*/) try {
  using Event = Attempt::Event;
  std::unique_lock lock(mutex_);
  if (!state_.gate_open.load()) return {Event::empty};
  if (commit()) return {Event::ran};
  if (ended_) return {Event::taken};
  if (!driver_) driver_.emplace(state_, outputs_, context_);
  if (!have_room(outputs_)) return {Event::full};
  if (!tickets_.any_free()) return {Event::waiting};
  if (!input_.has_item()) return {Event::empty};

  const uint64_t ticket = tickets_.issue();
  Slot& slot = tickets_[ticket];
  take_input(slot);
  WakeSet unused;
  const bool calls_help = pool_.any_idle() && !input_.arm_for_item(unused);
  lock.unlock();
  if (calls_help) pool_.bell().ring();
  const Instant start = Clock::now();
  work(worker, slot);
  state_.parallel_work_ns += (Clock::now() - start).count();
  lock.lock();
  tickets_.mark_done(ticket);
  commit();
  return {Event::ran};
} catch (const std::exception&) {
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  throw Failed(Failure::from_current_exception(state_.part.label));
}

// A batch of many rows is not divided, so it may be all that an activation gets.
void ParallelKernel::take_input(Slot& slot) {
  for (size_t rows = 0; rows < rows_per_activation && input_.has_item();) {
    const Message& message = slot.messages.emplace_back(input_.pop());
    if (const auto* batch = std::get_if<Batch>(&message)) rows += batch->size();
    ended_ = std::holds_alternative<EndReason>(message);
  }
  input_.release();
}

void ParallelKernel::work(WorkerId worker, Slot& slot) try {
  std::unique_ptr<Operator>& copy = copies_[worker];
  for (slot.worked = 0; slot.worked < slot.messages.size(); ++slot.worked) {
    const auto* batch = std::get_if<Batch>(&slot.messages[slot.worked]);
    if (!batch) continue;
    if (!copy) copy = state_.make_operator();
    copy->on_batch(0, *batch, slot);
  }
} catch (const FinalRowError&) {
  ++slot.worked;
  slot.failure = std::current_exception();
} catch (const RowError&) {  // NOLINT(bugprone-empty-catch): the driver meets the row again.
}

bool ParallelKernel::commit() {
  bool progressed = false;
  for (; tickets_.can_serve() && have_room(outputs_); progressed = true) {
    Slot& slot = tickets_[tickets_.serve()];
    auto result = slot.results.begin();
    for (size_t i = 0; i < slot.messages.size(); ++i) {
      const auto* batch = std::get_if<Batch>(&slot.messages[i]);
      if (!batch || i >= slot.worked) {
        driver_->on_message(0, slot.messages[i]);
        continue;
      }
      driver_->count_in(*batch);
      for (; result != slot.results.end() && result->message == i; ++result)
        driver_->emit(result->port, std::move(result->batch));
      if (slot.failure && i + 1 == slot.worked) driver_->fail_with(std::exchange(slot.failure, {}));
    }
    slot.messages.clear();
    slot.results.clear();
  }
  for (StreamOutlet* output : outputs_) progressed |= output->publish();
  return progressed;
}

bool ParallelKernel::arm(WakeSet& wakes) {
  const std::scoped_lock lock(mutex_);
  if (!state_.gate_open.load()) return true;
  if (const Armed armed = arm_all(outputs_, wakes); armed != Armed::open)
    return armed == Armed::waiting;
  if (tickets_.can_serve()) return false;
  return ended_ || !tickets_.any_free() || input_.arm_for_item(wakes);
}

}  // namespace swell
