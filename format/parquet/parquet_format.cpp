#include "format/parquet/parquet_format.hpp"

#include "format/arrow/arrow_builder.hpp"
#include "format/parquet/arrow_readers.hpp"
#include "transport/core/module_loader.hpp"

namespace swell {
namespace {

class ArrowWriter final : public RowWriter {
 public:
  ArrowWriter(const Schema& schema, ArrowEncoding encoding, Compression compression)
      : is_stream_(encoding == ArrowEncoding::ipc), rows_(schema) {
    constexpr std::array codecs{"uncompressed", "gzip", "zstd", "snappy"};  // By Compression.
    output_ = arrow_library().make_output(encoding, rows_.schema(),
                                          codecs.at(static_cast<size_t>(compression)));
  }

  void append(std::string& out, std::span<const Column> columns, size_t row) override {
    constexpr int64_t batch_rows = 8192;
    constexpr size_t batch_bytes = size_t{4} << 20;
    rows_.append(columns, row);
    if (rows_.rows() == batch_rows || (rows_.rows() % 16 == 0 && rows_.bytes() >= batch_bytes))
      output_->write(rows_.finish(), out);
  }

  void flush(std::string& out) override {
    if (is_stream_ && rows_.rows() > 0) output_->write(rows_.finish(), out);
  }

  std::string trailer() override {
    std::string out;
    if (rows_.rows() > 0) output_->write(rows_.finish(), out);
    output_->finish(out);
    return out;
  }

 private:
  bool is_stream_;
  ArrowBuilder rows_;
  std::unique_ptr<ArrowOutput> output_;
};

class ArrowFormat final : public Format {
 public:
  ArrowFormat(ArrowEncoding encoding, Compression compression)
      : encoding_(encoding), compression_(compression) {}

  std::string_view name() const override { return is_parquet() ? "parquet" : "arrow"; }
  std::vector<std::string_view> extensions() const override {
    if (is_parquet()) return {".parquet"};
    return {".arrow", ".arrows", ".feather"};
  }

  std::unique_ptr<BatchReader> make_reader(Connector& connector,
                                           ReadOptions options) const override {
    if (connector.is_seekable_by_name())
      return make_arrow_file_reader(dynamic_cast<PullConnector&>(connector), encoding_,
                                    std::move(options));
    if (is_parquet())
      throw QueryError("format", "Parquet is read from its end, so it must be a file, and " +
                                     connector.name() + " is not");
    return make_arrow_feed_reader(connector, std::move(options));
  }

  std::unique_ptr<RowWriter> make_writer(const Schema& schema) const override {
    return std::make_unique<ArrowWriter>(schema, encoding_, compression_);
  }

 private:
  bool is_parquet() const { return encoding_ == ArrowEncoding::parquet; }

  ArrowEncoding encoding_;
  Compression compression_;
};

}  // namespace

// The libraries of Apache's wheel have an OpenSSL and a simdjson of their own.
const ArrowModule& arrow_library() {
  static const ArrowModule& library = load_module<ArrowModule>(
      {.name = arrow_module_name,
       .package = "libsnappy1v5, and keep libarrow and libparquet beside the module",
       .build_package = "Apache Arrow, which scripts/fetch-arrow gets from PyPI,",
       .binds_deeply = true});
  return library;
}

FormatPtr make_arrow_format(ArrowEncoding encoding, Compression compression) {
  return std::make_shared<ArrowFormat>(encoding, compression);
}

}  // namespace swell
