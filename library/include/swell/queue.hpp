// The queues of a KernelGraph, and what a kernel may claim of them.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace swell {

// Not for users.
namespace detail {

// A queue's items, as the scheduler moves them without knowing their type.
class Items {
 public:
  Items(std::string own_name, size_t own_capacity)
      : name(std::move(own_name)), capacity(own_capacity) {}
  virtual ~Items() = default;

  virtual void prepare(size_t workers, size_t slots) = 0;
  // Moves so many, from that position on, to the worker.
  virtual void take(size_t worker, uint64_t position, size_t count) = 0;
  virtual void drop_taken(size_t worker) = 0;
  virtual size_t count_staged(size_t slot) const = 0;
  // Empties the slot into the queue, from that position on.
  virtual void put_staged(size_t slot, uint64_t position) = 0;
  virtual void drop_staged(size_t slot) = 0;

  const std::string name;
  const size_t capacity;
};

template <class T>
class ItemsOf final : public Items {
 public:
  using Items::Items;

  const T& at(uint64_t position) const { return ring_[position % capacity]; }
  std::vector<T>& taken(size_t worker) { return taken_[worker].items; }
  std::vector<T>& staged(size_t slot) { return staged_[slot].items; }

  void prepare(size_t workers, size_t slots) override {
    ring_.resize(capacity);
    taken_.resize(workers);
    staged_.resize(slots);
  }

  void take(size_t worker, uint64_t position, size_t count) override {
    std::vector<T>& to = taken(worker);
    for (const std::span<T> run : runs(position, count))
      to.insert(to.end(), std::move_iterator(run.begin()), std::move_iterator(run.end()));
  }
  // It is not virtual, so that only a queue that is peeked at needs items that can be copied.
  static void copy(Items& items, size_t worker, uint64_t position, size_t count) {
    auto& self = static_cast<ItemsOf&>(items);
    std::vector<T>& to = self.taken(worker);
    for (const std::span<T> run : self.runs(position, count))
      to.insert(to.end(), run.begin(), run.end());
  }
  void drop_taken(size_t worker) override { taken(worker).clear(); }

  size_t count_staged(size_t slot) const override { return staged_[slot].items.size(); }
  void put_staged(size_t slot, uint64_t position) override {
    auto from = staged(slot).begin();
    for (const std::span<T> run : runs(position, count_staged(slot))) {
      std::move(from, from + std::ssize(run), run.begin());
      from += std::ssize(run);
    }
    drop_staged(slot);
  }
  void drop_staged(size_t slot) override { staged(slot).clear(); }

 private:
  struct alignas(64) Apart {
    std::vector<T> items;
  };

  std::array<std::span<T>, 2> runs(uint64_t position, size_t count) {
    const size_t start = position % capacity;
    const size_t first = std::min(count, capacity - start);
    return {std::span(ring_).subspan(start, first), std::span(ring_).first(count - first)};
  }

  std::vector<T> ring_;
  std::vector<Apart> taken_;
  std::vector<Apart> staged_;
};

struct Claim {
  Items* queue;
  bool pushes;
  size_t count;       // The items to see, or the most to push.
  size_t popped = 0;  // How many of the items seen are popped.
  // Copies the items seen but not popped.
  void (*copy)(Items&, size_t, uint64_t, size_t) = nullptr;
  bool or_rest = false;
};

}  // namespace detail

template <class T>
class Pop {
 public:
  using Result = std::span<T>;

  explicit Pop(const detail::Claim& claim) : claim_(claim) {}

  // Once nothing more will come, fewer will do, if there is one. Without this, a kernel that ends
  // with items that it has never seen fails the run.
  Pop or_rest() const {
    Pop lenient = *this;
    lenient.claim_.or_rest = true;
    return lenient;
  }

  const detail::Claim& claim() const { return claim_; }
  Result result(size_t worker, size_t /*slot*/) const {
    return static_cast<detail::ItemsOf<T>*>(claim_.queue)->taken(worker);
  }

 private:
  detail::Claim claim_;
};

template <class T>
class Push {
 public:
  using Result = std::vector<T>&;

  explicit Push(const detail::Claim& claim) : claim_(claim) {}

  const detail::Claim& claim() const { return claim_; }
  Result result(size_t /*worker*/, size_t slot) const {
    return static_cast<detail::ItemsOf<T>*>(claim_.queue)->staged(slot);
  }

 private:
  detail::Claim claim_;
};

// A handle, which is cheap to copy.
class AnyQueue {
 public:
  detail::Items& any_items() const { return *items_; }

 protected:
  explicit AnyQueue(std::shared_ptr<detail::Items> items) : items_(std::move(items)) {}

 private:
  std::shared_ptr<detail::Items> items_;
};

template <class T>
class Queue : public AnyQueue {
  static_assert(std::default_initializable<T> && std::movable<T>);
  static_assert(!std::same_as<T, bool>, "a std::vector<bool> has no span; use char");

 public:
  Pop<T> pop(size_t count = 1) const { return Pop<T>({&items(), false, count, count}); }
  // Sees `count` items, and pops only the first `popped` of them.
  Pop<T> peek(size_t count, size_t popped) const {
    return Pop<T>({&items(), false, count, popped, detail::ItemsOf<T>::copy});
  }
  // Room for so many. The kernel may then push fewer, or none.
  Push<T> push(size_t most = 1) const { return Push<T>({&items(), true, most}); }

 private:
  friend class Activation;
  friend class KernelGraph;

  Queue(std::string name, size_t capacity)
      : AnyQueue(std::make_shared<detail::ItemsOf<T>>(std::move(name), capacity)) {}

  detail::ItemsOf<T>& items() const { return static_cast<detail::ItemsOf<T>&>(any_items()); }
};

}  // namespace swell
