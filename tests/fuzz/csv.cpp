// Any bytes, taken for CSV, are refused with a reason or give rows. The first byte picks the
// options.
#include <sys/mman.h>
#include <unistd.h>

#include "data/error.hpp"
#include "format/bytes/characters.hpp"
#include "format/csv/csv_format.hpp"
#include "format/json/json_format.hpp"
#include "source/file/file_source.hpp"
#include "transport/core/descriptor.hpp"
#include "transport/core/invariant.hpp"
#include "transport/core/log.hpp"

namespace swell::fuzz {
namespace {

ReadOptions options_from(uint8_t bits) {
  CsvOptions csv{.pad_short_rows = (bits & 2) != 0};
  if (bits & 8) csv.header = false;
  if (bits & 128) csv.delimiter = " ";
  ReadOptions options{.candidates = {make_json_format(), make_csv_format(csv)},
                      .skip_bad_rows = (bits & 1) != 0};
  if (bits & 4) options.format = options.candidates.back();
  if (bits & 16) options.columns = {{"a", TypeId::float64}, {"b", TypeId::timestamp}};
  if (bits & 32) options.skip_lines = 1;
  if (bits & 64)
    options.conventions = {DecimalMark::comma, {{"-"}}, {"%d/%m/%y %H:%M", "Europe/Oslo"}};
  return options;
}

void check_text(const Batch& batch) {
  for (const Column& column : batch.columns) {
    for (uint32_t i = 0; column.layout == Layout::text && i < batch.size(); ++i)
      ensure(is_utf8(column.text(batch.rows[i])), "all text is UTF-8");
  }
}

void read(const std::string& path, uint8_t bits) try {
  const auto source = make_file_source(path, options_from(bits));
  ensure(is_utf8(source->open().findings), "the names are UTF-8");
  for (Pulled pulled; !std::holds_alternative<EndReason>(pulled = source->pull({}));) {
    ensure(!std::holds_alternative<Pending>(pulled), "a file never makes its reader wait");
    check_text(std::holds_alternative<SideOutput>(pulled) ? std::get<SideOutput>(pulled).batch
                                                          : std::get<Batch>(pulled));
  }
} catch (const QueryError&) {
  return;
} catch (const RowError&) {
  return;
}

}  // namespace
}  // namespace swell::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  swell::set_log_level(swell::LogLevel::off);
  const swell::Descriptor file(memfd_create("input", 0));
  if (size > 0 && write(file.get(), data + 1, size - 1) >= 0)
    swell::fuzz::read("/proc/self/fd/" + std::to_string(file.get()), data[0]);
  return 0;
}
