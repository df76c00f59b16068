// The formats in which rows are read and written as text.
#pragma once

namespace swell {

enum class TextFormat { csv, jsonl };

}  // namespace swell
