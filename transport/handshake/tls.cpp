#include "transport/handshake/tls.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace swell {
namespace {

constexpr size_t record_bytes = SSL3_RT_MAX_PLAIN_LENGTH;

template <class T, void (*Free)(T*)>
using Owned = std::unique_ptr<T, std::integral_constant<void (*)(T*), Free>>;
using Certificate = Owned<X509, X509_free>;

std::string last_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason ? reason : "no reason was given";
}

Owned<BIO, BIO_free_all> reader_of(const std::string& text) {
  return Owned<BIO, BIO_free_all>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::vector<Certificate> certificates_in(const std::string& text, const std::string& part) {
  const auto reader = reader_of(text);
  std::vector<Certificate> found;
  while (Certificate next{PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr)}) {
    found.push_back(std::move(next));
  }
  ERR_clear_error();
  if (found.empty()) throw std::runtime_error("`" + part + "` holds no certificate in PEM");
  return found;
}

// A node both dials and listens, so its certificate must serve a client and a server.
void check_own_certificate(SSL_CTX* context) {
  for (const int purpose : {X509_PURPOSE_SSL_SERVER, X509_PURPOSE_SSL_CLIENT}) {
    const Owned<X509_STORE_CTX, X509_STORE_CTX_free> check(X509_STORE_CTX_new());
    STACK_OF(X509)* chain = nullptr;
    SSL_CTX_get0_chain_certs(context, static_cast<void*>(&chain));
    X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(context),
                        SSL_CTX_get0_certificate(context), chain);
    X509_STORE_CTX_set_purpose(check.get(), purpose);
    if (X509_verify_cert(check.get()) == 1) continue;
    throw std::runtime_error(std::string("`ca` does not accept `certificate` for a ") +
                             (purpose == X509_PURPOSE_SSL_SERVER ? "server: " : "client: ") +
                             X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get())));
  }
}

class Session final : public TlsStream {
 public:
  Session(SSL_CTX* context, Socket plain, bool dialled)
      : plain_(std::move(plain)), ssl_(SSL_new(context)) {
    if (!ssl_ || SSL_set_fd(ssl_.get(), plain_->descriptor()) != 1)
      throw ConnectionLost(last_error());
    (dialled ? SSL_set_connect_state : SSL_set_accept_state)(ssl_.get());
  }

  short establish() override {
    ERR_clear_error();
    const int result = SSL_do_handshake(ssl_.get());
    return result == 1 ? short{0} : awaited_after(result);
  }

  std::array<uint8_t, 32> binding() const override {
    constexpr std::string_view label = "EXPORTER-Channel-Binding";  // RFC 9266
    std::array<uint8_t, 32> bytes{};
    if (SSL_export_keying_material(ssl_.get(), bytes.data(), bytes.size(), label.data(),
                                   label.size(), nullptr, 0, 0) != 1) {
      throw TlsRefused(last_error());
    }
    return bytes;
  }

  size_t read(std::span<std::byte> room) override {
    if (loss_) std::rethrow_exception(loss_);
    size_t filled = 0;
    has_unread_ = true;
    try {
      for (size_t more = 0; filled < room.size() && has_unread_; filled += std::exchange(more, 0)) {
        ERR_clear_error();
        if (SSL_read_ex(ssl_.get(), &room[filled], room.size() - filled, &more) == 1) continue;
        awaited_after(0);
        has_unread_ = false;
      }
    } catch (const ConnectionLost&) {
      if (filled == 0) throw;
      loss_ = std::current_exception();  // For the next call, so as not to lose these bytes.
    }
    return filled;
  }

  // Writes one TLS record a call, so small pieces are first joined.
  size_t write(std::span<const Bytes> pieces) override {
    Bytes record = pieces[0];
    std::array<std::byte, record_bytes> joined;
    if (record.size() < record_bytes) {
      std::span<std::byte> room = joined;
      for (const Bytes piece : pieces)
        room = copy_bytes(piece.first(std::min(piece.size(), room.size())), room);
      record = std::span(joined).first(joined.size() - room.size());
    }
    size_t written = 0;
    ERR_clear_error();
    if (SSL_write_ex(ssl_.get(), record.data(), record.size(), &written) != 1) awaited_after(0);
    return written;
  }

  bool has_unread() const override { return has_unread_; }
  int descriptor() const override { return plain_->descriptor(); }
  void hang_up() override { plain_->hang_up(); }
  Duration unanswered() const override { return plain_->unanswered(); }

 private:
  short awaited_after(int result) const {
    const int error = SSL_get_error(ssl_.get(), result);
    if (error == SSL_ERROR_WANT_READ) return POLLIN;
    if (error == SSL_ERROR_WANT_WRITE) return POLLOUT;
    if (error != SSL_ERROR_SSL) throw ConnectionLost("the connection was closed");
    const long verdict = SSL_get_verify_result(ssl_.get());
    if (verdict == X509_V_OK) throw TlsRefused("TLS failed: " + last_error());
    throw TlsRefused(std::string("its certificate is not trusted: ") +
                     X509_verify_cert_error_string(verdict));
  }

  Socket plain_;
  Owned<SSL, SSL_free> ssl_;
  bool has_unread_ = false;
  std::exception_ptr loss_;
};

}  // namespace

Tls::Tls(TlsFiles files)
    : files_(std::move(files)), context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  SSL_CTX* const context = context_.get();
  if (!context) throw std::runtime_error("OpenSSL cannot start: " + last_error());
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_num_tickets(context, 0);
  // Swell's own messages mark the end of a stream, so truncation cannot pass for the end.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_default_read_buffer_len(context, 4 * record_bytes);

  for (const Certificate& authority : certificates_in(files_.ca, "ca")) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get());
  }
  const std::vector<Certificate> chain = certificates_in(files_.certificate, "certificate");
  if (SSL_CTX_use_certificate(context, chain[0].get()) != 1) {
    throw std::runtime_error("`certificate` cannot be used: " + last_error());
  }
  for (size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(context, chain[i].get());

  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(reader_of(files_.key).get(), nullptr, no_passphrase, nullptr));
  if (!key) throw std::runtime_error("`key` holds no private key in PEM without a passphrase");
  if (X509_check_private_key(chain[0].get(), key.get()) != 1 ||
      SSL_CTX_use_PrivateKey(context, key.get()) != 1) {
    throw std::runtime_error("`key` is not the key of `certificate`");
  }
  check_own_certificate(context);
}

std::shared_ptr<TlsStream> Tls::start(Socket plain, bool dialled) const {
  return std::make_shared<Session>(context_.get(), std::move(plain), dialled);
}

}  // namespace swell
