#include "format/avro/avro_decoder.hpp"

#include <fmt/format.h>

#include "data/column_draft.hpp"
#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "format/avro/avro_values.hpp"
#include "format/bytes/characters.hpp"
#include "format/cell/listed_value.hpp"
#include "transport/core/log.hpp"

namespace swell::avro {
namespace {

// Junk can name any number of ids.
constexpr size_t max_writers = 1024;
constexpr size_t batch_bytes = size_t{256} << 10;

// A union of null and one record is common at the top of a schema too.
std::vector<RecordField> columns_of(const Type& type) {
  const Type* inner = &type;
  for (const Type* branch : type.children) {
    if (type.kind == Type::Kind::choice && is_struct(type.held_as) && is_struct(branch->held_as))
      inner = branch;
  }
  return inner->kind == Type::Kind::record ? inner->fields
                                           : std::vector<RecordField>{{"value", &type}};
}

class Decoder final : public RecordDecoder {
 public:
  Decoder(ReadOptions read, RegistryOptions registry, std::vector<std::string> subjects,
          const StopEvent& stop)
      : RecordDecoder(std::move(read)),
        registry_(std::move(registry), stop),
        subjects_(std::move(subjects)) {}

  void observe(Text record) override { add_fields(writer_of(record).fields); }

  bool has_sampled_rows() const override { return !found_.fields.empty(); }

  void begin(Text record) override {
    record_ = record;
    is_begun_ = true;
    is_key_ = false;
  }

  void begin_key(Text record) override {
    begin(record);
    is_key_ = true;
  }

  bool is_own_key(Text key) const override { return key.size() >= prefix_bytes && key[0] == 0; }

  bool add_row() override {
    if (!std::exchange(is_begun_, false)) return false;
    Writer& writer = writer_of(record_);
    const bool is_bare_key = is_key_ && !is_struct(writer.type->held_as);
    if (writer.columns.empty() && !is_bare_key) match_columns(writer);
    ValueReader values(record_.substr(prefix_bytes));
    if (writer.is_optional && values.branch_of(*writer.type).kind == Type::Kind::null) return false;
    std::ranges::fill(row_, Datum());
    for (size_t i = 0; i < writer.fields.size(); ++i)
      read_field(values, writer.fields[i], is_bare_key ? key_column() : writer.columns[i]);
    if (values.remaining() > 0) throw BadRow("more follows the Avro value; has it another schema?");
    for (size_t i = 0; i < row_.size(); ++i) {
      if (!fields_[i].pruned) drafts_[i].append(row_[i]);
    }
    ++rows_;
    bytes_ += record_.size() + sizeof(int64_t) * row_.size();
    return true;
  }

  Text text() const override { return record_; }
  bool full() const override { return rows_ >= options().batch_rows || bytes_ >= batch_bytes; }

  Batch finish() override {
    const auto columns = arena_.allocate<Column>(drafts_.size());
    for (size_t i = 0; i < drafts_.size(); ++i) {
      columns[i] = fields_[i].layout() == Layout::none ? Column() : drafts_[i].copy_to(arena_);
      drafts_[i].clear();
    }
    bytes_ = 0;
    return arena_.seal(columns, Selection::all(std::exchange(rows_, 0)));
  }

 private:
  struct Writer {
    Types types;
    const Type* type = nullptr;
    std::string fault;  // If it has no type.
    bool is_optional = false;
    std::vector<RecordField> fields;
    std::vector<std::optional<size_t>> columns;  // The column of each of `fields`.
  };

  Writer& writer_of(Text record) {
    if (record.size() < prefix_bytes || record[0] != 0)
      throw BadRow("expected Avro, after a zero byte and its schema's id, found " + quote(record));
    const uint32_t id = __builtin_bswap32(Input(record.substr(1)).little_endian<uint32_t>());
    auto known = writers_.find(id);
    if (known == writers_.end()) {
      if (writers_.size() == max_writers) writers_.clear();
      known = writers_.emplace(id, fetch(id)).first;
    }
    if (!known->second->type) throw BadRow(known->second->fault);
    return *known->second;
  }

  std::unique_ptr<Writer> fetch(uint32_t id) {
    auto writer = std::make_unique<Writer>();
    try {
      const Type* own = registry_.by_id(id, writer->types);
      if (!own) throw BadRow(fmt::format("the registry has no schema with the id {}", id));
      writer->type = reader_ ? &writer->types.resolve(*own, *reader_) : own;
      writer->fields = columns_of(*writer->type);
      writer->is_optional = own->kind == Type::Kind::choice && is_struct(own->held_as);
    } catch (const BadRow& fault) {
      writer->fault = fault.what();
    }
    return writer;
  }

  std::optional<size_t> key_column() const {
    if (options().primary_key.size() > 1)
      throw BadRow("its key is one value, and the primary key has several columns");
    return place_named(fields_, options().primary_key[0], &Field::name);
  }

  // A column takes a field in another case only if none has its very name.
  void match_columns(Writer& writer) {
    for (const RecordField& field : writer.fields) {
      const auto exact = std::ranges::find(fields_, field.name, &Field::name);
      std::optional<size_t> column = place_named(fields_, field.name, &Field::name);
      if (column &&
          std::ranges::count(writer.fields, fields_[*column].name, &RecordField::name) > 0)
        column.reset();
      if (exact != fields_.end()) column = exact - fields_.begin();
      writer.columns.push_back(column);
      if (!column && options().infer && left_out_.insert(field.name).second)
        log_warning(R"({}: the field {} is left out; to keep it, add it to "columns")",
                    options().label(), quote(field.name));
    }
  }

  void read_field(ValueReader& values, const RecordField& field, std::optional<size_t> column) try {
    std::string& room = rooms_[column.value_or(row_.size())];
    const Datum value = values.read(field, room);
    if (!column || is_null(value)) return;
    const DataType from = field.type->held_as;
    const DataType to = fields_[*column].type;
    row_[*column] = from == to ? value : as_listed(value, from, to, room);
  } catch (const BadRow& fault) {
    throw BadRow(fmt::format("field {}: {}", quote(field.name), fault.what()));
  }

  void add_fields(const std::vector<RecordField>& fields) {
    const Schema listed{options().columns};
    for (const RecordField& field : fields) {
      if (found_.find(field.name)) continue;
      const auto own = listed.find(field.name);
      found_.fields.push_back(own ? listed.fields[*own] : Field{field.name, field.type->held_as});
    }
    if (found_.fields.size() > max_columns)
      throw QueryError("", fmt::format("its schemas pass the limit of {} columns", max_columns));
  }

  void warn_of_unknown_columns() const {
    for (const Field& column : options().columns) {
      const auto is_it = [&](const Field& each) {
        return equal_in_any_case(each.name, column.name);
      };
      if (std::ranges::any_of(found_.fields, is_it)) continue;
      log_warning("{}: the latest schema has no field {}; {}", options().label(),
                  quote(column.name), suggest(column.name, found_.names()));
    }
  }

  std::optional<Schema> find_columns() override try {
    if (is_restored()) registry_.trust_address();
    for (const std::string& subject : subjects_) {
      Types others;
      const Type* latest = registry_.latest_of(subject, reader_ ? others : reader_types_);
      if (latest) add_fields(columns_of(*latest));
      if (!reader_) reader_ = latest;
    }
    if (reader_) warn_of_unknown_columns();
    return options().infer ? columns_of_sample(false) : Schema{options().columns};
  } catch (const BadRow& fault) {
    throw QueryError("topic", fault.what());
  }

  std::optional<Schema> columns_of_sample(bool /*whole*/) override {
    if (found_.fields.empty()) return std::nullopt;
    for (const Field& field : options().columns) {
      if (!found_.find(field.name)) found_.fields.push_back(field);
    }
    return found_;
  }

  void start_decoding(std::span<const Field> fields) override {
    fields_ = fields;
    for (const Field& field : fields) drafts_.emplace_back(field.layout());
    row_.resize(fields.size());
    rooms_.resize(fields.size() + 1);
  }

  SchemaRegistry registry_;
  std::vector<std::string> subjects_;
  Types reader_types_;
  const Type* reader_ = nullptr;
  std::map<uint32_t, std::unique_ptr<Writer>> writers_;
  Schema found_;
  std::set<std::string> left_out_;

  std::span<const Field> fields_;
  Text record_;
  bool is_begun_ = false;
  bool is_key_ = false;
  std::vector<Datum> row_;
  std::vector<std::string> rooms_;  // For each column's text, and then for a field that is none.
  std::vector<ColumnDraft> drafts_;
  uint32_t rows_ = 0;
  size_t bytes_ = 0;
  Arena arena_;
};

}  // namespace

std::unique_ptr<RecordDecoder> make_decoder(ReadOptions options, RegistryOptions registry,
                                            std::vector<std::string> subjects,
                                            const StopEvent& stop) {
  return std::make_unique<Decoder>(std::move(options), std::move(registry), std::move(subjects),
                                   stop);
}

}  // namespace swell::avro
