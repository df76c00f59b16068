// Small batches for the tests of sinks.
#pragma once

#include <string>
#include <vector>

#include "engine/graph/sink.hpp"

namespace swell {

// The buffers of a column of text.
class Texts {
 public:
  explicit Texts(const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      text_ += value;
      offsets_.push_back(static_cast<uint32_t>(text_.size()));
    }
  }

  Column column() const { return {Layout::text, text_.data(), nullptr, offsets_.data()}; }

 private:
  std::string text_;
  std::vector<uint32_t> offsets_{0};
};

// Binds `sink` to one column of strings, and opens it.
inline void open_strings(Sink& sink, const std::string& name = "a") {
  sink.bind({{{name, TypeId::string}}});
  sink.open();
}

inline void write_strings(Sink& sink, const std::vector<std::string>& values) {
  const Texts texts(values);
  const Column column = texts.column();
  sink.write({{&column, 1}, Selection::all(static_cast<uint32_t>(values.size()))}, {});
  sink.flush();
}

}  // namespace swell
