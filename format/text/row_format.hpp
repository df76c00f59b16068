// A format whose input is text, in rows of cells. It says how to find those, and gets the rest:
// decompression, encodings, sampling, type inference, bad rows, and every connector.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "format/core/format.hpp"
#include "format/infer/column_survey.hpp"
#include "format/text/probe.hpp"
#include "format/text/row_parser.hpp"
#include "format/text/row_splitter.hpp"

namespace swell {

// How much the start of an input looks like a format.
enum class Resemblance : uint8_t {
  none,
  possible,  // Enough to choose the format for a file or a pipe.
  likely,    // Enough to choose it for all the splits of a PushConnector.
  certain,
};

class RowFormat : public Format {
 public:
  struct Traits {
    // Later splits of a PushConnector take the dialect of the first.
    bool shares_dialect = false;
    // A file or a pipe that is not UTF-8 is read as Windows-1252.
    bool may_be_windows_text = false;
    // A replayable input is sampled even with "infer": false, for its header and its notations.
    bool samples_listed_columns = false;
    // Each row names its own columns, so one that the sample lacks may yet come.
    bool names_columns_in_rows = false;
  };

  std::unique_ptr<BatchReader> make_reader(Connector& connector, ReadOptions options) const final;

  virtual Traits traits() const { return {}; }
  // `start` has no spaces before it, and may be empty.
  virtual Resemblance resemblance(std::string_view /*start*/) const { return Resemblance::none; }

  // True if a message may go to the parser as it is, with no splitter.
  virtual bool is_one_row(std::string_view /*message*/) const { return false; }

  // True once the probe holds enough to find a dialect.
  virtual bool can_tell_dialect(const Probe& probe, bool /*sampling*/) const {
    return probe.is_full() || probe.rows() > 0;
  }
  // True if more lines are not worth a short wait. It may shorten the probe to make that so.
  virtual bool settle_dialect(Probe& /*probe*/, bool /*sampling*/,
                              const ReadOptions& /*options*/) const {
    return true;
  }
  // The format's own findings, with the lines that the query skips.
  Dialect dialect_of(const Probe& probe, const ReadOptions& options) const;

  // The fields for columns that the query lists and no sample has shown.
  virtual std::vector<Field> listed_fields(std::vector<Field> columns) const { return columns; }

  // By default, a row is a line.
  virtual std::unique_ptr<RowSplitter> make_splitter(const Dialect& dialect,
                                                     uint64_t first_line) const;
  // The format and the arguments must outlive the results.
  virtual std::unique_ptr<RowSampler> make_sampler(const ReadOptions& options,
                                                   ColumnSurvey& survey) const = 0;
  virtual std::unique_ptr<RowParser> make_parser(std::span<const Field> fields,
                                                 const ReadOptions& options) const = 0;

 private:
  // The result's `skip_lines` counts from the start of the probe's text.
  virtual Dialect find_dialect(const Probe& /*probe*/, const ReadOptions& /*options*/) const {
    return {};
  }
};

}  // namespace swell
