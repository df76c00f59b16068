#include "operators/input/sample.hpp"

#include "operators/input/input_error.hpp"

namespace swell {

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
        sampler.set_origin(reader.origin());
        if (sampler.observe(*row)) ++rows;
        continue;
      }
    } catch (const LongRow& fault) {
      note_fault(fault.what());
      break;
    } catch (const BadRow& fault) {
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

}  // namespace swell
