// Tables and views. Each is read or computed once, however often it is used.
#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "expr/bind/scope.hpp"
#include "query/sql/algebra/unique_names.hpp"
#include "query/sql/resolve/resolver.hpp"

namespace swell::sql {

namespace {

// A column for each field, but one for all the fields of a nested object.
std::vector<Visible> columns_of(const Schema& schema, const Scan& scan, Text text,
                                const expr::Origin& origin) {
  const expr::Scope scope(schema);
  std::vector<Visible> columns;
  std::set<std::string> objects;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    const bool is_nested = field.path.size() > 1 && !scope.has_field(field.path[0]) &&
                           schema.find(field.path[0] + ".");
    if (!is_nested) {
      if (!field.is_marker())
        columns.push_back({"", field.name, column(scan.fields[i].first, text)});
    } else if (objects.insert(field.path[0]).second) {
      Syntax object{Syntax::Kind::column, text, field.path[0]};
      scope.bind(object, origin);
      expr::for_each_column(object, [&](Syntax& slot) {
        slot = column(scan.fields[std::get<expr::ColumnSlot>(slot.value).index].first, text);
      });
      columns.push_back({"", field.path[0], std::move(object)});
    }
  }
  return columns;
}

}  // namespace

Rows Resolver::use(Shared& shared, Text text) {
  return std::exchange(shared.is_used, true) ? use_again(shared.rows, text) : shared.rows;
}

Rows Resolver::use_again(const Rows& rows, Text text) {
  Rows again = rows;
  std::map<ColumnId, ColumnId> new_ids;
  Definitions definitions;
  Columns columns;
  for (Visible& visible : again.columns) {
    expr::for_each_column(visible.value, [&](Syntax& each) {
      const ColumnId old = *id_of(each);
      const auto [entry, is_new] = new_ids.try_emplace(old);
      if (is_new) {
        entry->second = algebra_.new_column(algebra_.name_of(old));
        definitions.push_back({entry->second, each});
        columns.insert(entry->second);
      }
      each = column(entry->second, text);
    });
  }
  for (const auto& [old, id] : new_ids) {
    const auto other = other_bound_.find(old);
    if (other != other_bound_.end() && new_ids.contains(other->second))
      other_bound_[id] = new_ids[other->second];
  }
  again.relation = algebra_.project(rows.relation, std::move(definitions), std::move(columns),
                                    {text, rows.relation->place.home});
  return again;
}

void Resolver::define(const View& view, const Scope* outer) {
  const auto nodes = surroundings_.nodes.find(&view);
  const Home* around = home_;
  home_ = algebra_.new_home({view.name.name, nodes != surroundings_.nodes.end() ? nodes->second
                                             : around                           ? around->nodes
                                                      : std::vector<NodeId>()});
  Rows rows = query(*view.query, outer).rows;
  rename(rows, view.columns);
  views_.insert_or_assign(&view, Shared{std::move(rows)});
  home_ = around;
}

Rows Resolver::view(const View& view) { return use(views_.at(&view), view.name.text); }

void Resolver::rename(Rows& rows, const std::vector<Name>& names) {
  // An empty input has whatever columns it is asked for.
  while (!rows.open.empty() && rows.columns.size() < names.size()) {
    const Text text = names[0].text;
    const ColumnId id = algebra_.new_column("null");
    rows.relation = algebra_.compute(rows.relation, {{id, null(text)}}, at(text));
    rows.columns.push_back({"", "", column(id, text)});
  }
  if (names.size() > rows.columns.size()) {
    origin_.refuse(names[rows.columns.size()].text, "more names than columns",
                   "there are " + std::to_string(rows.columns.size()));
  }
  UniqueNames unique;
  for (size_t i = 0; i < rows.columns.size() && !names.empty(); ++i)
    rows.columns[i].name = unique.take(i < names.size() ? names[i].name : rows.columns[i].name);
}

Rows Resolver::one_row(Text text) {
  Rows rows = table({nullptr}, text);
  rows.relation = algebra_.project(rows.relation, {}, {}, at(text));
  return rows;
}

Rows Resolver::table(const FromItem::Read& read, Text text) {
  const std::pair key(read.table, read.stream);
  if (const auto known = tables_.find(key); known != tables_.end()) return use(known->second, text);
  const PlanNode& source = *surroundings_.sources.at(read.table).node;
  if (read.stream == "late" ? !source.late_output()
                            : !read.stream.empty() && !source.source()->errors) {
    origin_.refuse(text, "there is no such stream",
                   read.stream == "late" ? "only a table with a WATERMARK has late rows"
                                         : "only a table with on_error = 'skip' has one of errors");
  }
  const Home* around = std::exchange(home_, algebra_.new_home({source.name}));
  Rows rows = scan(read);
  if (read.table && read.stream != "errors") rows = with_listed_columns(rows, read);
  home_ = around;
  return use(tables_.emplace(key, Shared{std::move(rows)}).first->second, text);
}

Rows Resolver::scan(const FromItem::Read& read) {
  const auto& [node, index, own_schema, weight] = surroundings_.sources.at(read.table);
  const LogicalSource& source = *node->source();
  const Text text = read.table ? read.table->name.text : origin_.text().substr(0, 0);
  const Schema& schema = read.stream == "errors" ? *source.errors : own_schema;
  Scan scan{index, read.stream.empty() ? 0 : read.stream == "late" ? *node->late_output() : 1};
  for (const Field& field : schema.fields)
    scan.fields.emplace_back(algebra_.new_column(field.name), field.name);
  scan.has_changes = source.has_changes && scan.port == 0;
  scan.has_watermarks = source.time.has_value();
  scan.has_other_streams = scan.port != 0;
  scan.is_timed = source.time && scan.port == 0 && !source.has_changes;
  if (scan.is_timed && source.time->is_column &&
      expr::Scope(schema).has_field(source.time->from->syntax.name))
    scan.time = scan.fields[*expr::Scope(schema).resolve(source.time->from->syntax.name, "")].first;

  Rows rows{algebra_.add(scan, {}, at(text))};
  rows.relation->live = source.live;
  rows.relation->weight = weight;
  if (read.table) rows.columns = columns_of(schema, scan, text, origin_);
  if (schema.open || schema.may_grow) rows.open.push_back({"", index, schema.open});
  return rows;
}

// The listed columns come first and in their order, with those that are computed among them.
Rows Resolver::with_listed_columns(const Rows& scanned, const FromItem::Read& read) {
  const Table& table = *read.table;
  const auto& input = surroundings_.sources.at(&table);
  const Place place = at(table.name.text);
  const auto as_written = [](const Name& name) {
    return Syntax{Syntax::Kind::column, name.text, name.name, {}, {}, {name.name}};
  };
  Rows rows{scanned.relation, {}, scanned.open};
  Computed computed(algebra_);
  std::vector<Visible> earlier;
  Columns listed;
  bool lists_stored = false;
  for (const auto& [name, expression, type] : table.columns) {
    const bool is_the_time =
        expression &&
        (is_arrival_time(*expression) ||
         (table.watermark && expr::lower(table.watermark->column.name) == expr::lower(name.name)));
    Syntax given{Syntax::Kind::column, name.text, "", HiddenColumn::event_time};
    if (!is_the_time || !read.stream.empty()) {
      given =
          expression && is_arrival_time(*expression)
              ? null(name.text)
              : value(expression.value_or(as_written(name)), {scanned, nullptr, nullptr, &earlier});
      if (has_node(given, [](const Syntax& node) { return node.kind == Syntax::Kind::subquery; }))
        origin_.lacks(given.text, "a subquery in a computed column", "put it in a view");
      prepare(given, rows.relation, "a computed column");
    }
    if (!expression) {
      add_ids(given, listed);
      lists_stored = true;
      // A source that takes no `columns`, such as a generator, has types of its own.
      if (!input.node->setting["columns"]) {
        const auto field = input.schema.find(algebra_.name_of(id_of(given).value_or(0)));
        if (!field || input.schema.fields[*field].type != type)
          given = {Syntax::Kind::cast, name.text, name_of(type), type, {given}};
      }
    }
    if (expression) earlier.push_back({"", name.name, given});
    rows.columns.push_back({"", name.name, column(computed.id_for(given, name.name), name.text)});
  }
  if (table.watermark)
    value(as_written(table.watermark->column), {scanned, nullptr, nullptr, &earlier});

  std::vector<Visible> others;
  const bool is_complete = lists_stored && !input.node->setting["infer"].is_true();
  for (const Visible& stored : scanned.columns) {
    const bool is_replaced = find_column(earlier, "", {stored.name, place.text}, origin_);
    if (!is_complete && !is_replaced && !reads_only(stored.value, listed)) others.push_back(stored);
  }
  rows.columns.insert(lists_stored ? rows.columns.end() : rows.columns.begin(), others.begin(),
                      others.end());
  if (is_complete) rows.open.clear();
  for (Visible& each : rows.columns) each.is_listed = is_complete && input.node->setting["columns"];
  rows.relation = computed.over(rows.relation, place);
  return rows;
}

}  // namespace swell::sql
