// One place in a Document, which may be empty. Each accessor gives the value as the type that it
// names, or throws a UsageError with the file, the JSON path, what was found and what was expected.
#pragma once

#include <cfloat>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "plan/settings/document.hpp"
#include "transport/core/instant.hpp"
#include "transport/net/address.hpp"

namespace swell {

class Setting {
 public:
  using Names = std::vector<std::string>;

  explicit Setting(const Document& document);

  explicit operator bool() const { return value_ != nullptr; }
  bool is_text() const;
  bool is_list() const;
  bool is_false() const;
  // The last key of its path.
  const std::string& key() const { return key_; }
  const std::string& path() const { return path_; }
  bool is_in_script() const { return document_->is_script(); }
  const Caller* caller() const { return document_->caller(); }
  // What the document's expressions may name: its `params`, and its caller's functions.
  expr::Externals externals() const;
  // "query.json: operators.fast"
  std::string label() const;
  [[noreturn]] void refuse(const std::string& message) const;
  // Refuses with what was found.
  [[noreturn]] void expected(const std::string& what) const;

  // These calls are for an object; an empty place counts as an empty object.
  Setting operator[](const std::string& key) const;
  std::vector<Setting> members() const;
  // Refuses every other key.
  void allow(const Names& keys) const;

  // The items of a list, which must not be empty.
  std::vector<Setting> items() const;

  // One text, or a list of any number. None for an empty place.
  std::vector<std::string> texts() const;
  // The value, of any type. The place must not be empty.
  const Json& json() const { return *value_; }
  std::string text() const;
  // One of `choices`.
  std::string choice(const Names& choices) const;
  bool boolean() const;
  // False for an empty place.
  bool is_true() const { return *this && boolean(); }
  double number(double least = -DBL_MAX, double most = DBL_MAX) const;
  uint64_t integer(uint64_t least = 0, uint64_t most = UINT64_MAX) const;
  int64_t signed_integer() const;
  // Such as "10ms".
  Duration duration(Duration least = {}) const;
  // A number of bytes, or such as "64KiB".
  size_t size(size_t least = 0, size_t most = SIZE_MAX) const;
  // "HOST:PORT".
  Address address() const;
  // Relative to the document, or to the working directory if it came from --set.
  std::filesystem::path file() const;

 private:
  Setting(const Setting& parent, const Json* value, const std::string& step, std::string key);

  Setting member(const std::string& key, const Json* value) const;

  std::shared_ptr<const Document> document_;  // Shared, so that a setting may be kept.
  const Json* value_;
  std::string path_;
  std::string key_;
};

// Such as "10ms", up to 100 years.
std::optional<Duration> parse_duration(std::string_view text);

// Every kind of document may state its `version`, and there is only one so far.
void check_version(const Setting& root);

}  // namespace swell
