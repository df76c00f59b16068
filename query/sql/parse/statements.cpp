// CREATE, INSERT, SET and EXPLAIN.
#include <ranges>

#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "expr/parse/type_parser.hpp"
#include "plan/logical/logical_plan.hpp"
#include "query/sql/parse/parser.hpp"

namespace swell::sql {

void Parser::statements() {
  while (in_.token().kind != expr::Token::Kind::end) {
    if (in_.accept(";")) continue;
    statement();
    if (in_.token().kind != expr::Token::Kind::end) expect(";", "';' or the end");
  }
  if (script_.inserts.empty()) in_.expected("a SELECT or an INSERT, or there is nothing to run");
  note_reads();
}

void Parser::statement() {
  const Text start = in_.token().text;
  if (in_.accept("create")) return create();
  if (in_.accept("set")) {
    const Option& setting = script_.settings.emplace_back(option());
    if (setting.path[0] == "runtime" && setting.path.size() > 1) return;
    origin_.refuse(setting.text, "unknown setting " + quote(setting.text),
                   "SET takes runtime.KEY, such as runtime.latency_budget");
  }
  const bool is_explained = in_.accept("explain");
  if (is_explained && in_.token().is("analyze"))
    origin_.lacks(in_.token().text, "EXPLAIN ANALYZE", "run the query with --stats FILE");
  if (!script_.inserts.empty() && is_explained != script_.is_explained) {
    origin_.refuse(start, "EXPLAIN of only a part of the query",
                   "put it before every INSERT and SELECT, or use `swell check`");
  }
  script_.is_explained = is_explained;
  if (in_.accept("insert")) return insert();
  if (in_.token().is("table")) origin_.lacks(start, "TABLE as a query", "write FROM in its place");
  const auto starts = [&](Text word) { return in_.token().is(word); };
  if (std::ranges::none_of(std::array{"select", "with", "from", "values", "("}, starts))
    expected("SELECT, INSERT, CREATE, SET or EXPLAIN");
  if (std::ranges::count(script_.inserts, nullptr, &Insert::table) > 0) {
    origin_.refuse(start, "a second bare SELECT",
                   "only one can have standard output; INSERT the other into a table");
  }
  add_insert({start, nullptr});
}

void Parser::create() {
  if (in_.accept("or")) expect("replace", "REPLACE");
  if (!in_.accept("temp")) in_.accept("temporary");
  const bool is_table = in_.accept("table");
  if (!is_table && !in_.accept("view")) {
    if (in_.token().kind != expr::Token::Kind::word) in_.expected("TABLE or VIEW");
    origin_.lacks(in_.token().text, "CREATE " + std::string(in_.token().text),
                  "a script creates only tables and views");
  }
  if (in_.ahead().is("not") && in_.accept("if")) {
    in_.advance();
    expect("exists", "EXISTS");
  }
  const Name created = name();
  if (in_.token().is(".") || created.name.find('.') != std::string::npos ||
      expr::on_one_line(created.name) != created.name)
    origin_.lacks(created.text, "a dot or a control character in a table's name", "leave it out");
  if (!table_names_.insert(expr::lower(created.name)).second)
    origin_.refuse(created.text, "a second table or view " + quote(created.name), "rename one");
  if (table_names_.size() > max_operators) {
    origin_.refuse(created.text, "too many tables and views",
                   "the limit is " + std::to_string(max_operators));
  }
  // With no place to write it, CREATE TABLE AS can only mean a view.
  if (is_table && !in_.token().is("as")) return create_table(created);
  create_view(script_.views.emplace_back(View{created}));
}

void Parser::create_table(const Name& name) {
  Table& table = script_.tables.emplace_back(Table{name});
  if (in_.accept("(")) {
    do {
      table_element(table);
    } while (in_.accept(",") && !in_.token().is(")"));
    expect(")", "',' or ')'");
  }
  table.options = options();
  if (in_.accept("as")) add_insert({name.text, &table});
  named_[expr::lower(name.name)].emplace_back(&table);
}

void Parser::create_view(View& view) {
  view.columns = names_in_brackets();
  view.options = options();
  expect("as", "AS and a query");
  reads_ = &view.reads.emplace();
  view.query = query();
  reads_ = &script_.reads;
  named_[expr::lower(view.name.name)].emplace_back(&view);
}

void Parser::table_element(Table& table) {
  if (in_.token().is("watermark") && in_.ahead().is("for")) {
    if (table.watermark) origin_.refuse(in_.token().text, "a second WATERMARK", "leave one out");
    table.watermark = watermark();
    return;
  }
  if (in_.token().is("primary") && in_.ahead().is("key")) return primary_key(table, nullptr);
  if (in_.ahead().is("key") || in_.ahead().is("(") || in_.token().is("constraint"))
    refuse_missing_feature();
  Table::Column column{name(), {}};
  const auto has_its_name = [&](const Table::Column& other) {
    return other.name.name == column.name.name;
  };
  if (std::ranges::any_of(table.columns, has_its_name))
    origin_.refuse(column.name.text, "a second column " + quote(column.name.name), "rename one");
  if (table.columns.size() == max_columns) {
    origin_.refuse(column.name.text, "too many columns",
                   "the limit is " + std::to_string(max_columns));
  }
  if (in_.accept("as")) {
    column.computed = expression();
  } else {
    column.type = expr::parse_type(in_);
    in_.accept("null");
  }
  if (in_.token().is("primary")) primary_key(table, &column.name);
  table.columns.push_back(std::move(column));
}

// After a column's type it is that column, and otherwise it has a list.
void Parser::primary_key(Table& table, const Name* column) {
  const Text start = in_.advance().text;
  if (!table.primary_key.empty())
    origin_.refuse(start, "a second PRIMARY KEY", "for several columns, write PRIMARY KEY (a, b)");
  expect("key", "KEY");
  table.primary_key = column ? std::vector{*column} : names_in_brackets();
  if (table.primary_key.empty()) in_.expected("'(' and the columns of the key");
  if (in_.ahead().is("enforced") && in_.accept("not")) in_.advance();
}

Table::Watermark Parser::watermark() {
  in_.advance();
  in_.advance();
  const Name column = name();
  expect("as", "AS");
  const Syntax given = expression();
  const bool is_delayed =
      given.kind == Syntax::Kind::arithmetic && given.names == std::vector<std::string>{"-"};
  const Syntax& time = is_delayed ? given.operands[0] : given;
  const Syntax none{.value = Interval{}};
  const Syntax& lag = is_delayed ? given.operands[1] : none;
  const auto* delay = lag.operands.empty() ? std::get_if<Interval>(&lag.value) : nullptr;
  if (time.kind != Syntax::Kind::column || expr::lower(time.name) != expr::lower(column.name) ||
      !delay || delay->months != 0 || delay->length() < 0) {
    const std::string own(column.text);
    origin_.refuse(given.text, "bad watermark",
                   "write " + own + ", or such as " + own + " - INTERVAL '5' SECOND");
  }
  return {column, Duration(saturated(delay->length()))};
}

std::vector<Option> Parser::options() {
  std::vector<Option> all;
  if (!in_.accept("with")) return all;
  expect("(", "'(' and options, such as path = 'orders.csv'");
  do {
    all.push_back(option());
  } while (in_.accept(",") && !in_.token().is(")"));
  expect(")", "',' or ')'");
  return all;
}

// A key that is in quotes as a whole still has dots for nesting.
Option Parser::option() {
  Option option{{}, in_.token().text, {}};
  do {
    const auto kind = in_.token().kind;
    const bool has_value = kind == expr::Token::Kind::string ||
                           (kind == expr::Token::Kind::word && option.path.empty());
    option.path.push_back(has_value ? in_.advance().value : in_.name());
  } while (in_.accept("."));
  if (option.path.size() == 1) {
    const std::string dotted = std::exchange(option.path, {})[0];
    for (const auto part : std::views::split(dotted, '.'))
      option.path.emplace_back(part.begin(), part.end());
  }
  option.text = expr::spanning(option.text, in_.last());
  if (option.path.empty()) origin_.refuse(option.text, "an empty key", "write one");
  if (option.path.size() > max_nesting) in_.too_deep();
  // With a colon, a key that a message suggests in JSON can be pasted as it is.
  if (!in_.accept("to") && !in_.accept(":")) expect("=", "'=' and a value");
  option.value = expression();
  return option;
}

void Parser::insert() {
  expect("into", "INTO");
  const Name target = name();
  const auto found = named_.find(expr::lower(target.name));
  const auto* table =
      found == named_.end() ? nullptr : std::get_if<const Table*>(&found->second.back());
  if (!table) {
    origin_.refuse(target.text, "there is no table " + quote(target.name),
                   "create it first, with such as CREATE TABLE " + std::string(target.text) +
                       " WITH (path = 'out.csv')");
  }
  Insert insert{target.text, *table};
  if (!at_subquery()) insert.columns = names_in_brackets();
  if (insert.columns.empty() && in_.accept("by")) {
    insert.by_name = in_.accept("name");
    if (!insert.by_name) expect("position", "NAME or POSITION");
  }
  add_insert(std::move(insert));
}

void Parser::add_insert(Insert insert) {
  insert.query = query();
  insert.emits_changes = in_.accept("emit");
  if (insert.emits_changes) expect("changes", "CHANGES");
  script_.inserts.push_back(std::move(insert));
}

// A view reads only earlier ones.
void Parser::note_reads() {
  Reads& all = script_.reads;
  for (const View& view : std::views::reverse(script_.views)) {
    if (!view.reads || !all.views.contains(&view)) continue;
    all.tables.insert(view.reads->tables.begin(), view.reads->tables.end());
    all.views.insert(view.reads->views.begin(), view.reads->views.end());
    all.one_row |= view.reads->one_row;
  }
  for (const Insert& insert : script_.inserts) {
    if (!all.tables.contains(insert.table)) continue;
    origin_.refuse(insert.text, quote(insert.table->name.name) + " is both read and written",
                   "make a view of the rows, and use that in both places");
  }
}

}  // namespace swell::sql
