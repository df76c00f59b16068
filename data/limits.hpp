// The limits on data. A refusal names the one that was passed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace swell {

inline constexpr size_t max_row_bytes = size_t{16} << 20;
inline constexpr size_t max_columns = 4096;
inline constexpr size_t max_nesting = 128;  // The greatest depth of JSON and of expressions.
inline constexpr uint32_t max_batch_rows = 65536;

}  // namespace swell
