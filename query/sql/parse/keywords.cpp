#include "query/sql/parse/keywords.hpp"

#include <algorithm>
#include <array>

namespace swell::sql {

namespace {

constexpr auto reserved_in_sql = std::to_array<Text>(
    {"all",      "and",   "as",     "asc",       "between", "case",   "create",  "cross",  "desc",
     "distinct", "else",  "end",    "except",    "fetch",   "for",    "from",    "group",  "having",
     "ilike",    "in",    "inner",  "intersect", "into",    "is",     "join",    "like",   "limit",
     "not",      "null",  "offset", "on",        "or",      "order",  "qualify", "select", "table",
     "then",     "union", "using",  "when",      "where",   "window", "with"});

// These may name a column, but after a value or a table they go on with the statement.
constexpr auto continuing_words = std::to_array<Text>({"anti",
                                                       "asof",
                                                       "collate",
                                                       "emit",
                                                       "full",
                                                       "glob",
                                                       "insert",
                                                       "isnull",
                                                       "lateral",
                                                       "left",
                                                       "match_recognize",
                                                       "natural",
                                                       "notnull",
                                                       "outer",
                                                       "pivot",
                                                       "positional",
                                                       "returning",
                                                       "right",
                                                       "semi",
                                                       "similar",
                                                       "tablesample",
                                                       "unpivot"});

struct MissingFeature {
  Text first;
  Text second;  // Empty if any token may follow.
  const char* name;
  const char* hint;
};

constexpr const char* only_inserts = "a script reads its tables, and only INSERT writes one";
constexpr const char* pivot_hint = "write an aggregate with FILTER for each column";
constexpr const char* sample_hint = "keep a share of the rows with WHERE, such as id % 100 = 0";
constexpr const char* grouping_hint = "join one query for each grouping with UNION ALL";
constexpr const char* one_query = "a script is one query, which succeeds or fails as a whole";
constexpr const char* quantile_hint = "write such as quantile_cont(x, 0.5)";
constexpr const char* constraint_hint = "leave it out, and test the rows with WHERE";

constexpr auto missing_features = std::to_array<MissingFeature>({
    {"alter", "", "ALTER", "change the CREATE statement, or use --set"},
    {"attach", "", "ATTACH", "create a table for each file"},
    {"begin", "", "a transaction", one_query},
    {"call", "", "CALL", "write a SELECT"},
    {"check", "(", "CHECK", constraint_hint},
    {"collate", "", "COLLATE", "compare lower(x) instead"},
    {"commit", "", "a transaction", one_query},
    {"constraint", "", "CONSTRAINT", constraint_hint},
    {"copy", "", "COPY", "create a table WITH (path = ...), and INSERT INTO it"},
    {"cube", "(", "CUBE", grouping_hint},
    {"default", "", "DEFAULT", "use coalesce in a computed column"},
    {"delete", "", "DELETE", only_inserts},
    {"describe", "", "DESCRIBE", "`swell check` lists the columns of each table"},
    {"drop", "", "DROP", "tables and views last only as long as their script"},
    {"emit", "", "EMIT CHANGES within a query",
     "put it at the end of the INSERT or the bare SELECT"},
    {"foreign", "key", "FOREIGN KEY", constraint_hint},
    {"glob", "", "GLOB", "use LIKE or regexp_matches"},
    {"grouping", "sets", "GROUPING SETS", grouping_hint},
    {"ignore", "nulls", "IGNORE NULLS", "the aggregates first and last pass over nulls"},
    {"install", "", "INSTALL", "there are no extensions"},
    {"into", "", "SELECT INTO", "write INSERT INTO before the SELECT"},
    {"isnull", "", "ISNULL", "write IS NULL"},
    {"lateral", "", "LATERAL", "use a join, or a subquery as a value"},
    {"load", "", "LOAD", "there are no extensions"},
    {"match_recognize", "", "MATCH_RECOGNIZE", "compare neighbouring rows with lag and lead"},
    {"merge", "", "MERGE", only_inserts},
    {"not", "null", "NOT NULL", "test a value with IS NOT NULL, in WHERE"},
    {"notnull", "", "NOTNULL", "write IS NOT NULL"},
    {"on", "conflict", "ON CONFLICT", only_inserts},
    {"percent", "", "a LIMIT in per cent", "give a number of rows"},
    {"pivot", "", "PIVOT", pivot_hint},
    {"placing", "", "overlay", "join the parts with || and substring"},
    {"positional", "", "POSITIONAL JOIN", "join on row_number() OVER ()"},
    {"pragma", "", "PRAGMA", "settings are SET runtime.KEY = VALUE"},
    {"prepare", "", "PREPARE", "write the statement itself"},
    {"recursive", "", "WITH RECURSIVE", "a stream cannot feed itself; write each step out"},
    {"references", "", "REFERENCES", constraint_hint},
    {"rename", "", "* RENAME", "EXCLUDE the column, and select it with AS"},
    {"respect", "nulls", "RESPECT NULLS", "leave it out, since that is what happens"},
    {"returning", "", "RETURNING", "add a SELECT of the same view"},
    {"rollback", "", "a transaction", one_query},
    {"rollup", "(", "ROLLUP", grouping_hint},
    {"show", "", "SHOW", "`swell check` lists the columns of each table"},
    {"similar", "to", "SIMILAR TO", "use regexp_full_match"},
    {"summarize", "", "SUMMARIZE", "select the aggregates that you want"},
    {"tablesample", "", "TABLESAMPLE", sample_hint},
    {"truncate", "", "TRUNCATE", only_inserts},
    {"unique", "", "UNIQUE", constraint_hint},
    {"unpivot", "", "UNPIVOT", "unnest a list of the columns"},
    {"update", "", "UPDATE", only_inserts},
    {"use", "", "USE", "there is only one schema"},
    {"using", "sample", "USING SAMPLE", sample_hint},
    {"with", "ties", "WITH TIES", "write QUALIFY rank() OVER (ORDER BY ...) <= n"},
    {"within", "group", "WITHIN GROUP", quantile_hint},
    {"?", "", "a parameter with no name", "write $name, and give it with --param"},
    {":=", "", "a named argument", "give the arguments in their order"},
});

bool is_among(const expr::Token& token, std::span<const Text> words) {
  return token.kind == expr::Token::Kind::word && std::ranges::count(words, token.value) > 0;
}

}  // namespace

bool is_reserved(const expr::Token& token) { return is_among(token, reserved_in_sql); }

bool is_bare_alias(const expr::Token& token) {
  return token.kind == expr::Token::Kind::quoted_name ||
         (token.kind == expr::Token::Kind::word && !is_reserved(token) &&
          !is_among(token, continuing_words));
}

void refuse_missing_feature(const expr::TokenStream& in) {
  for (const auto& [first, second, name, hint] : missing_features) {
    if (in.token().is(first) && (second.empty() || in.ahead().is(second)))
      in.origin().lacks(in.token().text, name, hint);
  }
}

}  // namespace swell::sql
