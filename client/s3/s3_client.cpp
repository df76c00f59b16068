#include "client/s3/s3_client.hpp"

#include <sstream>

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <fmt/format.h>

#include "data/utf8.hpp"
#include "transport/core/log.hpp"
#include "transport/core/sha256.hpp"

namespace swell {
namespace {

using Xml = boost::property_tree::ptree;

// What is within the document's one element. Empty if it is no XML.
Xml xml_in(const std::string& body) try {
  std::istringstream in(body);
  Xml document;
  boost::property_tree::read_xml(in, document, boost::property_tree::xml_parser::no_comments);
  return document.empty() ? Xml() : document.front().second;
} catch (const boost::property_tree::ptree_error&) {
  return {};
}

std::string complaint_in(const HttpResponse& response) {
  const Xml error = xml_in(response.body);
  const std::string code = error.get("Code", "");
  return code.empty() ? response.describe()
                      : expr::on_one_line(code + ": " + error.get("Message", ""));
}

}  // namespace

S3Client::S3Client(const S3Options& options, const StopEvent& stop)
    : uses_role_(options.uses_role),
      retry_({options.retry.label, "S3 at " + origin_of(url_of({"BUCKET", ""})).value_or(""),
              options.retry.limit},
             stop),
      http_(make_http_client(stop)) {}

// A bucket with dots in its name would not fit AWS's certificate as a part of the host.
std::string S3Client::url_of(const S3Path& path) const {
  const std::string host = "s3." + settings_.region + ".amazonaws.com";
  const bool is_in_host =
      path.bucket.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  const std::string bucket = percent_encoded(path.bucket);
  return (!settings_.endpoint.empty() ? settings_.endpoint + "/" + bucket
          : is_in_host                ? "https://" + bucket + "." + host
                                      : "https://" + host + "/" + bucket) +
         "/" + percent_encoded(path.key, "/");
}

// AWS offers a role's next keys five minutes before the old ones end.
void S3Client::sign(HttpRequest& request) {
  if (uses_role_ &&
      (keys_renewed_ == Instant() || Clock::now() - keys_renewed_ > std::chrono::minutes(2))) {
    settings_.keys = fetch_role_keys(*http_);
    keys_renewed_ = Clock::now();
  }
  const AwsKeys& keys = settings_.keys;
  if (keys.id.empty()) return;
  request.signer = {"aws:amz:" + settings_.region + ":s3", keys.id, keys.secret};
  request.headers.push_back("x-amz-content-sha256: " + sha256_text(request.body.value_or("")));
  if (!keys.token.empty()) request.headers.push_back("x-amz-security-token: " + keys.token);
}

HttpResponse S3Client::call(const char* method, const S3Path& path, const std::string& query,
                            std::optional<std::string_view> body, std::vector<std::string> headers,
                            std::initializer_list<long> tolerated) {
  if (body) headers.emplace_back("Content-Type: application/octet-stream");
  const std::scoped_lock lock(mutex_);
  HttpResponse response = retry_.persist([&] {
    HttpRequest request{url_of(path) + (query.empty() ? "" : "?") + query, headers, body, method};
    sign(request);
    HttpResponse answer = http_->send(request);
    // The end of an upload is answered 200 before it is known to have worked.
    const bool has_failed = request.method == "POST" && answer.is_success() &&
                            !xml_in(answer.body).get("Code", "").empty();
    if (answer.may_be_retried() || answer.status == 409 || has_failed)
      throw ServerAway(complaint_in(answer));
    return answer;
  });
  const bool lacks_bucket = response.status == 404 && complaint_in(response).starts_with("NoSuchB");
  if (response.is_success() ||
      (std::ranges::count(tolerated, response.status) > 0 && !lacks_bucket))
    return response;
  const bool lacks_keys = response.status == 403 && settings_.keys.id.empty();
  throw ServerRefusal(fmt::format(
      "{}: {}{}", path.text(), complaint_in(response),
      lacks_keys ? "; there are no keys in AWS_ACCESS_KEY_ID or ~/.aws/credentials, and a role's "
                   "are used only if s3.credentials is 'role'"
                 : ""));
}

std::vector<S3Object> S3Client::list(const S3Path& prefix, size_t most) {
  std::vector<S3Object> objects;
  std::string next;
  do {
    const std::string query =
        fmt::format("{}list-type=2&max-keys={}&prefix={}",
                    next.empty() ? "" : "continuation-token=" + percent_encoded(next) + "&",
                    std::min<size_t>(most, 1000), percent_encoded(prefix.key));
    const Xml page = xml_in(call("GET", {prefix.bucket, ""}, query).body);
    if (page.count("IsTruncated") == 0)
      throw ServerRefusal(prefix.text() + ": the endpoint does not answer as S3 does");
    for (const auto& [name, entry] : page) {
      if (name == "Contents")
        objects.push_back(
            {entry.get("Key", ""), entry.get("Size", uint64_t{0}), entry.get("ETag", "")});
    }
    next = page.get("IsTruncated", "") == "true" ? page.get("NextContinuationToken", "") : "";
  } while (!next.empty() && objects.size() < most);
  return objects;
}

std::optional<HttpResponse> S3Client::get(const S3Path& path, uint64_t offset, size_t length,
                                          const std::string& etag) {
  length = std::min(length, block_bytes);
  std::vector<std::string> headers{fmt::format("Range: bytes={}-{}", offset, offset + length - 1)};
  if (!etag.empty()) headers.push_back("If-Match: " + etag);
  HttpResponse response = call("GET", path, "", {}, headers, {404, 412, 416});
  if (response.status == 412) throw ServerRefusal(path.text() + " was replaced while it was read");
  if (response.status == 416) response.body.clear();
  if (response.status == 200) response.body.erase(0, offset);
  response.body.resize(std::min(response.body.size(), length));
  return response.status == 404 ? std::nullopt : std::optional(std::move(response));
}

std::optional<std::string> S3Client::put(const S3Path& path, std::string_view bytes,
                                         const std::string& condition) {
  if (condition.empty()) return call("PUT", path, "", bytes).etag;
  const HttpResponse response = call("PUT", path, "", bytes, {condition}, {404, 412});
  return response.is_success() ? std::optional(response.etag) : std::nullopt;
}

void S3Client::remove(const S3Path& path) { call("DELETE", path, "", {}, {}, {404}); }

S3Upload::~S3Upload() {
  try {
    if (!id_.empty()) client_.call("DELETE", path_, upload_query(), {}, {}, {404});
  } catch (const std::runtime_error& error) {
    log_line(LogLevel::debug, error.what());
  }
}

// An object has at most 10,000 parts, so the later ones are larger.
void S3Upload::append(std::string_view bytes) {
  unsent_ += bytes;
  if (unsent_.size() >= S3Client::block_bytes * (1 + part_tags_.size() / 500)) send_part();
}

void S3Upload::send_part() {
  if (id_.empty())
    id_ = xml_in(client_.call("POST", path_, "uploads=", "").body).get("UploadId", "");
  const std::string query = fmt::format("partNumber={}&{}", part_tags_.size() + 1, upload_query());
  part_tags_.push_back(client_.call("PUT", path_, query, unsent_).etag);
  unsent_.clear();
}

void S3Upload::finish() {
  if (id_.empty()) return static_cast<void>(client_.put(path_, unsent_));
  if (!unsent_.empty()) send_part();
  std::string parts;
  for (size_t number = 0; const std::string& tag : part_tags_)
    parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", ++number, tag);
  client_.call("POST", path_, upload_query(),
               "<CompleteMultipartUpload>" + parts + "</CompleteMultipartUpload>");
  id_.clear();
}

}  // namespace swell
