// A folder in memory, which loses what was not synced when its host crashes.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "engine/checkpoint/storage.hpp"
#include "tests/sim/timeline.hpp"

namespace swell::sim {

class Disk {
 public:
  explicit Disk(bool syncs_files) : syncs_files_(syncs_files) {}

  // As one node uses it. `step` comes before each change and each read, and throws to crash the
  // node.
  std::unique_ptr<Storage> mount(std::function<void()> step);
  // Any of the changes that were not synced may be lost.
  void lose_power(Dice& dice);

 private:
  class Mount;
  struct Inode {
    std::string bytes;
    size_t synced = 0;
  };
  using Names = std::map<std::string, std::shared_ptr<Inode>>;

  bool syncs_files_;
  Names names_;
  Names synced_names_;
};

}  // namespace swell::sim
