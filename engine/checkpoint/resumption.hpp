// What one copy of a source, an operator or a sink takes over from the last checkpoint.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "data/error.hpp"
#include "engine/checkpoint/state_file.hpp"

namespace swell {

struct Resumption {
  SavedPart identity;            // With no state yet.
  std::vector<SavedPart> saved;  // The copies that may have had some of this one's keys.
  // Whether a key's hash is this copy's. The key is the first `keys` of a table's own.
  std::function<bool(uint64_t)> owns = {};
  size_t keys = 0;
  bool has_the_same_keys = true;  // This copy owns the keys that the saved copies had between them.
  // This copy is the one that takes over the counts of bad and late rows.
  bool takes_counts = true;

  // The identity, with what the saved copies have besides their tables.
  SavedPart merged() const;

  // The saved copy whose files this one can go on with as they are, or null.
  const SavedPart* exact_copy(const std::vector<StateTable>& tables) const {
    return has_the_same_keys && saved.size() == 1 && saved[0].tables == tables ? saved.data()
                                                                               : nullptr;
  }

  // Gives the part its rows, and writes those to any `base`, which can then stand for all the saved
  // files. Throws QueryError.
  void restore(const Storage& storage, Saveable& part, StateFileWriter* base) const;
};

// Why state in the `saved` tables cannot be restored as the `wanted`, or nothing.
std::optional<std::string> misfit(std::span<const StateTable> saved,
                                  std::span<const StateTable> wanted);

// The refusal of a start, for the part with that name.
QueryError misfit_error(const std::string& name, const std::string& why);

}  // namespace swell
