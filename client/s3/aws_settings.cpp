#include "client/s3/aws_settings.hpp"

#include <cstdlib>
#include <fstream>
#include <map>

#include <re2/re2.h>

#include "data/json_view.hpp"
#include "data/suggestion.hpp"
#include "transport/core/secrets.hpp"

namespace swell {
namespace {

using Profile = std::map<std::string, std::string>;

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value && *value != 0 ? value : otherwise;
}

// False if the file has no such section. Keys that `profile` has already stay as they are.
bool add_section(const std::string& path, const std::string& wanted, Profile& profile) {
  static const RE2 heading(R"(\x{FEFF}?\s*\[\s*(.*?)\s*\]\s*(?:[#;].*)?)");
  static const RE2 entry(R"(\s*(\w+)\s*=\s*(\S+).*)");
  std::ifstream file(path);
  std::string section;
  bool is_found = false;
  for (std::string line, key, value; std::getline(file, line);) {
    RE2::FullMatch(line, heading, &section);
    is_found |= section == wanted;
    if (section == wanted && RE2::FullMatch(line, entry, &key, &value)) profile.emplace(key, value);
  }
  return is_found;
}

Profile read_profile() {
  const std::string name = variable("AWS_PROFILE", "default");
  const std::string folder = variable("HOME") + "/.aws/";
  Profile profile;
  bool is_found =
      add_section(variable("AWS_SHARED_CREDENTIALS_FILE", folder + "credentials"), name, profile);
  is_found |= add_section(variable("AWS_CONFIG_FILE", folder + "config"),
                          name == "default" ? name : "profile " + name, profile);
  if (!is_found && name != "default")
    throw ServerRefusal("AWS_PROFILE names " + quote(name) + ", which AWS's files do not have");
  return profile;
}

AwsKeys concealing(AwsKeys keys) {
  keep_secret(keys.secret, "***");
  keep_secret(keys.token, "***");
  return keys;
}

std::string body_of(HttpClient& http, const HttpRequest& request) {
  const HttpResponse response = http.send(request);
  if (response.may_be_retried()) throw ServerAway(response.describe());
  if (!response.is_success())
    throw ServerRefusal("cannot get the role's credentials: " + response.describe());
  return response.body;
}

std::string role_document(HttpClient& http) {
  const std::string relative = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  HttpRequest request{relative.empty() ? variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                                       : "http://169.254.170.2" + relative};
  if (!request.url.empty()) {
    std::string proof = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN");
    std::getline(std::ifstream(variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")), proof);
    if (!proof.empty()) request.headers = {"Authorization: " + proof};
    return body_of(http, request);
  }
  std::string service = variable("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://169.254.169.254");
  if (service.ends_with('/')) service.pop_back();
  const std::string session = body_of(
      http,
      {service + "/latest/api/token", {"X-aws-ec2-metadata-token-ttl-seconds: 60"}, "", "PUT"});
  request = {service + "/latest/meta-data/iam/security-credentials/",
             {"X-aws-ec2-metadata-token: " + session}};
  const std::string role = body_of(http, request);
  request.url += role.substr(0, role.find('\n'));
  return body_of(http, request);
}

}  // namespace

AwsSettings AwsSettings::of_environment() {
  Profile profile = read_profile();
  AwsKeys keys{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
               variable("AWS_SESSION_TOKEN")};
  if (keys.id.empty())
    keys = {profile["aws_access_key_id"], profile["aws_secret_access_key"],
            profile["aws_session_token"]};
  profile.emplace("region", "us-east-1");
  std::string endpoint =
      variable("AWS_ENDPOINT_URL_S3", variable("AWS_ENDPOINT_URL", profile["endpoint_url"]));
  while (endpoint.ends_with('/')) endpoint.pop_back();
  if (!endpoint.empty() && !origin_of(endpoint))
    throw ServerRefusal("the endpoint of S3 must start with http:// or https://");
  return {concealing(keys),
          variable("AWS_REGION", variable("AWS_DEFAULT_REGION", profile["region"])), endpoint};
}

AwsKeys fetch_role_keys(HttpClient& http) {
  const std::string document = role_document(http);
  const auto member = [&](Text key) {
    std::string unescaped;
    const auto value = JsonView(document).member(key);
    if (!value) throw ServerRefusal("the role's credentials have no " + quote(key));
    return std::string(value->as_text(unescaped));
  };
  return concealing({member("AccessKeyId"), member("SecretAccessKey"), member("Token")});
}

}  // namespace swell
