// Checkpoints under a prefix in S3, which has no locks and no renaming. A run takes the prefix over
// by writing the manifest, and each later write of that is on condition that nobody else has.
#pragma once

#include <memory>

#include "engine/checkpoint/storage.hpp"

namespace swell {

// The Storage for a folder or an s3:// path. It touches nothing yet. Throws QueryError or
// Unavailable.
std::unique_ptr<Storage> open_storage(const std::filesystem::path& path, bool uses_role = false);

}  // namespace swell
