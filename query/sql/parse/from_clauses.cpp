// Tables, table functions and joins.
#include <filesystem>
#include <ranges>

#include "data/ascii.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "query/sql/parse/keywords.hpp"
#include "query/sql/parse/parser.hpp"

namespace swell::sql {

namespace {

constexpr size_t max_joins = 256;

// As DuckDB names a file in FROM: logs/orders.csv.gz is `orders`.
std::string stem_of(const std::string& path) {
  const std::string file = std::filesystem::path(path).filename();
  return file.substr(0, file.find('.'));
}

}  // namespace

// A comma holds its operands less tightly than JOIN does.
const FromItem* Parser::from_clause() {
  const Text start = in_.token().text;
  FromItem::Joined all{from_item()};
  reads_->one_row |= std::holds_alternative<FromItem::Unnested>(all.first->what);
  joins(all);
  while (in_.accept(",")) {
    JoinItem cross{in_.last()};
    FromItem::Joined next{from_item()};
    const bool reads_the_left = std::holds_alternative<FromItem::Unnested>(next.first->what);
    if (!reads_the_left) joins(next);
    cross.right = next.joins.empty()
                      ? next.first
                      : &script_.from_items.emplace_back(FromItem{cross.text, std::move(next)});
    all.joins.push_back(cross);
    joins(all);
  }
  if (all.joins.empty()) return all.first;
  return &script_.from_items.emplace_back(FromItem{start, std::move(all)});
}

void Parser::joins(FromItem::Joined& joined) {
  for (;;) {
    if (joined.joins.size() > max_joins)
      origin_.refuse(in_.last(), "too many joins", "the limit is " + std::to_string(max_joins));
    const bool is_cross = in_.token().is("cross");
    std::optional<JoinItem> join = join_words();
    if (!join) return;
    join->right = from_item();
    if (is_cross || join->is_natural) {
      // Neither takes a condition.
    } else if (in_.ahead().is("(") && in_.accept("using")) {
      join->using_columns = names_in_brackets();
    } else {
      if (in_.token().is("join") || in_.ahead().is("join")) {
        origin_.lacks(join->text, "a join within another, with no brackets",
                      "give this one its ON, or put the inner one in brackets");
      }
      expect("on", "ON or USING");
      join->on = expression();
    }
    joined.joins.push_back(std::move(*join));
  }
}

std::optional<JoinItem> Parser::join_words() {
  constexpr std::array<Text, 6> kinds{"inner", "left", "right", "full", "semi", "anti"};
  const Text start = in_.token().text;
  JoinItem join{start};
  if (!in_.accept("cross")) {
    join.is_natural = in_.accept("natural");
    join.is_asof = !join.is_natural && in_.accept("asof");
    if (in_.ahead().is("semi") || in_.ahead().is("anti")) in_.accept("left");
    const auto* kind = std::ranges::find_if(kinds, [&](Text word) { return in_.accept(word); });
    if (kind != kinds.end()) join.kind = static_cast<JoinKind>(kind - kinds.begin());
    if (join.kind != JoinKind::inner && gives_pairs(join.kind)) in_.accept("outer");
  }
  if (in_.token().text.data() == start.data() && !in_.token().is("join")) return std::nullopt;
  expect("join", "JOIN");
  join.text = expr::spanning(start, in_.last());
  return join;
}

const FromItem* Parser::from_item() {
  if (in_.ahead().is("unnest")) in_.accept("lateral");
  FromItem& item = table_or_function();
  const auto accept_system_time = [&] {
    if (item.as_of || !in_.accept("for")) return;
    expect("system_time", "SYSTEM_TIME AS OF");
    expect("as", "AS OF");
    expect("of", "OF");
    item.as_of = expression();
  };
  accept_system_time();
  if (std::optional<Name> given = alias()) {
    item.alias = std::move(given);
    item.columns = names_in_brackets();
  }
  accept_system_time();
  return &item;
}

FromItem& Parser::table_or_function() {
  const Text start = in_.token().text;
  const auto add = [&](decltype(FromItem::what) what) -> FromItem& {
    return script_.from_items.emplace_back(
        FromItem{expr::spanning(start, in_.last()), std::move(what)});
  };
  if (at_subquery()) return add(bracketed_query());
  if (in_.token().is("table") && in_.ahead().is("(")) in_.advance();
  if (in_.accept("(")) {
    const FromItem* inner = in_.nested([this] { return from_clause(); });
    expect(")", "')'");
    return add(FromItem::Joined{inner});
  }
  if (in_.token().is("lateral")) refuse_missing_feature();
  if (in_.token().kind != expr::Token::Kind::word || !in_.ahead().is("(")) return named_table();
  const std::string function = in_.token().value;
  if (function == "values") return add(simple_query());
  if (function == "unnest") return add(unnested());
  if (function == "tumble" || function == "hop" || function == "session")
    return add(in_.nested([this] { return windowed(); }));
  if (function.starts_with("read_")) return read_call();
  origin_.lacks(start, "the table function " + quote(function),
                function == "range" || function == "generate_series"
                    ? "CREATE TABLE ... WITH (type = 'generate', tuples = n) numbers its rows"
                    : "there are TUMBLE, HOP, SESSION, unnest, and read_ with a format's name");
}

// If the name is that of a given table, or of standard input.
void Parser::add_implied_table(const Name& name) {
  const std::string lowered = expr::lower(name.name);
  const auto given = std::ranges::find(given_tables_, lowered, expr::lower);
  const bool is_given = given != given_tables_.end();
  if (!is_given && lowered != "stdin") return;
  if (!table_names_.insert(lowered).second && is_given)
    origin_.refuse(name.text, "a second table or view " + quote(name.name), "rename one");
  named_[lowered].emplace_back(&script_.tables.emplace_back(
      Table{.name = {is_given ? *given : lowered, name.text}, .is_stdin = !is_given}));
}

FromItem& Parser::named_table() {
  const bool is_string = in_.token().kind == expr::Token::Kind::string;
  const Name given = is_string ? Name{in_.advance().value, in_.last()} : name();
  FromItem& item = script_.from_items.emplace_back(FromItem{given.text, FromItem::Read{nullptr}});
  item.alias = given;
  const std::string lowered = expr::lower(given.name);
  if (!is_string && !named_.contains(lowered)) add_implied_table(given);
  const auto found = is_string ? named_.end() : named_.find(lowered);
  FromItem::Read read{nullptr};
  if (found != named_.end()) {
    if (const auto* view = std::get_if<const View*>(&found->second.back())) {
      reads_->views.insert(*view);
      item.what = *view;
      return item;
    }
    read.table = std::get<const Table*>(found->second.back());
    if ((in_.ahead().is("late") || in_.ahead().is("errors")) && in_.accept("."))
      read.stream = in_.advance().value;
  } else if (is_string || given.name.find_first_of("./") != std::string::npos) {
    read.table = file_table(given);
    item.alias->name = stem_of(given.name);
  } else {
    std::vector<std::string> names = given_tables_;
    for (const std::string& known : std::views::keys(named_)) names.push_back(known);
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    if (in_.token().is("."))
      origin_.lacks(given.text, "a dot in a table's name",
                    "there are no schemas, and a file's path goes in single quotes");
    const bool may_be_a_path = names.empty() || in_.token().is("/");
    origin_.refuse(given.text, "unknown table " + quote(given.name),
                   may_be_a_path ? "create it first, or write a file's path in single quotes"
                                 : suggest(lowered, names));
  }
  reads_->tables.insert(read.table);
  item.what = read;
  return item;
}

// read_csv('a.csv', delimiter = ';') is a table with that format, path and options.
FromItem& Parser::read_call() {
  const expr::Token function = in_.advance();
  in_.advance();
  if (in_.token().kind != expr::Token::Kind::string)
    origin_.refuse(in_.token().text, "expected a path", "write one path or glob, in single quotes");
  const Name path{in_.advance().value, in_.last()};
  Table& table = add_file_table(path);
  std::string format = function.value.substr(Text("read_").size());
  if (format.ends_with("_auto")) format.resize(format.rfind('_'));
  table.format = format == "json" || format == "ndjson" ? "jsonl" : format;
  while (in_.accept(",")) table.options.push_back(option());
  expect(")", "',' or ')'");
  reads_->tables.insert(&table);
  FromItem& item = script_.from_items.emplace_back(
      FromItem{expr::spanning(function.text, in_.last()), FromItem::Read{&table}});
  item.alias = Name{function.value, function.text};
  return item;
}

const Table* Parser::file_table(const Name& path) {
  const Table*& table = files_[path.name];
  return table ? table : table = &add_file_table(path);
}

Table& Parser::add_file_table(const Name& path) {
  std::string stem = stem_of(path.name);
  std::erase_if(stem, [](char c) { return !is_letter(c) && !is_digit(c) && c != '_' && c != '-'; });
  if (stem.empty() || stem == "stdin") stem += "file";
  std::string name = stem;
  const auto is_given = [&] {
    return std::ranges::count(given_tables_, expr::lower(name), expr::lower) > 0;
  };
  for (size_t number = 2; is_given() || !table_names_.insert(expr::lower(name)).second; ++number)
    name = stem + "_" + std::to_string(number);
  return script_.tables.emplace_back(Table{.name = {name, path.text}, .path = path.name});
}

FromItem::Windowed Parser::windowed() {
  FromItem::Windowed call{in_.advance().value};
  in_.advance();
  if (!in_.ahead().is("(")) in_.accept("table");
  call.input = &table_or_function();
  // The keys of a session and its time are one list, but for brackets around the keys.
  const bool has_keys = call.function == "session" && in_.accept("partition");
  if (has_keys) expect("by", "BY");
  if (has_keys && in_.accept("(")) {
    call.partition_by = expressions();
    expect(")", "',' or ')'");
  }
  if (!has_keys || !call.partition_by.empty()) expect(",", "',' and the column of times");
  Syntaxes arguments;
  do {
    if (in_.ahead().is(":=")) {
      const expr::Token key = in_.advance();
      in_.advance();
      if (call.function == "session" || (!key.is("offset") && !key.is("timezone"))) {
        origin_.refuse(key.text, "unknown argument " + quote(key.text),
                       "TUMBLE and HOP take offset and timezone");
      }
      (key.is("offset") ? call.offset : call.timezone) = expression();
    } else if (in_.ahead().is("(") && in_.accept("descriptor")) {
      in_.advance();
      arguments.push_back(expression());
      expect(")", "')'");
    } else {
      arguments.push_back(expression());
    }
  } while (in_.accept(","));
  const size_t lengths = call.function == "hop" ? 2 : 1;
  if (call.function != "session" && arguments.size() == lengths + 2 && !call.offset) {
    call.offset = std::move(arguments.back());
    arguments.pop_back();
  }
  const bool keys_lead = has_keys && call.partition_by.empty();
  if (keys_lead ? arguments.size() < 3 : arguments.size() != lengths + 1) {
    origin_.refuse(in_.token().text, "wrong arguments",
                   call.function == "tumble" ? "expected TUMBLE(table, time, size)"
                   : call.function == "hop"
                       ? "expected HOP(table, time, every, size)"
                       : "expected SESSION(table PARTITION BY keys, time, gap)");
  }
  expect(")", "',' or ')'");
  const auto time = arguments.end() - static_cast<ptrdiff_t>(lengths) - 1;
  call.partition_by.insert(call.partition_by.end(), arguments.begin(), time);
  call.time = *time;
  call.lengths.assign(time + 1, arguments.end());
  return call;
}

FromItem::Unnested Parser::unnested() {
  in_.advance();
  in_.advance();
  FromItem::Unnested call{expressions()};
  expect(")", "',' or ')'");
  call.has_ordinality = in_.ahead().is("ordinality") && in_.accept("with");
  if (call.has_ordinality) in_.advance();
  return call;
}

}  // namespace swell::sql
