#include "plan/settings/strict_json.hpp"

#include <unordered_set>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/limits.hpp"
#include "data/suggestion.hpp"

namespace swell {
namespace {

// Builds the tree itself, since the library's builder keeps the last of two equal keys, and takes
// quadratic time over a large ordered object.
class Builder final : public Json::json_sax_t {
 public:
  explicit Builder(Json& root) : root_(root) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(Json::binary_t& value) override { return add(std::move(value)); }

  bool start_object(size_t /*size*/) override { return open(Json::object()); }
  bool start_array(size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& key) override {
    open_.back().key = key;
    if (!open_.back().keys.insert(key).second) {
      throw UsageError(fmt::format("{}: the key {} is repeated", path(), quote(key)));
    }
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    constexpr size_t max_length = 300;
    const std::string_view what = error.what();
    throw UsageError(std::string(what.substr(what.find("] ") + 2, max_length)));
  }

 private:
  struct Container {
    Json* value;
    std::string key = {};
    std::unordered_set<std::string> keys = {};
  };

  Json& place(Json value) {
    if (open_.empty()) return root_ = std::move(value);
    Json& parent = *open_.back().value;
    if (parent.is_array()) return parent.emplace_back(std::move(value));
    return parent.get_ref<Json::object_t&>()
        .emplace_back(open_.back().key, std::move(value))
        .second;
  }

  bool add(Json value) {
    place(std::move(value));
    return true;
  }

  bool open(Json container) {
    if (open_.size() == max_nesting) {
      throw UsageError(fmt::format("it is nested deeper than the limit of {}", max_nesting));
    }
    open_.push_back({&place(std::move(container))});
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string path() const {
    std::string path;
    for (const Container& container : open_) {
      path += container.value->is_array() ? fmt::format("[{}]", container.value->size() - 1)
                                          : (path.empty() ? "" : ".") + container.key;
    }
    return path;
  }

  Json& root_;
  std::vector<Container> open_;
};

}  // namespace

Json parse_strict_json(std::string_view text) {
  Json root;
  Builder builder(root);
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return root;
}

}  // namespace swell
