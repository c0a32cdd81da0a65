#include "server/settings.h"

#include "client/protocol.h"
#include "support/files.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

namespace tac {
namespace {

absl::Status checkExposure(const ServerFlags &flags) {
  const bool isAuthenticated = !flags.clientAuthoritiesFile.empty() ||
                               (!flags.tokenFile.empty() && !flags.certificateFile.empty());
  if (!isLoopback(flags.address) && !isAuthenticated && !flags.isInsecure)
    return invalid("{0} is beyond loopback: give --tls-cert and --tls-key with --token-file or "
                   "--tls-client-ca, or else --insecure",
                   quote(flags.address));
  if (!flags.metricsAddress.empty() && !isLoopback(flags.metricsAddress) && !flags.hasPublicMetrics)
    return invalid("{0} is beyond loopback, and metrics have no authentication: give "
                   "--public-metrics",
                   quote(flags.metricsAddress));
  return absl::OkStatus();
}

/// An empty file of authorities must not come to mean that no client is checked.
absl::StatusOr<std::string> readPem(const std::string &path) {
  if (path.empty())
    return "";
  TAC_ASSIGN_OR_RETURN(std::string contents, readTextFile(path));
  if (!llvm::StringRef(contents).contains("-----BEGIN "))
    return invalid("{0} is not in PEM form", quote(path));
  return contents;
}

absl::StatusOr<RedisOptions> redisOptions(const ServerFlags &flags) {
  TAC_ASSIGN_OR_RETURN(RedisOptions redis, parseRedisUrl(flags.cache));
  redis.lifetime = flags.cacheLifetime;
  if (!flags.cachePasswordFile.empty()) {
    TAC_ASSIGN_OR_RETURN(const std::string contents, readTextFile(flags.cachePasswordFile));
    redis.password = withoutByteOrderMark(contents).trim("\r\n");
  }
  return redis;
}

} // namespace

absl::StatusOr<RedisOptions> parseRedisUrl(llvm::StringRef url) {
  if (url.contains('@') && url.rsplit('@').first.split("//").second.contains(':'))
    return invalid("--cache must not hold a password, which others could see; use "
                   "--cache-password-file");
  static const RE2 form(
      R"((?i)redis://(?:([^@/]+)@)?(?:([\w.-]+)|\[([\da-f:.]+)\])(?::(\d{1,5}))?(?:/(\d{0,5}))?)");
  RedisOptions redis;
  std::string bracketed;
  std::string port;
  std::string database;
  const bool isMatch =
      RE2::FullMatch(url.str(), form, &redis.user, &redis.host, &bracketed, &port, &database);
  redis.host += bracketed;
  llvm::to_integer(port, redis.port, 10);
  llvm::to_integer(database, redis.database, 10);
  if (!isMatch || redis.port < 1 || redis.port > UINT16_MAX)
    return invalid("--cache must be embedded, none or redis://[USER@]HOST[:PORT][/DATABASE]");
  return redis;
}

absl::StatusOr<std::vector<std::string>> parseTokens(llvm::StringRef contents,
                                                     llvm::StringRef fileName) {
  const std::string lines = withPlainLines(contents);
  std::vector<std::string> tokens;
  size_t number = 0;
  for (llvm::StringRef line : llvm::split(lines, '\n')) {
    ++number;
    line = line.trim();
    if (line.empty() || line.starts_with("#"))
      continue;
    if (!llvm::all_of(line, llvm::isPrint) || line.contains(' '))
      return at(inFile(fileName, number),
                invalid("a token must be one word of printable ASCII, in a UTF-8 file"));
    tokens.push_back(line.str());
  }
  if (tokens.empty())
    return invalid("{0} holds no token", quote(fileName));
  return tokens;
}

absl::StatusOr<ServerSettings> loadSettings(const ServerFlags &flags) {
  TAC_RETURN_IF_ERROR(checkExposure(flags));
  ServerSettings settings{.service = flags.service};
  TAC_ASSIGN_OR_RETURN(settings.tls.certificate, readPem(flags.certificateFile));
  TAC_ASSIGN_OR_RETURN(settings.tls.key, readPem(flags.keyFile));
  TAC_ASSIGN_OR_RETURN(settings.tls.clientAuthorities, readPem(flags.clientAuthoritiesFile));
  if (!flags.tokenFile.empty()) {
    TAC_ASSIGN_OR_RETURN(const std::string contents, readTextFile(flags.tokenFile));
    TAC_ASSIGN_OR_RETURN(settings.service.tokens, parseTokens(contents, flags.tokenFile));
  }
  if (sameName(flags.cache, "none")) {
    settings.service.cacheBytes = 0;
  } else if (!sameName(flags.cache, "embedded")) {
    TAC_ASSIGN_OR_RETURN(settings.service.redis, redisOptions(flags));
  }
  return settings;
}

} // namespace tac
