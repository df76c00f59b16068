#include "plan/logical/expressions.hpp"

#include "expr/bind/compiler.hpp"
#include "expr/parse/parser.hpp"

namespace swell {

expr::Expression read_expression(const Setting& text, const std::string& key) {
  const expr::Origin origin(key, text.text(), text.externals());
  expr::Expression expression{origin, expr::parse_expression(origin)};
  expr::check_functions(expression.syntax, origin);
  return expression;
}

}  // namespace swell
