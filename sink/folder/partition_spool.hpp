// Sorts rows by their partition, in bounded memory and with one descriptor. What does not fit in
// memory goes to a file with no name, in the temporary folder.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/layout.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

// A frame is a length and so many bytes.
inline void append_frame(std::string& out, Text bytes) {
  const auto length = static_cast<uint32_t>(bytes.size());
  out.append(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
}

// Nothing if the first of `frames` is not whole.
inline std::optional<Text> take_frame(Text& frames) {
  uint32_t length = 0;
  if (frames.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, frames.data(), sizeof length);
  if (frames.size() - sizeof length < length) return std::nullopt;
  return std::exchange(frames, frames.substr(sizeof length + length)).substr(sizeof length, length);
}

// Its calls may throw std::system_error.
class PartitionSpool {
 public:
  void add(Text partition, Text row);

  size_t bytes() const { return bytes_; }
  size_t largest() const { return largest_; }  // The bytes of one partition.

  // Gives each partition's rows together and in their order, as runs of frames.
  void read(const std::function<void(const std::string& partition, Text frames)>& take) const;

 private:
  struct Partition {
    std::vector<std::pair<off_t, size_t>> spilled;
    std::string held;
    size_t bytes = 0;
  };

  void spill();

  std::map<std::string, Partition, std::less<>> partitions_;
  size_t bytes_ = 0;
  size_t largest_ = 0;
  size_t held_ = 0;
  Descriptor file_;
  off_t file_end_ = 0;
};

}  // namespace swell
