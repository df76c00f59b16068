#include "expr/parse/frame_parser.hpp"

namespace swell::expr {
namespace {

void add_bound(Syntax& frame, std::string direction, Syntax offset) {
  frame.names.push_back(std::move(direction));
  frame.operands.push_back(std::move(offset));
}

void parse_bound(TokenStream& in, const std::function<Syntax()>& offset, Syntax& frame) {
  const Syntax none{.kind = Syntax::Kind::null, .text = in.token().text};
  if (in.accept("current")) {
    in.expect("row", "ROW");
    return add_bound(frame, "current", none);
  }
  if (in.token().is("null")) in.expected("an offset, UNBOUNDED or CURRENT ROW");
  const bool is_unbounded = in.accept("unbounded");
  Syntax amount = is_unbounded ? none : offset();
  if (is_unbounded && !in.token().is(frame.names.empty() ? "preceding" : "following"))
    in.expected(frame.names.empty() ? "PRECEDING, at the start of a frame"
                                    : "FOLLOWING, at the end of a frame");
  if (!in.token().is("preceding") && !in.token().is("following"))
    in.expected("PRECEDING or FOLLOWING");
  add_bound(frame, in.advance().value, std::move(amount));
}

void refuse_other_frames(const TokenStream& in) {
  const Token& next = in.token();
  if (next.is("groups") || next.is("exclude")) {
    in.origin().refuse(next.text, "a frame with " + std::string(next.text),
                       "only ROWS and RANGE are supported, with no row left out");
  }
}

}  // namespace

Syntax usual_frame(Text call) {
  Syntax frame{.kind = Syntax::Kind::frame, .text = call, .name = "range"};
  for (const char* direction : {"preceding", "current"})
    add_bound(frame, direction, {.kind = Syntax::Kind::null, .text = call});
  return frame;
}

Syntax parse_over(TokenStream& in, const std::function<Syntax()>& offset) {
  const Text start = in.last();
  in.expect("(", "'('");
  if (in.token().is("partition") || in.token().is("order")) {
    in.origin().refuse(in.token().text, "PARTITION BY or ORDER BY in OVER",
                       "give those as the operator's `group_by` and `by`");
  }
  if (in.token().is(")")) {
    in.origin().refuse(start, "an empty OVER",
                       "leave it out for a running value, or write OVER (ROWS BETWEEN UNBOUNDED "
                       "PRECEDING AND UNBOUNDED FOLLOWING) for the whole partition");
  }
  Syntax frame = parse_frame(in, start, offset);
  in.expect(")", "')'");
  frame.text = spanning(start, in.last());
  return frame;
}

Syntax parse_frame(TokenStream& in, Text start, const std::function<Syntax()>& offset) {
  refuse_other_frames(in);
  if (!in.token().is("rows") && !in.token().is("range")) in.expected("ROWS or RANGE");
  Syntax frame{.kind = Syntax::Kind::frame, .name = in.advance().value};
  const bool has_end = in.accept("between");
  parse_bound(in, offset, frame);
  if (has_end) {
    in.expect("and", "AND");
    parse_bound(in, offset, frame);
  } else {
    add_bound(frame, "current", {.kind = Syntax::Kind::null, .text = in.last()});
  }
  refuse_other_frames(in);
  frame.text = spanning(start, in.last());
  const std::string& from = frame.names[0];
  if (from != frame.names[1] && (from == "following" || frame.names[1] == "preceding"))
    in.origin().refuse(frame.text, "a frame that ends before it starts", "swap its bounds");
  return frame;
}

}  // namespace swell::expr
