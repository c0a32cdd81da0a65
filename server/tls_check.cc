#include "server/tls_check.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>

namespace tac {
namespace {

template <typename Object>
using Owned = std::unique_ptr<Object, std::function<void(Object *)>>;

Owned<BIO> streamOf(const std::string &pem) {
  return {BIO_new_mem_buf(pem.data(), pem.size()), BIO_free};
}

/// This keeps OpenSSL from asking for a password on the terminal.
int noPassword(char * /*buffer*/, int /*size*/, int /*isWriting*/, void * /*data*/) { return 0; }

std::vector<Owned<X509>> certificatesIn(const std::string &pem) {
  const Owned<BIO> stream = streamOf(pem);
  std::vector<Owned<X509>> certificates;
  while (X509 *next = PEM_read_bio_X509_AUX(stream.get(), nullptr, noPassword, nullptr))
    certificates.emplace_back(next, X509_free);
  return certificates;
}

} // namespace

absl::Status checkTls(const ServerTls &tls) {
  if (tls.certificate.empty())
    return absl::OkStatus();
  const Owned<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const std::vector<Owned<X509>> chain = certificatesIn(tls.certificate);
  const auto addToChain = [&](const Owned<X509> &certificate) {
    return SSL_CTX_add1_chain_cert(context.get(), certificate.get()) == 1;
  };
  if (chain.empty() || SSL_CTX_use_certificate(context.get(), chain.front().get()) != 1 ||
      !llvm::all_of(llvm::drop_begin(chain), addToChain))
    return absl::UnavailableError("--tls-cert holds no certificate that can be used");
  const Owned<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(streamOf(tls.key).get(), nullptr, noPassword, nullptr),
      EVP_PKEY_free);
  if (!key || SSL_CTX_use_PrivateKey(context.get(), key.get()) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1)
    return absl::UnavailableError("the key does not fit the certificate");
  if (!tls.clientAuthorities.empty() && certificatesIn(tls.clientAuthorities).empty())
    return absl::UnavailableError("--tls-client-ca holds no certificate");
  return absl::OkStatus();
}

} // namespace tac
