#include "plan/settings/setting.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "client/s3/s3_path.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"

namespace swell {
namespace {

constexpr Duration max_duration = std::chrono::years(100);

bool contains(const Setting::Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

// A number followed by one of `units`, as a multiple of the unit that is worth 1.
std::optional<double> quantity(const std::string& text,
                               const std::map<std::string, double>& units) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_float64(std::string_view(text).substr(0, digits));
  const auto unit = units.find(text.substr(digits));
  if (!number || unit == units.end()) return std::nullopt;
  return std::round(*number * unit->second);
}

const std::map<std::string, double>& time_units() {
  static const std::map<std::string, double> units{
      {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
  return units;
}

}  // namespace

Setting::Setting(const Document& document)
    : document_(std::make_shared<Document>(document)), value_(&document.root()) {}

Setting::Setting(const Setting& parent, const Json* value, const std::string& step, std::string key)
    : document_(parent.document_),
      value_(value),
      path_(parent.path_ + step),
      key_(std::move(key)) {}

Setting Setting::member(const std::string& key, const Json* value) const {
  return {*this, value, path_.empty() ? key : "." + key, key};
}

bool Setting::is_text() const { return value_ && value_->is_string(); }
bool Setting::is_list() const { return value_ && value_->is_array(); }

bool Setting::is_false() const { return value_ && *value_ == false; }

expr::Externals Setting::externals() const {
  expr::Externals externals;
  for (const Setting& parameter : Setting(*document_)["params"].members())
    externals.parameters[parameter.key()] = parameter.text();
  if (caller()) externals.functions = caller()->functions;
  return externals;
}

std::string Setting::label() const {
  return document_->file().string() + (document_->is_overridden(path_) ? " (--set)" : "") +
         (path_.empty() ? "" : ": " + path_);
}

void Setting::refuse(const std::string& message) const {
  throw UsageError(label() + ": " + message);
}

void Setting::expected(const std::string& what) const {
  if (!value_) refuse("this key is missing; expected " + what);
  const std::string found = value_->is_object()  ? "an object"
                            : value_->is_array() ? (value_->empty() ? "an empty list" : "a list")
                            : value_->is_string()
                                ? "the string " + quote(value_->get_ref<const std::string&>())
                                : value_->dump();
  refuse(fmt::format("found {}, expected {}", found, what));
}

Setting Setting::operator[](const std::string& key) const {
  if (!value_) return member(key, nullptr);
  if (!value_->is_object()) expected("an object");
  const auto found = value_->find(key);
  return member(key, found == value_->end() ? nullptr : &*found);
}

std::vector<Setting> Setting::members() const {
  std::vector<Setting> members;
  if (!value_) return members;
  if (!value_->is_object()) expected("an object");
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    members.push_back(member(key, &value));
  }
  return members;
}

void Setting::allow(const Names& keys) const {
  for (const Setting& member : members()) {
    const std::string& key = member.key();
    if (contains(keys, key)) continue;
    if (const size_t dot = key.find('.'); contains(keys, key.substr(0, dot))) {
      member.refuse(fmt::format(R"(unknown key; dots show nesting, so write "{}": {{"{}": ...}})",
                                key.substr(0, dot), key.substr(dot + 1)));
    }
    member.refuse(fmt::format("unknown key {}; {}", quote(key), suggest(key, keys)));
  }
}

std::vector<Setting> Setting::items() const {
  if (!is_list() || value_->empty()) expected("a list of one or more");
  std::vector<Setting> items;
  for (const Json& item : *value_) {
    items.push_back({*this, &item, fmt::format("[{}]", items.size()), key_});
  }
  return items;
}

std::vector<std::string> Setting::texts() const {
  if (!value_ || *value_ == Json::array()) return {};
  if (is_text()) return {text()};
  std::vector<std::string> all;
  for (const Setting& item : items()) all.push_back(item.text());
  return all;
}

std::string Setting::text() const {
  if (!is_text() && value_ && value_->is_primitive() && document_->is_overridden(path_))
    expected(fmt::format(R"(a string; --set reads JSON, so write '"{}"')", value_->dump()));
  if (!is_text()) expected("a string");
  return value_->get<std::string>();
}

std::string Setting::choice(const Names& choices) const {
  if (!is_text()) expected(fmt::format("one of '{}'", fmt::join(choices, "', '")));
  std::string chosen = text();
  if (!contains(choices, chosen)) {
    refuse(fmt::format("unknown value {}; {}", quote(chosen), suggest(chosen, choices)));
  }
  return chosen;
}

bool Setting::boolean() const {
  if (!value_ || !value_->is_boolean()) expected("true or false");
  return value_->get<bool>();
}

double Setting::number(double least, double most) const {
  const double number = value_ && value_->is_number() ? value_->get<double>() : std::nan("");
  if (!(number >= least && number <= most)) {
    expected(fmt::format("a number from {} to {}", least, most));
  }
  return number;
}

uint64_t Setting::integer(uint64_t least, uint64_t most) const {
  std::optional<uint64_t> whole;
  if (value_ && value_->is_number_unsigned()) whole = value_->get<uint64_t>();
  if (value_ && value_->is_number_float()) {  // Such as 1e6.
    const double number = value_->get<double>();
    if (number >= 0 && number < 1e19 && number == std::floor(number)) {
      whole = static_cast<uint64_t>(number);
    }
  }
  if (!whole || *whole < least || *whole > most) {
    expected(fmt::format("a whole number from {} to {}", least, most));
  }
  return *whole;
}

int64_t Setting::signed_integer() const {
  const bool is_negative = value_ && value_->is_number_integer() && !value_->is_number_unsigned();
  return is_negative ? value_->get<int64_t>() : static_cast<int64_t>(integer(0, INT64_MAX));
}

std::optional<Duration> parse_duration(std::string_view text) {
  const auto ns = quantity(std::string(text), time_units());
  if (!ns || *ns > static_cast<double>(max_duration.count())) return std::nullopt;
  return Duration(static_cast<int64_t>(*ns));
}

Duration Setting::duration(Duration least) const {
  if (!is_text() || !quantity(text(), time_units()))
    expected(R"(a duration such as "250us", "10ms", "5s", "1m", "2h" or "1d")");
  const auto length = parse_duration(text());
  if (!length || *length < least)
    expected(fmt::format("a duration from {}ms to 100 years", to_seconds(least) * 1000));
  return *length;
}

size_t Setting::size(size_t least, size_t most) const {
  static const std::map<std::string, double> units{
      {"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
  if (!is_text()) return integer(least, most);
  const auto bytes = quantity(text(), units);
  if (!bytes) expected(R"(a number of bytes, or a size such as "64KiB", "8MiB" or "1GiB")");
  if (*bytes < static_cast<double>(least) || *bytes > static_cast<double>(most)) {
    expected(fmt::format("a size from {} to {} bytes", least, most));
  }
  return static_cast<size_t>(*bytes);
}

Address Setting::address() const {
  const auto address = is_text() ? Address::parse(text()) : std::nullopt;
  if (!address) expected(R"("HOST:PORT")");
  return *address;
}

std::filesystem::path Setting::file() const {
  std::string name = text();
  if (name.empty() || name.find('\0') != std::string::npos) expected("the path of a file");
  if (is_s3(name)) return name;
  const std::filesystem::path start = document_->caller() ? document_->caller()->folder : "";
  return document_->is_overridden(path_) ? start / name : start / document_->folder() / name;
}

void check_version(const Setting& root) {
  const Setting version = root["version"];
  if (version && version.integer(1, UINT32_MAX) != 1) {
    version.refuse("any version but 1 is not supported in this version of swell");
  }
}

}  // namespace swell
