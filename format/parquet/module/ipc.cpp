// Reads Arrow's IPC, as a stream or as the file that is also called Feather. Its buffers are used
// as they come, so each batch is checked in full.
#include <arrow/ipc/reader.h>

#include <deque>

#include "format/parquet/module/arrow_module.hpp"

namespace swell {
namespace {

arrow::ipc::IpcReadOptions ipc_options() {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  return options;
}

struct Arrivals final : arrow::ipc::Listener {
  arrow::Status OnSchemaDecoded(std::shared_ptr<arrow::Schema> decoded) override {
    schema = std::move(decoded);
    return arrow::Status::OK();
  }
  arrow::Status OnRecordBatchDecoded(std::shared_ptr<arrow::RecordBatch> batch) override {
    ARROW_RETURN_NOT_OK(batch->ValidateFull());
    batches.push_back(std::move(batch));
    return arrow::Status::OK();
  }
  arrow::Status OnEOS() override {
    has_ended = true;
    return arrow::Status::OK();
  }

  std::shared_ptr<arrow::Schema> schema;
  std::deque<std::shared_ptr<arrow::RecordBatch>> batches;
  bool has_ended = false;
};

class IpcFeed final : public ArrowFeed {
 public:
  // A byte at a time would be enough to tell that more follows the end, but pieces do as well.
  void add(std::string_view bytes) override {
    constexpr int64_t max_message_bytes = int64_t{1} << 30;
    while (!bytes.empty()) {
      if (arrivals_->has_ended) throw std::runtime_error("more follows the end of the stream");
      const int64_t needed = decoder_.next_required_size();
      if (needed > max_message_bytes)
        throw std::runtime_error("it is no stream of IPC, or has a batch past the limit of 1 GiB");
      const std::string_view piece =
          bytes.substr(0, static_cast<size_t>(std::max<int64_t>(needed, 1)));
      check(decoder_.Consume(arrow::Buffer::FromString(std::string(piece))));
      bytes.remove_prefix(piece.size());
    }
  }

  OwnedSchema schema() override {
    return arrivals_->schema ? exported(*arrivals_->schema) : OwnedSchema();
  }
  OwnedArray next() override { return exported(take()); }
  bool has_ended() const override { return arrivals_->has_ended; }

  const std::shared_ptr<arrow::Schema>& own_schema() const { return arrivals_->schema; }
  std::shared_ptr<arrow::RecordBatch> take() {
    if (arrivals_->batches.empty()) return nullptr;
    auto batch = std::move(arrivals_->batches.front());
    arrivals_->batches.pop_front();
    return batch;
  }

 private:
  std::shared_ptr<Arrivals> arrivals_ = std::make_shared<Arrivals>();
  arrow::ipc::StreamDecoder decoder_{arrivals_, ipc_options()};
};

// All its rows are one group.
class IpcFile final : public ArrowFile {
 public:
  explicit IpcFile(std::shared_ptr<arrow::io::RandomAccessFile> file) : file_(std::move(file)) {
    if (checked(file_->Read(6))->ToString() == "ARROW1") {
      indexed_ = checked(arrow::ipc::RecordBatchFileReader::Open(file_, ipc_options()));
      return;
    }
    check(file_->Seek(0));
    while (!feed_.own_schema()) read_more(1 << 16);
  }

  OwnedSchema schema() override {
    return indexed_ ? exported(*indexed_->schema()) : feed_.schema();
  }
  size_t groups() const override { return 1; }
  OwnedArray range_of(size_t /*group*/, size_t /*column*/) override { return {}; }
  void begin(size_t /*group*/, const std::vector<size_t>& columns) override {
    for (const size_t column : columns) columns_.push_back(static_cast<int>(column));
  }

  OwnedArray next() override {
    std::shared_ptr<arrow::RecordBatch> batch;
    if (indexed_ && taken_ < indexed_->num_record_batches()) {
      batch = checked(indexed_->ReadRecordBatch(taken_++));
      check(batch->ValidateFull());
    }
    while (!indexed_ && !(batch = feed_.take()) && !feed_.has_ended()) read_more(4 << 20);
    return exported(batch ? checked(batch->SelectColumns(columns_)) : batch);
  }

 private:
  void read_more(int64_t most) {
    const auto bytes = checked(file_->Read(most));
    if (bytes->size() == 0) throw std::runtime_error("it ends before the mark of its end");
    feed_.add(std::string_view(*bytes));
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> indexed_;
  int taken_ = 0;
  IpcFeed feed_;
  std::vector<int> columns_;
};

}  // namespace

std::unique_ptr<ArrowFile> open_ipc(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  return std::make_unique<IpcFile>(file);
}

std::unique_ptr<ArrowFeed> make_feed() { return std::make_unique<IpcFeed>(); }

}  // namespace swell
