// An SQL script as it was written. Only the names of tables and views have been followed.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "expr/parse/syntax.hpp"
#include "operators/match/pairing.hpp"

namespace swell::sql {

using expr::Syntax;
using Syntaxes = std::vector<Syntax>;

struct FromItem;
struct Query;
struct Table;
struct View;

struct Name {
  std::string name;
  Text text;
};

struct SelectItem {
  Syntax value;  // For a star, a column that has the names before the star, if any.
  std::optional<Name> alias = {};
  bool is_star = false;
  Syntaxes excluded = {};
  std::vector<SelectItem> replaced = {};
};

// What follows OVER, or a name in the WINDOW clause.
struct WindowSpec {
  std::optional<Name> base;
  Syntaxes partition_by = {};
  Syntaxes order_by = {};
  std::optional<Syntax> frame = {};
};

struct JoinItem {
  Text text;
  JoinKind kind = JoinKind::inner;
  bool is_asof = false;
  bool is_natural = false;
  const FromItem* right = nullptr;
  std::optional<Syntax> on = {};
  std::vector<Name> using_columns = {};
};

struct FromItem {
  struct Read {
    const Table* table;
    std::string stream = {};  // "late", "errors", or empty for its rows.
  };
  // TUMBLE, HOP or SESSION.
  struct Windowed {
    std::string function;
    const FromItem* input = nullptr;
    Syntaxes partition_by = {};
    Syntax time = {};
    Syntaxes lengths = {};
    std::optional<Syntax> offset = {};
    std::optional<Syntax> timezone = {};
  };
  struct Unnested {
    Syntaxes lists;
    bool has_ordinality = false;
  };
  struct Joined {
    const FromItem* first;
    std::vector<JoinItem> joins = {};
  };

  Text text;
  std::variant<Read, const View*, const Query*, Windowed, Unnested, Joined> what;
  std::optional<Syntax> as_of = {};  // FOR SYSTEM_TIME.
  std::optional<Name> alias = {};
  std::vector<Name> columns = {};
};

struct Select {
  bool is_distinct = false;
  Syntaxes distinct_on = {};
  std::vector<SelectItem> items = {};
  const FromItem* from = nullptr;
  std::optional<Syntax> where = {};
  bool groups_by_all = false;
  std::optional<Syntaxes> group_by = {};
  std::optional<Syntax> having = {};
  std::map<std::string, const WindowSpec*> windows = {};  // By name, in lower case.
  std::optional<Syntax> qualify = {};
};

struct Query {
  struct Values {
    std::vector<Syntaxes> rows;
  };
  struct SetOperation {
    Text text;
    std::string word;  // "union", "intersect" or "except".
    bool all = false;
    bool by_name = false;
    const Query* right = nullptr;
  };
  // The operations apply from left to right. There are none if it is only a query in brackets.
  struct Compound {
    const Query* first;
    std::vector<SetOperation> operations = {};
  };

  Text text;  // The query's first word.
  std::variant<Select, Values, Compound> body = {};
  std::vector<const View*> with = {};
  Syntaxes order_by = {};
  std::optional<SortOrder> order_by_all = {};
  std::optional<Syntax> limit = {};
  std::optional<Syntax> offset = {};
};

// KEY = VALUE, in WITH or SET.
struct Option {
  std::vector<std::string> path;
  Text text;
  Syntax value;
};

struct Table {
  struct Column {
    Name name;
    std::optional<Syntax> computed;
    DataType type = {};
  };
  struct Watermark {
    Name column;
    Duration delay;
  };

  Name name;  // Holds no dot. A file that FROM names is given one.
  std::vector<Column> columns = {};
  std::optional<Watermark> watermark = {};
  std::vector<Name> primary_key = {};
  std::vector<Option> options = {};
  // For a table that no statement creates.
  std::optional<std::string> path = {};
  std::optional<std::string> format = {};
  bool is_stdin = false;
};

// What a statement names in its FROM clauses.
struct Reads {
  std::set<const Table*> tables;
  std::set<const View*> views;
  bool one_row = false;  // It has VALUES, or a SELECT with no FROM.
};

// A query named by CREATE VIEW, or by WITH.
struct View {
  Name name;
  std::vector<Name> columns = {};
  const Query* query = nullptr;
  std::vector<Option> options = {};
  std::optional<Reads> reads = {};  // Only if it was created.
};

// An INSERT, or a bare SELECT.
struct Insert {
  Text text;
  const Table* table;  // Null for a bare SELECT.
  std::vector<Name> columns = {};
  bool by_name = false;
  const Query* query = nullptr;
  bool emits_changes = false;
};

struct Script {
  explicit Script(expr::Origin text) : origin(std::move(text)) {}
  Script(const Script&) = delete;

  expr::Origin origin;
  std::vector<Option> settings;
  std::vector<Insert> inserts;
  Reads reads;  // What the inserts read, and the views that they need.
  bool is_explained = false;

  // Each part of the script is in one of these. Syntax numbers subqueries and windows by them.
  std::deque<Table> tables;
  std::deque<View> views;
  std::deque<Query> queries;
  std::deque<FromItem> from_items;
  std::deque<WindowSpec> windows;
  std::vector<const Query*> subqueries;
};

}  // namespace swell::sql
