// The keys of a source or a sink whose `path` may be in S3.
#pragma once

#include "client/s3/s3_client.hpp"
#include "plan/logical/runtime.hpp"
#include "plan/servers/server_keys.hpp"

namespace swell {

inline Keys s3_keys() { return {s3_key(), retry_key()}; }

// Throws UsageError.
inline S3Options read_s3(const Setting& part) {
  if (part["retry_for"] && !is_s3(part["path"].text()))
    part["retry_for"].refuse("it is for a path in s3://");
  return {read_retry(part, ""), uses_role(part)};
}

}  // namespace swell
