#include "format/text/sample.hpp"

#include <fmt/format.h>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

// Each split of a collection gets this much, however many there are.
constexpr size_t least_sample_bytes = size_t{256} << 10;

// The totals over the splits sampled so far.
struct Sample {
  uint64_t bytes = 0;
  size_t rows = 0;    // Bad rows count too, unless they are skipped.
  bool whole = true;  // No row after the sample will be delivered.
  std::optional<std::string> first_fault;

  // Shows `sampler` the rows that start in the first `most_bytes`, or in as much of a pipe as comes
  // soon. Bad rows are passed over: the second pass reports them in their turn. Throws InputError.
  void take(RowReader& reader, RowSampler& sampler, size_t most_bytes, bool skip_bad_rows);
};

void Sample::take(RowReader& reader, RowSampler& sampler, size_t most_bytes, bool skip_bad_rows) {
  // A file of nothing but bad rows should fail at once.
  constexpr int max_bad_rows = 100;
  int bad_rows = 0;
  const auto note_fault = [&](const std::string& fault) {
    ++bad_rows;
    if (++rows == 1) first_fault = reader.place() + ": " + fault;
  };
  while (reader.position() < most_bytes && bad_rows < max_bad_rows) {
    try {
      if (const auto row = reader.take()) {
        if (sampler.observe(*row, reader.split())) ++rows;
        continue;
      }
    } catch (const LongRow& fault) {
      note_fault(fault.what());
      break;
    } catch (const BadRow& fault) {
      if (dynamic_cast<const SeveralRows*>(&fault) && reader.divide_line()) continue;
      if (!skip_bad_rows) note_fault(fault.what());
      if (skip_bad_rows && dynamic_cast<const BadQuote*>(&fault)) reader.keep_first_line();
      continue;
    }
    if (reader.end() == EndReason::failed) note_fault(reader.decoded().fault());
    if (reader.end() || !(rows == 0 ? reader.fill(never) : reader.fill_soon())) break;
  }
  bytes += reader.position();
  const bool all_taken =
      reader.end() && (reader.position() < most_bytes || reader.remainder().empty());
  whole = whole && (all_taken || bad_rows > 0);
}

}  // namespace

SampledSchema sample_schema(SplitCursor& splits, const ReadOptions& options, FormatChoice& formats,
                            ColumnSurvey& survey, Findings& findings) {
  const size_t most_bytes = options.infer ? sample_bytes : least_sample_bytes;
  const bool is_collection = splits.input().is_collection();
  std::unique_ptr<RowSampler> sampler;
  Sample sample;
  for (size_t split = 0, count = splits.count(); split < count && !splits.ends_at_once(); ++split) {
    splits.open(split, /*sampling=*/true);
    RowReader& rows = splits.rows();
    const RowFormat& format = *rows.dialect().format;
    // An empty split says nothing of the format.
    const bool is_empty = rows.end() && trim(rows.remainder()).empty();
    if (!sampler && (!is_empty || split + 1 == count)) {
      formats.settle(format);
      sampler = format.make_sampler(options, survey);
    }
    if (sampler && (options.infer || format.traits().samples_listed_columns)) {
      sampler->begin_split(rows.dialect(), !is_collection);
      const size_t bytes_left = most_bytes - std::min<size_t>(sample.bytes, most_bytes);
      sample.take(rows, *sampler, std::max(bytes_left, least_sample_bytes), options.skip_bad_rows);
    }
    survey.end_file(rows.dialect().delimiter);
    findings.warn_of_guesses(splits);
    if (!is_empty) findings.record(splits);
  }
  const std::vector<Field> listed = formats.known_or_assumed().listed_fields(options.columns);
  if (splits.ends_at_once()) return {{listed, options.infer}};
  if (options.infer && sample.rows == 0 && !sample.whole)
    throw InputError(fmt::format("the first {} MiB hold no row", sample_bytes >> 20));
  if (is_collection) splits.open(0, /*sampling=*/true);
  splits.rows().rewind();

  auto fields = sampler->fields(sample.whole && options.infer);
  survey.warn_of_doubts(options.infer && fields ? *fields : options.columns);
  if (!options.infer) return {{listed}};
  // If the first row is bad the columns may be wrong too. With any name allowed, the user hears
  // of that row, and not of some column that the query cannot find.
  if (!fields || sample.first_fault) return {{fields.value_or(listed), true}, sample.first_fault};

  const bool is_short =
      !sample.whole && !splits.input().seekable() && sample.rows < few_sampled_rows;
  return {schema_of_sample(*fields, *formats.known(), survey, sample.whole, is_short), std::nullopt,
          is_short ? std::optional(sample.rows) : std::nullopt};
}

Schema schema_of_sample(std::vector<Field> fields, const RowFormat& format,
                        const ColumnSurvey& survey, bool whole, bool is_short) {
  survey.mark_tentative(fields, whole, is_short);
  return {.fields = std::move(fields),
          .may_grow = is_short && format.traits().names_columns_in_rows};
}

}  // namespace swell
