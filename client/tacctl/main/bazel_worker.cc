#include "client/tacctl/main/bazel_worker.h"

#include "client/tacctl/exit_status.h"
#include "client/tacctl/flags/command_line.h"
#include "client/tacctl/runner.h"

#include <bazel/worker.pb.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/ThreadPool.h>

#include <fcntl.h>
#include <unistd.h>

namespace tac::cli {
namespace {

namespace pb = google::protobuf;

class BazelWorker {
public:
  /// Takes standard input and output for itself, so that no command can disturb the protocol.
  explicit BazelWorker(std::vector<std::string> commonArguments)
      : commonArguments(std::move(commonArguments)), requests(dup(STDIN_FILENO)),
        responses(dup(STDOUT_FILENO)) {
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  absl::Status serve() {
    bool isAtEnd = false;
    for (bazel::WorkRequest request;
         pb::util::ParseDelimitedFromZeroCopyStream(&request, &requests, &isAtEnd); request.Clear())
      accept(request);
    pool.wait();
    return isAtEnd ? absl::OkStatus() : invalid("standard input does not hold work requests");
  }

private:
  void accept(const bazel::WorkRequest &request) {
    // Requests without an id are answered in their order.
    if (request.request_id() == 0 && !request.cancel())
      pool.wait();
    const std::scoped_lock lock(mutex);
    if (!request.cancel())
      pool.async([this, request, stop = running[request.request_id()].get_token()] {
        respond(request.request_id(), run(request, stop));
      });
    else if (const auto found = running.find(request.request_id()); found != running.end())
      found->second.request_stop();
  }

  bazel::WorkResponse run(const bazel::WorkRequest &request, const std::stop_token &stop) {
    std::vector<std::string> arguments = commonArguments;
    llvm::append_range(arguments, request.arguments());
    std::string output;
    llvm::raw_string_ostream stream(output);
    const Console console{.out = stream,
                          .err = stream,
                          .stop = stop,
                          .clients = &clients,
                          .local = {.workers = &workers, .isolatesEveryModel = true}};
    bazel::WorkResponse response;
    if (llvm::is_contained(arguments, "-")) {
      printError(invalid("a worker cannot use '-', standard input or output"), console);
      response.set_exit_code(exitBadUsage);
    } else if (!stop.stop_requested()) {
      response.set_exit_code(runCommandLine(arguments, console));
    }
    response.set_was_cancelled(stop.stop_requested());
    response.set_output(llvm::json::isUTF8(output) ? output : llvm::json::fixUTF8(output));
    return response;
  }

  void respond(int32_t id, bazel::WorkResponse response) {
    response.set_request_id(id);
    const std::scoped_lock lock(mutex);
    running.erase(id);
    pb::util::SerializeDelimitedToFileDescriptor(response, responses);
  }

  std::vector<std::string> commonArguments;
  pb::io::FileInputStream requests;
  int responses;
  Clients clients;
  WorkerPool workers;
  /// Guards `running` and `responses`.
  std::mutex mutex;
  std::map<int32_t, std::stop_source> running;
  /// Bazel decides how many requests run at once; threads start only as they are needed.
  llvm::DefaultThreadPool pool{llvm::hardware_concurrency(64)};
};

} // namespace

int runBazelWorker(const std::vector<std::string> &commonArguments) {
  const absl::Status status = BazelWorker(commonArguments).serve();
  if (!status.ok())
    printError(status, {});
  return exitStatusFor(status);
}

} // namespace tac::cli
