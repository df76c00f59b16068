#include "format/avro/schema_registry.hpp"

#include <fmt/format.h>

#include "data/error.hpp"
#include "data/json_string.hpp"
#include "data/limits.hpp"
#include "data/percent_encoding.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/json_walker.hpp"

namespace swell::avro {
namespace {

std::string member_of(JsonView json, Text key) {
  std::string unescaped;
  const auto member = json.member(key);
  return member && member->kind() != JsonView::Kind::null ? std::string(member->as_text(unescaped))
                                                          : "";
}

std::string versions_of(const std::string& subject) {
  return "/subjects/" + percent_encoded(subject) + "/versions";
}

}  // namespace

SchemaRegistry::SchemaRegistry(RegistryOptions options, const StopEvent& stop)
    : options_(std::move(options)), retry_(options_.retry, stop), http_(make_http_client(stop)) {
  while (options_.url.ends_with('/')) options_.url.pop_back();
}

const Type* SchemaRegistry::by_id(uint32_t id, Types& types) {
  return fetch(fmt::format("/schemas/ids/{}", id), types, 0);
}

const Type* SchemaRegistry::latest_of(const std::string& subject, Types& types) {
  return fetch(versions_of(subject) + "/latest", types, 0);
}

const Type* SchemaRegistry::fetch(const std::string& path, Types& types, size_t depth) {
  const std::optional<std::string> answer = ask(path);
  if (!answer) return nullptr;
  const JsonView entry(*answer);
  if (const std::string kind = member_of(entry, "schemaType"); !kind.empty() && kind != "AVRO")
    throw BadRow("its schema is of the type " + quote(kind) + ", and not Avro");
  for (JsonView::Children each(entry.member("references").value_or(JsonView("[]"))); each.next();) {
    const std::string subject = member_of(each.value(), "subject");
    const std::string version = percent_encoded(member_of(each.value(), "version"));
    if (depth == max_nesting || !fetch(versions_of(subject) + "/" + version, types, depth + 1))
      throw BadRow("its schema refers to " + quote(subject) + ", which the registry cannot give");
  }
  return &types.parse(member_of(entry, "schema"));
}

uint32_t SchemaRegistry::add(const std::string& subject, const std::string& schema) {
  std::string body = R"({"schema":)";
  append_json_string(body, schema);
  const std::string answer = ask(versions_of(subject), body += '}').value_or("{}");
  const auto id = parse_int64(member_of(JsonView(answer), "id"));
  if (!id) throw QueryError("registry", "it gave no id for the schema, but " + quote(answer));
  return static_cast<uint32_t>(*id);
}

std::optional<std::string> SchemaRegistry::ask(const std::string& path,
                                               std::optional<Text> body) try {
  const HttpRequest request{options_.url + path,
                            {"Accept: application/vnd.schemaregistry.v1+json, application/json",
                             "Content-Type: application/vnd.schemaregistry.v1+json"},
                            body};
  const HttpResponse response = retry_.persist([&] {
    HttpResponse answer = http_->send(request);
    if (answer.may_be_retried()) throw ServerAway(answer.describe());
    return answer;
  });
  const bool is_object = is_json(response.body) && JsonView(response.body).text().starts_with('{');
  if (response.is_success() && is_object) return response.body;
  // A wrong path has the status 404 too, but no code of five digits.
  if (response.status == 404 && is_object &&
      member_of(JsonView(response.body), "error_code").starts_with("4040"))
    return std::nullopt;
  if (response.status == 409)
    throw ServerRefusal("these columns are not compatible with the topic's earlier schemas; " +
                        response.describe());
  throw ServerRefusal((response.status == 404 || response.is_success()
                           ? "there is no schema registry at this URL; "
                           : "") +
                      response.describe());
} catch (const ServerRefusal& refusal) {
  throw QueryError("registry", refusal.what());
}

}  // namespace swell::avro
