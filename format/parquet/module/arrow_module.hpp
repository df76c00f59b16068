// What the files of the module share.
#pragma once

#include <arrow/api.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>

#include <stdexcept>

#include "format/parquet/arrow_library.hpp"

namespace swell {

inline void check(const arrow::Status& status) {
  if (!status.ok())
    throw std::runtime_error(status.message().substr(0, status.message().find('\n')));
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

inline OwnedSchema exported(const arrow::Schema& schema) {
  OwnedSchema out;
  check(arrow::ExportSchema(schema, &out));
  return out;
}

inline OwnedArray exported(const std::shared_ptr<arrow::RecordBatch>& batch) {
  OwnedArray out;
  if (batch) check(arrow::ExportRecordBatch(*batch, &out));
  return out;
}

std::unique_ptr<ArrowFile> open_parquet(const std::shared_ptr<arrow::io::RandomAccessFile>& file);
std::unique_ptr<ArrowFile> open_ipc(const std::shared_ptr<arrow::io::RandomAccessFile>& file);
std::unique_ptr<ArrowFeed> make_feed();
std::unique_ptr<ArrowOutput> make_output(ArrowEncoding encoding, OwnedSchema schema,
                                         const std::string& codec);

}  // namespace swell
