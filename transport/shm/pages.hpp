// The channels' memories that a node has mapped for reading, so that a frame which lies in one can
// be passed on by reference.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "transport/core/bytes.hpp"
#include "transport/shm/memory.hpp"

namespace swell::shm {

struct Pages {
  // Throws as Mapping does.
  Pages(Descriptor given, size_t bytes)
      : memory(std::move(given)), mapping(memory, bytes, Mapping::Access::read) {}

  const Descriptor memory;  // Read-only.
  const Mapping mapping;
};

// Any thread may call it.
class PageDirectory {
 public:
  void add(const std::shared_ptr<const Pages>& pages) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(all_, [](const auto& each) { return each.expired(); });
    all_.push_back(pages);
  }

  // Null if the bytes lie in none.
  std::shared_ptr<const Pages> find(Bytes bytes) const {
    const std::scoped_lock lock(mutex_);
    for (const auto& each : all_) {
      if (auto pages = each.lock(); pages && lies_within(bytes, pages->mapping.bytes()))
        return pages;
    }
    return nullptr;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<const Pages>> all_;
};

}  // namespace swell::shm
