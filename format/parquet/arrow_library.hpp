// Parquet and Arrow's IPC, through the module that holds Apache's libraries. Columns cross to and
// from it only by Arrow's C data interface. Its calls throw std::runtime_error.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/arrow/c_data.hpp"

namespace swell {

inline constexpr const char* arrow_module_name = "arrow";

enum class ArrowEncoding : uint8_t { parquet, ipc };

struct RandomInput {
  uint64_t size;
  // Fills `room`, or throws.
  std::function<void(uint64_t offset, std::span<char> room)> read;
};

// Its rows are in groups, which can be read apart. An array that it gives is a struct of columns.
class ArrowFile {
 public:
  virtual ~ArrowFile() = default;

  virtual OwnedSchema schema() = 0;
  virtual size_t groups() const = 0;
  // An array of the column's type with its least and greatest value, if the file says.
  virtual OwnedArray range_of(size_t group, size_t column) = 0;
  // `columns` rise.
  virtual void begin(size_t group, const std::vector<size_t>& columns) = 0;
  // Empty at the end of the group.
  virtual OwnedArray next() = 0;
};

// Decodes a stream of IPC as its bytes come.
class ArrowFeed {
 public:
  virtual ~ArrowFeed() = default;

  virtual void add(std::string_view bytes) = 0;
  // Each is empty until enough has come.
  virtual OwnedSchema schema() = 0;
  virtual OwnedArray next() = 0;
  virtual bool has_ended() const = 0;
};

class ArrowOutput {
 public:
  virtual ~ArrowOutput() = default;

  // Each appends to `out` any bytes that are ready.
  virtual void write(OwnedArray rows, std::string& out) = 0;
  virtual void finish(std::string& out) = 0;
};

struct ArrowModule {
  const char* version;
  std::unique_ptr<ArrowFile> (*open)(ArrowEncoding encoding, RandomInput input);
  std::unique_ptr<ArrowFeed> (*make_feed)();
  // `codec` is "uncompressed", "snappy", "gzip" or "zstd".
  std::unique_ptr<ArrowOutput> (*make_output)(ArrowEncoding encoding, OwnedSchema schema,
                                              const std::string& codec);
};

// Throws Unavailable.
const ArrowModule& arrow_library();

}  // namespace swell
