// SELECT, VALUES, WITH and the set operations.
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "expr/parse/frame_parser.hpp"
#include "query/sql/parse/keywords.hpp"
#include "query/sql/parse/parser.hpp"

namespace swell::sql {

namespace {

bool is_one_of(const expr::Token& token, std::initializer_list<Text> spellings) {
  return std::ranges::any_of(spellings, [&](Text spelling) { return token.is(spelling); });
}

// Brackets with nothing in them, or with a comma of their own.
bool at_list_in_brackets(expr::TokenStream ahead) {
  if (!ahead.accept("(")) return false;
  if (ahead.token().is(")")) return true;
  for (size_t depth = 1; depth > 0 && ahead.token().kind != expr::Token::Kind::end;) {
    const expr::Token token = ahead.advance();
    if (depth == 1 && token.is(",")) return true;
    if (is_one_of(token, {"(", "[", "{"})) ++depth;
    if (is_one_of(token, {")", "]", "}"})) --depth;
  }
  return false;
}

// True if the token ends a select list or a GROUP BY list, so that a list may end with a comma.
bool ends_a_list(const expr::Token& token) {
  return token.kind == expr::Token::Kind::end ||
         is_one_of(token, {")", ";", "from", "where", "group", "having", "window", "qualify",
                           "order", "limit", "union", "except", "intersect"});
}

}  // namespace

// ((SELECT 1) UNION SELECT 2) is a query, and ((SELECT 1) + 2) is not.
bool Parser::at_subquery() const {
  if (!in_.token().is("(")) return false;
  expr::TokenStream ahead = in_;
  size_t open = 0;
  for (; open <= max_nesting && ahead.accept("("); ++open) {
  }
  const bool has_rows = ahead.token().is("values") && ahead.ahead().is("(");
  if (!has_rows && !is_one_of(ahead.token(), {"select", "with", "from"})) return false;
  for (size_t depth = open; open > 1 && ahead.token().kind != expr::Token::Kind::end;) {
    const expr::Token token = ahead.advance();
    if (token.is("(")) ++depth;
    if (!token.is(")") || --depth >= open) continue;
    --open;
    if (!is_one_of(ahead.token(),
                   {")", "union", "except", "intersect", "order", "limit", "offset", "fetch"}))
      return false;
  }
  return true;
}

int64_t Parser::subquery() {
  const Query* inner = bracketed_query();
  script_.subqueries.push_back(inner);
  return std::ssize(script_.subqueries) - 1;
}

int64_t Parser::window() {
  const int64_t number = std::ssize(script_.windows);
  WindowSpec& spec = script_.windows.emplace_back();
  const Text start = in_.last();
  if (!in_.accept("(")) {
    spec.base = name();
    return number;
  }
  if (!is_one_of(in_.token(), {"partition", "order", "rows", "range", "groups", ")"}))
    spec.base = name();
  if (in_.accept("partition")) {
    expect("by", "BY");
    spec.partition_by = expressions();
  }
  if (in_.accept("order")) {
    expect("by", "BY");
    spec.order_by = orderings();
  }
  if (!in_.token().is(")"))
    spec.frame = expr::parse_frame(in_, start, [this] { return expr::parse_sum(in_, *this); });
  expect(")", "')'");
  return number;
}

void Parser::refuse_keyword() const {
  if (is_reserved(in_.token())) expected("a value (a column of that name goes in double quotes)");
}

void Parser::refuse_missing_feature() const { sql::refuse_missing_feature(in_); }

const Query* Parser::bracketed_query() {
  expect("(", "'(' and a query");
  const Query* inner = in_.nested([this] { return query(); });
  expect(")", "')'");
  return inner;
}

const Query* Parser::query() {
  std::vector<const View*> with;
  if (in_.accept("with")) {
    if (in_.token().is("recursive")) refuse_missing_feature();
    do {
      with.push_back(common_table());
    } while (in_.accept(","));
    if (in_.token().is("insert"))
      origin_.lacks(in_.token().text, "WITH before INSERT",
                    "put it after INSERT INTO and its table");
  }
  Query* whole = compound(false);
  whole->with = with;
  if (in_.accept("order")) order_by(*whole);
  limits(*whole);
  for (const View* view : with) {
    const auto entry = named_.find(expr::lower(view->name.name));
    entry->second.pop_back();
    if (entry->second.empty()) named_.erase(entry);
  }
  return whole;
}

const View* Parser::common_table() {
  View& view = script_.views.emplace_back(View{name()});
  view.columns = names_in_brackets();
  expect("as", "AS and a query in brackets");
  if (in_.ahead().is("materialized")) in_.accept("not");
  in_.accept("materialized");
  view.query = bracketed_query();
  named_[expr::lower(view.name.name)].emplace_back(&view);
  return &view;
}

// INTERSECT holds its operands more tightly than UNION and EXCEPT do.
Query* Parser::compound(bool of_intersections) {
  const auto operand = [&] { return of_intersections ? simple_query() : compound(true); };
  Query* first = operand();
  Query::Compound all{first};
  while (of_intersections ? in_.token().is("intersect")
                          : is_one_of(in_.token(), {"union", "except"})) {
    const expr::Token word = in_.advance();
    Query::SetOperation operation{word.text, word.value, in_.accept("all")};
    if (!operation.all) in_.accept("distinct");
    operation.by_name = word.is("union") && in_.accept("by");
    if (operation.by_name) expect("name", "NAME");
    operation.right = operand();
    all.operations.push_back(std::move(operation));
  }
  if (all.operations.empty()) return first;
  return &script_.queries.emplace_back(Query{first->text, std::move(all)});
}

Query* Parser::simple_query() {
  Query& simple = script_.queries.emplace_back(Query{in_.token().text});
  if (in_.token().is("(")) {
    simple.body = Query::Compound{bracketed_query()};
  } else if (in_.accept("values")) {
    simple.body = values();
  } else {
    simple.body = select();
  }
  return &simple;
}

Query::Values Parser::values() {
  reads_->one_row = true;
  Query::Values values;
  do {
    const Text start = in_.token().text;
    expect("(", "'(' and a row");
    values.rows.push_back(expressions());
    expect(")", "',' or ')'");
    if (values.rows.back().size() == values.rows[0].size()) continue;
    origin_.refuse(expr::spanning(start, in_.last()), "a row of another length",
                   "the first has " + std::to_string(values.rows[0].size()) + " values");
  } while (in_.accept(",") && in_.token().is("("));
  return values;
}

Select Parser::select() {
  Select select;
  const Text start = in_.token().text;
  if (in_.accept("from")) select.from = from_clause();
  if (select.from && !in_.token().is("select")) {
    select.items.push_back({{Syntax::Kind::column, start}, {}, true});
  } else {
    expect("select", "SELECT");
    select_list(select);
  }
  if (!select.from && in_.accept("from")) select.from = from_clause();
  reads_->one_row |= !select.from;
  if (in_.accept("where")) select.where = expression();
  if (in_.accept("group")) group_by(select);
  if (in_.accept("having")) select.having = expression();
  if (in_.accept("qualify")) select.qualify = expression();
  for (bool more = in_.accept("window"); more; more = in_.accept(",")) {
    const Name named = name();
    expect("as", "AS");
    const WindowSpec& spec = script_.windows[static_cast<size_t>(window())];
    if (!select.windows.emplace(expr::lower(named.name), &spec).second)
      origin_.refuse(named.text, "a second window " + quote(named.name), "rename one");
  }
  if (!select.qualify && in_.accept("qualify")) select.qualify = expression();
  return select;
}

void Parser::select_list(Select& select) {
  select.is_distinct = !in_.accept("all") && in_.accept("distinct");
  if (select.is_distinct && in_.accept("on")) {
    select.is_distinct = false;
    expect("(", "'('");
    select.distinct_on = expressions();
    expect(")", "',' or ')'");
  }
  if (in_.token().is("top") && in_.ahead().kind == expr::Token::Kind::number)
    origin_.lacks(in_.token().text, "TOP", "write LIMIT at the end");
  do {
    select.items.push_back(select_item());
  } while (in_.accept(",") && !ends_a_list(in_.token()));
}

SelectItem Parser::select_item() {
  expr::TokenStream ahead = in_;
  while (ahead.ahead().is(".")) {
    ahead.advance();
    ahead.advance();
  }
  if (ahead.token().is("*")) return star();
  SelectItem item;
  if (in_.ahead().is(":") && is_bare_alias(in_.token())) {
    item.alias = name();
    in_.advance();
  }
  item.value = expression();
  if (in_.ahead().is("group") || in_.ahead().is("nulls")) {
    if (is_one_of(in_.token(), {"within", "ignore", "respect"})) refuse_missing_feature();
  }
  if (!item.alias) item.alias = alias();
  return item;
}

SelectItem Parser::star() {
  SelectItem item{{Syntax::Kind::column, in_.token().text}, {}, true};
  for (; !in_.accept("*"); in_.advance()) item.value.names.push_back(in_.name());
  item.value.text = expr::spanning(item.value.text, in_.last());
  const auto select_follows = [this] {
    expr::TokenStream ahead = in_;
    ahead.advance();
    return is_one_of(ahead.ahead(), {"select", "from", "with", "values", "("});
  };
  const auto each_of_list = [this](const auto& read) {
    if (!in_.accept("(")) return read();
    do {
      read();
    } while (in_.accept(",") && !in_.token().is(")"));
    expect(")", "',' or ')'");
  };
  if (is_one_of(in_.token(), {"like", "ilike"}))
    origin_.lacks(in_.token().text, "* LIKE", "name the columns, or EXCLUDE the others");
  if (in_.token().is("except") && in_.ahead().is("(") && !select_follows())
    origin_.lacks(in_.token().text, "* EXCEPT", "write * EXCLUDE");
  if (in_.accept("exclude")) {
    each_of_list([&] {
      if (item.excluded.emplace_back(expression()).kind != Syntax::Kind::column)
        origin_.refuse(item.excluded.back().text, "this is no column", "EXCLUDE takes names");
    });
  }
  if (in_.accept("replace")) {
    each_of_list([&] {
      Syntax value = expression();
      expect("as", "AS and the column to replace");
      item.replaced.push_back({std::move(value), name()});
    });
  }
  return item;
}

void Parser::group_by(Select& select) {
  expect("by", "BY");
  Syntaxes& keys = select.group_by.emplace();
  select.groups_by_all = in_.accept("all");
  if (select.groups_by_all) return;
  do {
    if (is_one_of(in_.token(), {"rollup", "cube", "grouping"})) refuse_missing_feature();
    if (at_list_in_brackets(in_) && !at_subquery()) {
      in_.advance();
      if (!in_.token().is(")")) std::ranges::move(expressions(), std::back_inserter(keys));
      expect(")", "',' or ')'");
    } else if (in_.ahead().is("(") && is_one_of(in_.token(), {"tumble", "hop", "session"})) {
      origin_.lacks(in_.token().text, "a window function in GROUP BY",
                    "write FROM TUMBLE(t, time, size), and GROUP BY window_start");
    } else {
      keys.push_back(expression());
    }
  } while (in_.accept(",") && !ends_a_list(in_.token()));
}

void Parser::order_by(Query& query) {
  expect("by", "BY");
  if (in_.accept("all")) {
    query.order_by_all = expr::parse_sort_order(in_, false);
  } else {
    query.order_by = orderings();
  }
}

Syntaxes Parser::orderings() {
  Syntaxes keys;
  do {
    keys.push_back(checked(expr::parse_ordering(in_, *this)));
  } while (in_.accept(","));
  return keys;
}

void Parser::limits(Query& query) {
  const auto accept_rows = [this] { return in_.accept("rows") || in_.accept("row"); };
  for (bool has_limit = false;;) {
    if (!has_limit && in_.accept("limit")) {
      has_limit = true;
      if (in_.ahead().is("%"))
        origin_.lacks(in_.ahead().text, "a LIMIT in per cent", "give a number of rows");
      if (!in_.accept("all")) query.limit = expression();
    } else if (!has_limit && in_.accept("fetch")) {
      has_limit = true;
      if (!in_.accept("next")) expect("first", "FIRST or NEXT");
      query.limit = Syntax{Syntax::Kind::integer, in_.last(), "", int64_t{1}};
      if (!accept_rows()) {
        query.limit = expression();
        if (!accept_rows()) expected("ROWS");
      }
      expect("only", "ONLY");
    } else if (!query.offset && in_.accept("offset")) {
      query.offset = expression();
      accept_rows();
    } else {
      return;
    }
  }
}

}  // namespace swell::sql
