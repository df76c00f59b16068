#include "data/ascii.hpp"

#include "tests/catch.hpp"

TEST_CASE("an expression's normal form keeps only what changes its meaning") {
  using swell::normalized_expression;
  CHECK(normalized_expression("SUM( Price * 2 )") == "sum(price*2)");
  CHECK(normalized_expression("X = 'It''s A \"b'") == "x='It''s A \"b'");
  CHECK(normalized_expression(R"("Unit Price" + 1)") == R"("unit price"+1)");
  CHECK(normalized_expression(R"("it's" || Y)") == R"("it's"||y)");
}
