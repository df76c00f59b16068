#include "sink/kafka/message_maker.hpp"

#include "data/json_string.hpp"
#include "format/bytes/characters.hpp"
#include "format/cell/json_walker.hpp"
#include "format/core/change_words.hpp"
#include "sink/core/column_names.hpp"

namespace swell {
namespace {

// A reader of tombstones would take such a key for the string or the object that it spells.
bool looks_like_json(Text key) {
  key = trim(key);
  return (key.starts_with('"') || key.starts_with('{')) && is_json(key);
}

}  // namespace

MessageMaker::MessageMaker(const MessageOptions& options, const Schema& schema,
                           const StopEvent& stop)
    : deletes_(options.deletes),
      has_changes_(schema.find(change_word::column) == 0 &&
                   schema.fields[0].type == TypeId::string),
      first_value_column_(has_changes_ && deletes_ == MessageOptions::Deletes::tombstones ? 1 : 0) {
  require_distinct_names(schema);
  const auto first_value = schema.fields.begin() + static_cast<ptrdiff_t>(first_value_column_);
  values_ = options.values({{first_value, schema.fields.end()}}, stop);
  if (schema.open) return;
  for (const std::string& name : options.key)
    key_schema_.fields.push_back(
        schema.fields[key_columns_.emplace_back(column_named(schema, name, "key"))]);
  if (key_columns_.size() > 1 || deletes_ == MessageOptions::Deletes::both)
    key_objects_ = options.key_objects(key_schema_, stop);
}

kafka::Payload MessageMaker::key_of(std::span<const Column> keys, size_t row) {
  if (keys.empty() || (!key_objects_ && !keys[0].has_value(row))) return std::nullopt;
  const DataType type = key_schema_.fields[0].type;
  if (!key_objects_ && type == TypeId::blob) return keys[0].text(row);
  key_.clear();
  if (key_objects_) {
    key_objects_->append(key_, keys, row);
  } else if (deletes_ == MessageOptions::Deletes::tombstones && type == TypeId::string &&
             looks_like_json(keys[0].text(row))) {
    append_json_string(key_, keys[0].text(row));
  } else {
    append_plain(key_, keys[0], type, row);
  }
  return key_;
}

void MessageMaker::make(const Batch& batch,
                        const std::function<void(const OutgoingMessage&)>& send) {
  using enum MessageOptions::Deletes;
  std::vector<Column> keys;
  keys.reserve(key_columns_.size());
  for (const size_t column : key_columns_) keys.push_back(batch.columns[column]);
  for (uint32_t i = 0; i < batch.size(); ++i) {
    const uint32_t row = batch.rows[i];
    const bool is_delete = has_changes_ && batch.columns[0].text(row) == change_word::remove;
    const kafka::Payload key = key_of(keys, row);
    if ((!is_delete || deletes_ != tombstones) &&
        values_->append(value_.erase(), batch.columns.subspan(first_value_column_), row))
      send({key, value_, has_changes_ && !key});
    if (is_delete && deletes_ != rows) send({key, std::nullopt, !key});
  }
}

}  // namespace swell
