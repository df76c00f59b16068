#include "operators/input/bad_rows.hpp"

#include <spdlog/spdlog.h>
#include <utf8proc.h>

namespace swell {
namespace {

std::string as_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                         std::ssize(text), &character);
    valid += length > 0 ? text.substr(0, static_cast<size_t>(length)) : "\uFFFD";
    text.remove_prefix(length > 0 ? static_cast<size_t>(length) : 1);
  }
  return valid;
}

}  // namespace

BadRows::BadRows(std::string source) : source_(std::move(source)), builder_(schema().fields, {}) {}

Schema BadRows::schema() {
  return {{{"line", Type::int64}, {"error", Type::string}, {"text", Type::string}}};
}

void BadRows::add(const Row& row, const std::string& error) {
  if (count() == 0) {
    spdlog::warn(
        "sources.{0}: {1}: {2}; it is skipped, and later bad rows are only counted and sent on "
        "{0}.errors",
        source_, row.place(), error);
  }
  count_.add();
  const std::string line = std::to_string(row.line);
  const std::string reason = as_utf8(row.several ? std::string(row.input) + ": " + error : error);
  const std::string text = as_utf8(row.text);
  builder_.add(std::array<Cell, 3>{
      {{line, Cell::Kind::number}, {reason, Cell::Kind::string}, {text, Cell::Kind::string}}});
}

}  // namespace swell
