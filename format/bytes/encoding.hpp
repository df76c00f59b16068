// Turns the bytes of a file or a feed into UTF-8.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "transport/core/bytes.hpp"

namespace swell {

// `start` is the first four bytes of the input. The result is a name that iconv knows.
std::string choose_encoding(const std::optional<std::string>& stated, std::string_view start,
                            std::string_view sample);

// Throws QueryError unless the name is an encoding's.
void check_encoding(const std::string& name);

// ASCII is the same in both encodings that a sample decides between, so the sample is the first
// piece that holds anything else. What is no character of the encoding becomes a byte that is not
// UTF-8 either, and so makes a bad row.
class TextDecoder {
 public:
  // True if the input that the sample is from has a format that spreadsheets save.
  using MayBeWindows = std::function<bool(std::string_view sample)>;

  explicit TextDecoder(std::optional<std::string> stated, MayBeWindows may_be_windows = {})
      : stated_(std::move(stated)), may_be_windows_(std::move(may_be_windows)) {}

  // The text of the next piece, with no byte-order mark. It is `bytes` itself, or else is valid
  // until the next call. A character that is not whole yet is held back.
  std::string_view decode(std::string_view bytes, bool at_end);

  bool wants_sample() const { return !stated_ && !is_chosen_; }
  const std::string& encoding() const { return encoding_; }
  bool is_a_guess() const { return !stated_ && encoding_ == "windows-1252"; }

  void save(ByteWriter& out) const;
  void load(ByteReader& in);

 private:
  void choose(std::string_view sample);
  void convert(bool at_end);

  std::optional<std::string> stated_;
  MayBeWindows may_be_windows_;
  std::string start_;
  std::string encoding_ = "utf-8";
  bool is_chosen_ = false;
  std::shared_ptr<void> converter_;  // Null for UTF-8.
  size_t unit_bytes_ = 1;
  std::string held_;
  std::string text_;
  bool has_given_text_ = false;
};

}  // namespace swell
