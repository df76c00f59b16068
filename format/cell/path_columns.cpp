#include "format/cell/path_columns.hpp"

#include <map>
#include <ranges>

#include "data/percent_encoding.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/core/partition_names.hpp"

namespace swell {
namespace {

std::string percent_decoded(Text text) {
  std::string plain;
  append_percent_decoded(plain, text);
  return as_utf8(plain);
}

DataType type_holding(const std::vector<std::optional<std::string>>& values) {
  for (const DataType type : {TypeId::int64, TypeId::date, TypeId::timestamp}) {
    const auto holds = [type](const std::optional<std::string>& value) {
      return !value || fits({*value, Cell::Kind::bare}, type, Strictness::exact);
    };
    if (std::ranges::all_of(values, holds)) return type;
  }
  return TypeId::string;
}

}  // namespace

PathColumns::PathColumns(ReadOptions& options, std::span<const Split> files)
    : options_(options.paths) {
  if (options_.hive != PathOptions::Hive::off) add_folder_fields(files);
  if (!options_.filename.empty()) fields_.push_back({options_.filename, TypeId::string});
  std::erase_if(fields_, [&](Field& field) {
    const auto is_it = [&](const Field& other) {
      return equal_in_any_case(other.name, field.name);
    };
    const auto listed = std::ranges::find_if(options.columns, is_it);
    if (listed == options.columns.end())
      return !options.infer && options.lists_columns && field.name != options_.filename;
    field.type = listed->type;
    options.columns.erase(listed);
    return false;
  });
}

PathColumns::Values PathColumns::folders_of(const std::string& path) const {
  Values found;
  const Text own = Text(path).substr(std::min(options_.start, path.size()));
  for (const auto part : own.substr(0, own.rfind('/') + 1) | std::views::split('/')) {
    const Text folder(part.begin(), part.end());
    const size_t equals = folder.find('=');
    if (equals == 0 || equals == folder.npos) continue;
    const Text value = folder.substr(equals + 1);
    found.emplace_back(percent_decoded(folder.substr(0, equals)),
                       value == null_partition || value == "NULL"
                           ? std::nullopt
                           : std::optional(percent_decoded(value)));
  }
  return found;
}

size_t PathColumns::place_of(const std::string& name) const {
  return place_named(fields_, name, &Field::name).value_or(fields_.size());
}

void PathColumns::add_folder_fields(std::span<const Split> files) {
  std::map<std::string, std::vector<std::optional<std::string>>> values;
  for (const Split& file : files) {
    for (auto& [name, value] : folders_of(file.name)) {
      if (place_of(name) == fields_.size()) fields_.push_back({name});
      values[fields_[place_of(name)].name].push_back(std::move(value));
    }
  }
  if (options_.hive == PathOptions::Hive::on && fields_.empty())
    throw QueryError("hive", "no file is in a folder whose name is key=value");
  for (Field& field : fields_) field.type = type_holding(values[field.name]);
}

void PathColumns::add_to(Schema& schema) {
  first_added_ = schema.fields.size();
  for (const Field& field : fields_) {
    const auto own = schema.find(field.name);
    if (own && field.name == options_.filename)
      throw QueryError("filename", "the files have a column " + quote(field.name) + " too");
    places_.push_back(own.value_or(schema.fields.size()));
    if (!own) schema.fields.push_back(field);
  }
  added_ = schema.fields.size() - first_added_;
}

std::vector<Field> PathColumns::without_added(std::span<const Field> fields) const {
  std::vector<Field> own(fields.begin(), fields.end());
  const auto first = own.begin() + static_cast<ptrdiff_t>(first_added_);
  own.erase(first, first + static_cast<ptrdiff_t>(added_));
  return own;
}

std::span<const Cell> PathColumns::extend(const std::string& path, std::span<const Cell> own) {
  cells_.assign(own.begin(), own.end());
  cells_.insert(cells_.begin() + static_cast<ptrdiff_t>(first_added_), added_, Cell());
  fill(path, cells_);
  return cells_;
}

void PathColumns::fill(const std::string& path, std::span<Cell> cells) {
  if (path != path_) {
    path_ = path;
    values_.assign(fields_.size(), std::nullopt);
    Values found = folders_of(path);
    const size_t hidden =
        path.starts_with(options_.start_folder) ? options_.start_folder.size() : 0;
    if (!options_.filename.empty())
      found.emplace_back(options_.filename, as_utf8(Text(path).substr(hidden)));
    for (auto& [name, value] : found) {
      if (const size_t place = place_of(name); place < fields_.size()) values_[place] = value;
    }
  }
  for (size_t i = 0; i < places_.size(); ++i)
    cells[places_[i]] = values_[i] ? Cell{*values_[i], Cell::Kind::quoted} : Cell();
}

}  // namespace swell
