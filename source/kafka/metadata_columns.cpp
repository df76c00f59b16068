#include "source/kafka/metadata_columns.hpp"

#include "data/json_string.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/cell/cell.hpp"
#include "format/core/change_words.hpp"

namespace swell {

void MetadataColumns::add_to(Schema& of_values) {
  std::vector<Field>& fields = of_values.fields;
  for (const MetadataColumn& column : columns_) {
    if (of_values.find(column.field.name))
      throw QueryError("metadata", "the messages' values have a column " +
                                       quote(column.field.name) + " too; choose another name");
    places_.push_back(std::min(column.place.value_or(SIZE_MAX), fields.size()));
    fields.insert(fields.begin() + static_cast<ptrdiff_t>(places_.back()), column.field);
  }
}

std::vector<Field> MetadataColumns::settle(std::vector<Field> wanted) {
  drafts_.resize(columns_.size());
  for (size_t i = columns_.size(); i-- > 0;) {
    const auto field = wanted.begin() + static_cast<ptrdiff_t>(places_[i]);
    if (!field->pruned) drafts_[i].emplace(field->layout());
    has_text_key_ |= !field->pruned && columns_[i].kind == MetadataColumn::Kind::key &&
                     field->type == TypeId::string;
    wanted.erase(field);
  }
  return wanted;
}

void MetadataColumns::check(const kafka::Message& message) const {
  if (!has_text_key_ || !message.key || is_ascii(*message.key) || is_utf8(*message.key)) return;
  throw BadRow("its key " + quote(*message.key) + " is not UTF-8; list that column as a blob");
}

Datum MetadataColumns::value_of(const MetadataColumn& column, const kafka::Message& message) {
  using enum MetadataColumn::Kind;
  switch (column.kind) {
    case timestamp: {
      const DataType type = column.field.type;
      const int64_t unit = type == TypeId::int64 ? 1 : type == TypeId::timestamp ? 1'000'000 : 1000;
      const std::optional<int64_t> time = partitions_.consumer().timestamp_of(message);
      constexpr int64_t farthest_ms = INT64_MAX / 1'000'000;
      return time && *time > -farthest_ms && *time < farthest_ms ? Datum(*time * unit) : Datum();
    }
    case key:
      return message.key ? Datum(*message.key) : Datum();
    case topic:
      return Text(partitions_.partition_of(message).topic);
    case partition:
      return int64_t{partitions_.partition_of(message).number};
    case offset:
      return message.offset;
    case change:
      return message.value ? change_word::upsert : change_word::remove;
    case headers:
      json_ = "{";
      partitions_.consumer().visit_headers(message, [this](Text name, kafka::Payload value) {
        append_json_string(json_ += json_.size() > 1 ? "," : "", as_utf8(name));
        json_ += value ? ":" : ":null";
        if (value) append_json_string(json_, as_utf8(*value));
      });
      return Text(json_ += '}');
  }
  return {};
}

Batch MetadataColumns::extend(Batch values, std::span<const kafka::Message* const> messages) {
  if (columns_.empty()) return values;
  std::vector<Column> all(values.columns.begin(), values.columns.end());
  for (size_t i = 0; i < columns_.size(); ++i) {
    Column& column = *all.emplace(all.begin() + static_cast<ptrdiff_t>(places_[i]));
    if (!drafts_[i]) continue;
    for (const kafka::Message* message : messages)
      drafts_[i]->append(value_of(columns_[i], *message));
    column = drafts_[i]->copy_to(arena_);
    drafts_[i]->clear();
  }
  const auto columns = arena_.allocate<Column>(all.size());
  std::ranges::copy(all, columns.begin());
  arena_.keep(values);
  return arena_.seal(columns, values.rows);
}

}  // namespace swell
