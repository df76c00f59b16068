// Writes Parquet, or a stream of IPC.
#include <arrow/ipc/writer.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>

#include "format/parquet/module/arrow_module.hpp"

namespace swell {
namespace {

constexpr int64_t rows_per_group = 128 << 10;
constexpr int64_t bytes_per_group = 64 << 20;

struct ReadyBytes final : arrow::io::OutputStream {
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override { return written; }
  arrow::Status Write(const void* data, int64_t count) override {
    bytes.append(static_cast<const char*>(data), static_cast<size_t>(count));
    written += count;
    return arrow::Status::OK();
  }
  using OutputStream::Write;

  std::string bytes;
  int64_t written = 0;
};

class Output final : public ArrowOutput {
 public:
  Output(ArrowEncoding encoding, OwnedSchema schema, const std::string& codec)
      : schema_(checked(arrow::ImportSchema(&schema))) {
    const auto compression = checked(arrow::util::Codec::GetCompressionType(codec));
    if (encoding == ArrowEncoding::ipc) {
      auto options = arrow::ipc::IpcWriteOptions::Defaults();
      options.use_threads = false;
      options.codec = checked(arrow::util::Codec::Create(compression));
      stream_ = checked(arrow::ipc::MakeStreamWriter(ready_, schema_, options));
      return;
    }
    parquet::WriterProperties::Builder pages;
    pages.compression(compression)
        ->max_row_group_length(rows_per_group)
        ->enable_page_checksum()
        ->enable_store_decimal_as_integer();
    file_ = checked(parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), ready_,
                                                     pages.build()));
  }

  void write(OwnedArray rows, std::string& out) override {
    const auto batch = checked(arrow::ImportRecordBatch(&rows, schema_));
    if (file_ && group_bytes_ >= bytes_per_group) {
      check(file_->NewBufferedRowGroup());
      group_bytes_ = 0;
    }
    const int64_t before = ready_->written;
    check(file_ ? file_->WriteRecordBatch(*batch) : stream_->WriteRecordBatch(*batch));
    group_bytes_ =
        (ready_->written > before ? 0 : group_bytes_) + arrow::util::TotalBufferSize(*batch);
    out += std::exchange(ready_->bytes, {});
  }

  void finish(std::string& out) override {
    check(file_ ? file_->Close() : stream_->Close());
    out += std::exchange(ready_->bytes, {});
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<ReadyBytes> ready_ = std::make_shared<ReadyBytes>();
  std::unique_ptr<parquet::arrow::FileWriter> file_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> stream_;
  int64_t group_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ArrowOutput> make_output(ArrowEncoding encoding, OwnedSchema schema,
                                         const std::string& codec) {
  return std::make_unique<Output>(encoding, std::move(schema), codec);
}

}  // namespace swell
