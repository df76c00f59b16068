// What a part's files add up to. A restore and a merge both read them through this.
#pragma once

#include <functional>
#include <span>

#include "engine/checkpoint/state_file.hpp"

namespace swell {

// Gives the rows that no later row replaces or erases and that have not expired, in the order of
// the files. If the files from `first` on are not all of them, the erasures and the negative counts
// that bear on the earlier files are given too.
//
// It reads the files twice, and holds about 50 bytes for each identity that the later ones change.
void read_live_rows(const Storage& storage, const SavedPart& part, size_t first,
                    const TakeStateRows& take);

// The first of the newest files that are worth merging, or nothing. Each byte is rewritten about as
// often as the logarithm of the state's size.
std::optional<size_t> first_to_merge(std::span<const StateFile> files);

}  // namespace swell
