// What every source that reads bytes through a format takes, whatever its connector.
#pragma once

#include <functional>

#include "format/core/read_options.hpp"
#include "plan/logical/logical_source.hpp"

namespace swell {

Keys reading_keys();

// A character with a meaning in text, or an empty string for none. Throws UsageError.
std::string read_mark(const Setting& mark, const std::optional<std::string>& delimiter = {});

struct ConnectorTraits {
  bool live;
  bool skips_bad_rows;  // Unless `on_error` says otherwise.
  bool is_table = false;
};

// Throws UsageError or QueryError.
LogicalSource read_connector_source(
    const Setting& source, ConnectorTraits traits, uint32_t batch_rows,
    const std::function<std::unique_ptr<Scanner>(ReadOptions)>& make);

}  // namespace swell
