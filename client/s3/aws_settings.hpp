// The keys, region and endpoint of S3, from AWS's usual variables and files.
#pragma once

#include <string>

#include "client/core/retry.hpp"
#include "client/http/http_client.hpp"

namespace swell {

struct AwsKeys {
  std::string id = {};  // Without one, requests are not signed.
  std::string secret = {};
  std::string token = {};
};

struct AwsSettings {
  AwsKeys keys;
  std::string region;
  std::string endpoint;  // Empty for AWS's own.

  // Throws ServerRefusal.
  static AwsSettings of_environment();
};

// The keys of the container's role, or else of the machine's. They last for at least some minutes.
// Throws ServerAway or ServerRefusal.
AwsKeys fetch_role_keys(HttpClient& http);

}  // namespace swell
