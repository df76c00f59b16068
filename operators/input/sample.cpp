#include "operators/input/sample.hpp"

#include <algorithm>

#include "operators/input/input_error.hpp"

namespace swell {
namespace {

// For a pipe, both counted from its first row.
constexpr std::chrono::milliseconds longest_pause{200};
constexpr std::chrono::seconds longest_sample{1};

// A file of nothing but bad rows should fail at once.
constexpr int max_bad_rows = 100;

}  // namespace

Sample take_sample(const ByteStream& stream, RowReader& rows, RowSampler& sampler, size_t most_rows,
                   bool skip_bad_rows) {
  Sample sample;
  int bad_rows = 0;
  Instant limit = never;
  const auto note_row = [&](const BadRow* fault) {
    if (fault) ++bad_rows;
    if (++sample.rows > 1) return;
    if (fault) sample.first_fault = rows.place() + ": " + fault->what();
    if (!stream.seekable()) limit = Clock::now() + longest_sample;
  };

  while (rows.position() < sample_bytes && sample.rows < most_rows && bad_rows < max_bad_rows) {
    try {
      if (const auto row = rows.take()) {
        sampler.set_origin(rows.origin());
        if (sampler.observe(*row)) note_row(nullptr);
        continue;
      }
    } catch (const LongRow& fault) {
      note_row(&fault);
      break;
    } catch (const BadRow& fault) {
      if (!skip_bad_rows) note_row(&fault);
      if (skip_bad_rows && dynamic_cast<const BadQuote*>(&fault)) rows.keep_first_line();
      continue;
    }
    sample.whole = stream.end().has_value();
    const Instant now = Clock::now();
    if (sample.whole || now >= limit) break;
    if (!rows.fill(limit == never ? never : std::min(limit, now + longest_pause))) break;
  }
  sample.whole = sample.whole || bad_rows > 0;
  return sample;
}

}  // namespace swell
