// A format turns bytes into batches and back, over any connector. An instance holds the format's
// own options, never changes, and may be shared. Formats of text derive from RowFormat.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "format/bytes/connector.hpp"
#include "format/core/batch_reader.hpp"
#include "format/core/read_options.hpp"
#include "format/core/row_writer.hpp"

namespace swell {

// All that a sink needs of a format.
class OutputFormat {
 public:
  virtual ~OutputFormat() = default;

  // No two columns have the same name.
  virtual std::unique_ptr<RowWriter> make_writer(const Schema& schema) const = 0;
};

using OutputFormatPtr = std::shared_ptr<const OutputFormat>;

class Format : public OutputFormat {
 public:
  // The value of the `format` key.
  virtual std::string_view name() const = 0;
  // The file extensions that imply the format to a source, each with its dot.
  virtual std::vector<std::string_view> extensions() const = 0;

  // The columns of every input, if the format alone tells them.
  virtual std::vector<Field> fixed_fields() const { return {}; }

  // Reads nothing yet. The format and `connector` must outlive the result.
  virtual std::unique_ptr<BatchReader> make_reader(Connector& connector,
                                                   ReadOptions options) const = 0;
};

// Passes over the extension of a compression, so that of a.csv.gz is ".csv". So is that of a.csv/.
std::string plain_extension(const std::filesystem::path& path);
// The first candidate that has that extension, in any letter case, or null.
FormatPtr format_of_path(std::span<const FormatPtr> candidates, const std::filesystem::path& path);

}  // namespace swell
