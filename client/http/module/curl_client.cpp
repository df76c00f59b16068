// The HttpClient of libcurl.
#include <curl/curl.h>

#include <array>
#include <cstdlib>

#include "client/http/http_client.hpp"

namespace swell {
namespace {

constexpr size_t max_answer_bytes = size_t{16} << 20;
constexpr long connect_seconds = 5;
constexpr long silent_seconds = 60;

template <class T, auto Free>
using Owned = std::unique_ptr<T, decltype([](T* handle) { Free(handle); })>;

bool is_transient(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_ABORTED_BY_CALLBACK:
      return true;
    default:
      return false;
  }
}

class CurlClient final : public HttpClient {
 public:
  explicit CurlClient(const StopEvent& stop) : stop_(stop) { prepare(); }

  HttpResponse send(const HttpRequest& request) override {
    // libcurl would sign the removal of a header as if it were one.
    Owned<curl_slist, curl_slist_free_all> headers(
        request.signer ? nullptr : curl_slist_append(nullptr, "Expect:"));
    for (const std::string& header : request.headers)
      headers.reset(curl_slist_append(headers.release(), header.c_str()));
    set(CURLOPT_CUSTOMREQUEST, request.method.empty() ? nullptr : request.method.c_str());
    set(CURLOPT_AWS_SIGV4, request.signer ? request.signer->provider.c_str() : nullptr);
    set(CURLOPT_USERNAME, request.signer ? request.signer->id.c_str() : nullptr);
    set(CURLOPT_PASSWORD, request.signer ? request.signer->secret.c_str() : nullptr);
    if (!request.signer) set(CURLOPT_HTTPAUTH, CURLAUTH_BASIC);
    HttpResponse response;
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_WRITEDATA, &response.body);
    set(CURLOPT_HTTPGET, 1L);
    if (request.body) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
      set(CURLOPT_POSTFIELDS, request.body->empty() ? "" : request.body->data());
    }
    perform(request.url);
    curl_off_t seconds = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &response.status);
    curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &seconds);
    response.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, INT32_MAX));
    if (curl_header* tag = nullptr;
        curl_easy_header(curl_.get(), "ETag", 0, CURLH_HEADER, -1, &tag) == CURLHE_OK)
      response.etag = tag->value;
    return response;
  }

  void probe(const std::string& url) override {
    CurlClient once(stop_);
    once.set(CURLOPT_CONNECT_ONLY, 1L);
    once.perform(url);
  }

 private:
  void set(CURLoption option, auto value) { curl_easy_setopt(curl_.get(), option, value); }

  void prepare() {
    if (!curl_) throw ServerRefusal("libcurl could not start");
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "swell/" SWELL_VERSION);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, silent_seconds);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_WRITEFUNCTION, take_answer);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, is_stopped);
    set(CURLOPT_XFERINFODATA, this);
    if (const char* authorities = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, authorities);
  }

  void perform(const std::string& url) {
    set(CURLOPT_URL, url.c_str());
    const CURLcode code = curl_easy_perform(curl_.get());
    // take_answer() ends an answer that has no end.
    if (code == CURLE_OK || code == CURLE_WRITE_ERROR) return;
    const std::string why = error_[0] != 0 ? error_.data() : curl_easy_strerror(code);
    if (is_transient(code)) throw ServerAway(why);
    throw ServerRefusal(why);
  }

  static size_t take_answer(char* bytes, size_t /*one*/, size_t count, void* body) {
    auto& text = *static_cast<std::string*>(body);
    return text.append(bytes, count).size() < max_answer_bytes ? count : 0;
  }

  static int is_stopped(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<CurlClient*>(self)->stop_.is_set() ? 1 : 0;
  }

  const StopEvent& stop_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  Owned<CURL, curl_easy_cleanup> curl_{curl_easy_init()};
};

std::unique_ptr<HttpClient> make_client(const StopEvent& stop) {
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return std::make_unique<CurlClient>(stop);
}

}  // namespace

extern "C" const HttpModule swell_module{SWELL_VERSION, make_client};

}  // namespace swell
