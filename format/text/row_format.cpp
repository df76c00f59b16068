#include "format/text/row_format.hpp"

#include "format/text/text_reader.hpp"

namespace swell {

std::unique_ptr<BatchReader> RowFormat::make_reader(Connector& connector,
                                                    ReadOptions options) const {
  return make_text_reader(connector, std::move(options));
}

Dialect RowFormat::dialect_of(const Probe& probe, const ReadOptions& options) const {
  Dialect dialect = find_dialect(probe, options);
  dialect.format = this;
  dialect.comment = options.comment_mark();
  dialect.skip_lines += options.skip_lines.value_or(0);
  if (probe.all_skipped())
    dialect.guesses.insert(dialect.guesses.begin(),
                           {"all_skipped", R"("skip_lines" leaves out every line)"});
  return dialect;
}

std::unique_ptr<RowSplitter> RowFormat::make_splitter(const Dialect& dialect,
                                                      uint64_t first_line) const {
  return std::make_unique<RowSplitter>(dialect, first_line);
}

}  // namespace swell
