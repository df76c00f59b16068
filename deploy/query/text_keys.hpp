// The keys that every source of text takes.
#pragma once

#include "deploy/query/setting.hpp"
#include "format/core/read_options.hpp"

namespace swell {

Setting::Names text_keys();

// Apart from `on_error`, whose default is the source's. Throws UsageError.
ReadOptions read_text_keys(const Setting& source);

}  // namespace swell
