// What every source that reads bytes through a format takes, whatever its connector.
#pragma once

#include <functional>

#include "format/core/read_options.hpp"
#include "plan/logical/logical_source.hpp"
#include "source/core/change_scanner.hpp"

namespace swell {

// `others` are formats that only this source has, and that are not text.
Keys reading_keys(const Setting::Names& others = {});

// A character with a meaning in text, or an empty string for none. Throws UsageError.
std::string read_mark(const Setting& mark, const std::optional<std::string>& delimiter = {});

struct SourceTraits {
  bool live;
  bool skips_bad_rows;  // Unless `on_error` says otherwise.
  bool is_table = false;
  // Its input is messages with keys, so a primary key alone makes them upserts.
  bool has_messages = false;
  bool takes_only_text = false;
  std::filesystem::path example = {};  // One of the files of a glob.
};

struct SourceReading {
  SourceTraits traits;
  ReadOptions options;
  std::optional<ChangeOptions> changes;
  std::optional<std::string> timezone;
};

using MakeScanner = std::function<std::unique_ptr<Scanner>(ReadOptions)>;

// Throws UsageError or QueryError.
SourceReading read_reading_keys(const Setting& source, const SourceTraits& traits,
                                uint32_t batch_rows);
LogicalSource logical_source_of(const SourceReading& reading, const MakeScanner& make);

inline LogicalSource read_connector_source(const Setting& source, const SourceTraits& traits,
                                           uint32_t batch_rows, const MakeScanner& make) {
  return logical_source_of(read_reading_keys(source, traits, batch_rows), make);
}

}  // namespace swell
