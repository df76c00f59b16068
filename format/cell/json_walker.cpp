#include "format/cell/json_walker.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>
#include <simdjson.h>

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/bytes/read_buffer.hpp"
#include "format/cell/json_mending.hpp"

namespace swell {
namespace {

namespace ondemand = simdjson::ondemand;
using Kind = Cell::Kind;

static_assert(read_padding >= simdjson::SIMDJSON_PADDING);

// simdjson would check a number only by converting it, and refuses those that are merely large.
bool is_json_number(std::string_view text) {
  const auto skip = [&](char c) {
    const bool found = text.starts_with(c);
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto digits = [&] {
    const size_t before = text.size();
    while (!text.empty() && is_digit(text[0])) text.remove_prefix(1);
    return text.size() < before;
  };
  skip('-');
  if (!skip('0') && !digits()) return false;
  if (skip('.') && !digits()) return false;
  if (skip('e') || skip('E')) {
    if (!skip('+')) skip('-');
    if (!digits()) return false;
  }
  return text.empty();
}

Kind kind_of_word(std::string_view word) {
  using namespace std::string_view_literals;
  if (is_json_number(word)) return Kind::number;
  if (word == "null"sv) return Kind::null;
  if (word == "true"sv || word == "false"sv) return Kind::boolean;
  throw BadRow(fmt::format("expected a JSON value, found {}", quote(word)));
}

[[noreturn]] void refuse_depth() {
  throw BadRow(fmt::format("JSON is nested deeper than the limit of {}", max_nesting));
}

// `fault` is where parsing stopped, if it is known.
std::string describe_invalid(std::string_view row, const char* fault) {
  if (!is_utf8(row))
    return fmt::format(R"({} is not UTF-8; if the input is in another, set "encoding")",
                       quote(row));
  const auto count = [row](char c) { return std::ranges::count(row, c); };
  if (count('[') + count('{') - count(']') - count('}') > std::ptrdiff_t{max_nesting})
    refuse_depth();
  std::string hint;
  if (row.starts_with('[')) {
    hint = "; an array of rows is not read unless it is the whole input, and holds objects";
  } else if (row.starts_with('{') && !row.ends_with('}')) {
    hint = count('\n') > 0 ? "; it is never closed"
                           : "; where the first one does, an object must begin and end on the same "
                             "line, with nothing after it";
  } else if (!row.starts_with('{')) {
    hint =
        R"(; lines above the first row can be left out with "skip_lines", and CSV may need "format")";
  } else if (fault && fault != row.data()) {
    hint = fmt::format("; it goes wrong near byte {}", fault - row.data() + 1);
  }
  return fmt::format("expected one valid JSON object, found {}{}", quote(row), hint);
}

}  // namespace

// On Demand parsing keeps each value's spelling, but checks only what is visited. So the walk
// visits everything.
class JsonWalker::Walk {
 public:
  explicit Walk(KeyTree* keys) : keys_(keys) {}

  std::span<const JsonMember> row(std::string_view text) {
    // A writer whose last row needed mending is likely to go on, and an exception costs more.
    if (!mends_) {
      try {
        return valid_row(text);
      } catch (const BadRow&) {
        if (!mend_json(text, padded_)) throw;
      }
    }
    mends_ = mend_json(text, padded_);
    const size_t length = padded_.size();
    return valid_row({padded_.append(read_padding, ' ').data(), length});
  }

  bool is_value(std::string_view text) try {
    has_escapes_ = true;
    // As the one element of an array, a scalar needs no treatment of its own.
    padded_.assign("[").append(text).append("]").append(read_padding, ' ');
    return begin({padded_.data(), text.size() + 2}) && visit(document_.get_array(), 0) == 1 &&
           !location();
  } catch (const simdjson::simdjson_error&) {
    return false;
  } catch (const BadRow&) {
    return false;
  }

 private:
  std::span<const JsonMember> valid_row(std::string_view text) {
    row_start_ = visits_ + 1;
    has_repeats_ = false;
    members_.clear();
    has_escapes_ = text.find('\\') != text.npos;
    if (!begin(text)) throw BadRow(describe_invalid(text, nullptr));
    try {
      visit(document_.get_object(), &keys_->root(), 1);
    } catch (const simdjson::simdjson_error&) {
      throw BadRow(describe_invalid(text, location()));
    }
    if (location()) throw SeveralRows("more follows the JSON object in " + quote(text));
    if (has_repeats_) drop_replaced();
    return members_;
  }

  // The last value of a repeated key wins, and takes the place of all that lay under the others.
  void drop_replaced() {
    std::erase_if(members_, [](const JsonMember& member) {
      const JsonKey* key = member.key;
      while (key && key->last_visit <= member.visit) key = key->parent;
      return key != nullptr;
    });
  }

  bool begin(std::string_view text) {
    return parser_.iterate(text.data(), text.size(), text.size() + read_padding).get(document_) ==
           simdjson::SUCCESS;
  }

  // The start of the next token; null at the end.
  const char* location() {
    const char* next = nullptr;
    return document_.current_location().get(next) == simdjson::SUCCESS ? next : nullptr;
  }

  // Without a `parent`, the members are checked and not listed.
  void visit(ondemand::object object, JsonKey* parent, size_t depth) {
    JsonKey* key = nullptr;
    for (ondemand::field field : object) {
      JsonKey* expected = parent && !has_escapes_ ? KeyTree::guess(*parent, key) : nullptr;
      if (expected && expected->is_spelt(field.key().raw())) {
        key = expected;
      } else if (const std::string_view text = field.unescaped_key(); parent) {
        key = keys_->child(*parent, key, text);
      }
      if (key) has_repeats_ |= std::exchange(key->last_visit, ++visits_) >= row_start_;
      visit(field.value(), key, depth);
    }
  }

  size_t visit(ondemand::array array, size_t depth) {
    size_t count = 0;
    for (ondemand::value element : array) {
      visit(element, nullptr, depth);
      ++count;
    }
    return count;
  }

  // `depth` counts the objects and arrays around the value.
  [[gnu::always_inline]] void visit(ondemand::value& value, JsonKey* key, size_t depth) {
    std::string_view written = trim(value.raw_json_token());
    Cell cell;
    if (written.starts_with('"') && !has_escapes_) {
      cell = {{value.get_raw_json_string().value().raw(), written.size() - 2}, Kind::string};
    } else if (written.starts_with('"')) {
      cell = {value.get_string(), Kind::string};
    } else if (written.starts_with('{') || written.starts_with('[')) {
      if (depth == max_nesting) refuse_depth();
      if (written.starts_with('{')) {
        visit(value.get_object(), key && key->opens ? key : nullptr, depth + 1);
      } else {
        visit(value.get_array(), depth + 1);
      }
      const char* first = written.data();
      written = trim({first, document_.current_location().value()});
      cell = {written, Kind::json};
    } else {
      cell = {written, kind_of_word(written)};
    }
    if (key) members_.emplace_back() = {key, cell, written, key->last_visit};
  }

  KeyTree* keys_;
  ondemand::parser parser_;
  ondemand::document document_;
  std::vector<JsonMember> members_;
  uint64_t visits_ = 0;     // Counts the visits to keys, through all rows.
  uint64_t row_start_ = 0;  // The first visit of this row.
  bool has_repeats_ = false;
  bool mends_ = false;
  bool has_escapes_ = false;  // If not, strings are used where they lie.
  std::string padded_;
};

JsonWalker::JsonWalker(KeyTree& keys) : walk_(std::make_unique<Walk>(&keys)) {}

JsonWalker::~JsonWalker() = default;

std::span<const JsonMember> JsonWalker::walk(std::string_view row) { return walk_->row(row); }

bool is_json(std::string_view text) {
  thread_local JsonWalker::Walk walk(nullptr);
  return walk.is_value(text);
}

}  // namespace swell
