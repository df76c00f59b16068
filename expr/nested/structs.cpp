#include "expr/nested/structs.hpp"

#include "data/items.hpp"
#include "data/suggestion.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {

namespace {

Operation member_extraction(CallSite& site) {
  const DataType type = site.types[0];
  const Text name = site.required_text(1, "the name of a member");
  const auto place = type.find(name);
  if (!place) {
    std::vector<std::string> names;
    for (const Member& member : type.members()) names.push_back(member.name);
    throw Fault("there is no member " + quote(name) + "; " + suggest(name, names));
  }
  const DataType result = type.members()[*place].type;
  return {result, [result, before = type.members().first(*place)](const Call& call) {
            const Vector& structs = call.arguments[0];
            VectorBuilder members(result, call.rows, call.work);
            for (size_t row = 0; row < call.rows; ++row) {
              if (!structs.has_value(row)) continue;
              ItemReader items(structs.at<Text>(row));
              for (const Member& member : before) items.skip(member.type);
              members.set_item(row, items.skip(result));
            }
            return members.vector();
          }};
}

}  // namespace

Operation struct_packing(DataType type, bool has_marker) {
  return {type, by_appending([has_marker](const Call& call, size_t row, std::string& out) {
            bool is_there = !has_marker || call.arguments[0].has_value(row);
            for (const Vector& member : call.arguments.subspan(has_marker ? 1 : 0)) {
              append_item(out, member.type, member.datum(row));
              check_length(out.size());
              is_there |= member.has_value(row);
            }
            return is_there;
          })};
}

void add_struct_functions(FunctionRegistry& all) {
  all.add("struct_pack(name := x, …)", "A struct. Also `{'name': x, …}`.",
          "struct_pack(sku := 'a', n := 2)", "{'sku': a, 'n': 2}");
  all.add("struct_extract(struct, name)", "A member. Also `struct.name` and `struct['name']`.",
          "struct_extract({'n': 2}, 'n')", "2");
  for (const Text name : {"struct_extract", ".", "[]"})
    all[name].prepares({any_struct, TypeId::string}, member_extraction);
}

}  // namespace swell::expr
