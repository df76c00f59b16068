// Reads a script by recursive descent. Expressions are left to expr/parse. The methods for
// statements, queries and FROM clauses each have a file, and all may throw QueryError.
#pragma once

#include <memory>
#include <unordered_map>

#include "expr/parse/parser.hpp"
#include "query/sql/parse/script.hpp"

namespace swell::sql {

// `given_tables` are those that the script may read without creating them.
std::unique_ptr<const Script> parse_script(const expr::Origin& origin,
                                           const std::vector<std::string>& given_tables);

class Parser final : expr::QuerySyntax {
 public:
  Parser(Script& script, const std::vector<std::string>& given_tables)
      : script_(script), origin_(script.origin), in_(script.origin), given_tables_(given_tables) {}

  void statements();

 private:
  // statements.cpp
  void statement();
  void create();
  void create_table(const Name& name);
  void create_view(View& view);
  void table_element(Table& table);
  void primary_key(Table& table, const Name* column);
  Table::Watermark watermark();
  std::vector<Option> options();
  Option option();
  void insert();
  void add_insert(Insert insert);
  void note_reads();

  // queries.cpp
  bool at_subquery() const override;
  int64_t subquery() override;
  int64_t window() override;
  void refuse_keyword() const override;
  void refuse_missing_feature() const override;
  const Query* query();
  const Query* bracketed_query();
  const View* common_table();
  Query* compound(bool of_intersections);
  Query* simple_query();
  Query::Values values();
  Select select();
  void select_list(Select& select);
  SelectItem select_item();
  SelectItem star();
  void group_by(Select& select);
  void order_by(Query& query);
  void limits(Query& query);
  Syntaxes orderings();

  // from_clauses.cpp
  const FromItem* from_clause();
  void joins(FromItem::Joined& joined);
  std::optional<JoinItem> join_words();
  const FromItem* from_item();
  FromItem& table_or_function();
  FromItem& named_table();
  void add_implied_table(const Name& name);
  const Table* file_table(const Name& path);
  Table& add_file_table(const Name& path);
  FromItem& read_call();
  FromItem::Windowed windowed();
  FromItem::Unnested unnested();

  // parser.cpp
  Syntax expression();
  Syntax checked(Syntax syntax) const;
  Syntaxes expressions();
  Name name();
  std::optional<Name> alias();
  std::vector<Name> names_in_brackets();  // None if there is no bracket.
  void expect(Text spelling, const char* what);
  [[noreturn]] void expected(const std::string& what) const;

  Script& script_;
  const expr::Origin& origin_;
  expr::TokenStream in_;
  const std::vector<std::string>& given_tables_;

  // By name in lower case. The last is the one in scope.
  std::unordered_map<std::string, std::vector<std::variant<const Table*, const View*>>> named_;
  std::unordered_map<std::string, const Table*> files_;
  std::set<std::string> table_names_;  // In lower case, with those that files were given.
  Reads* reads_ = &script_.reads;      // What the current statement reads.
};

}  // namespace swell::sql
