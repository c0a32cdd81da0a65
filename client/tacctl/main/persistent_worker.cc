#include "client/tacctl/main/persistent_worker.h"

#include "client/tacctl/exit_status.h"
#include "client/tacctl/flags/command_line.h"
#include "client/tacctl/runner.h"

#include <bazel/worker.pb.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/ThreadPool.h>

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace tac::cli {
namespace {

namespace pb = google::protobuf;

enum class Caller : std::uint8_t { Bazel, Library };

/// A copy that the programs which a command starts do not inherit.
int privateCopy(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); }

class PersistentWorker {
public:
  /// Takes standard input and output for itself, so that no command can disturb the protocol.
  /// Commands get `input` as their standard input.
  PersistentWorker(Caller caller, std::vector<std::string> commonArguments, Descriptor input)
      : isForLibrary(caller == Caller::Library), commonArguments(std::move(commonArguments)),
        requests(privateCopy(STDIN_FILENO)), responses(privateCopy(STDOUT_FILENO)) {
    dup2(input.get(), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  /// Returns the exit status.
  int serve() {
    bool isAtEnd = false;
    for (bazel::WorkRequest request;
         pb::util::ParseDelimitedFromZeroCopyStream(&request, &requests, &isAtEnd); request.Clear())
      accept(request);
    if (isForLibrary)
      endAbandonedWork();
    pool.wait();
    if (isAtEnd)
      return 0;
    printError(invalid("standard input does not hold work requests"), {});
    return exitBadInput;
  }

private:
  /// A library gives its worker a process group, so this also ends the runners of `run` and `tune`.
  void endAbandonedWork() {
    const std::scoped_lock lock(mutex);
    if (!running.empty())
      kill(getpgrp() == getpid() ? 0 : getpid(), SIGTERM);
  }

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
    // A library's caller outlives this process, so only the models that need it get another.
    const Console console{.out = stream,
                          .err = isForLibrary ? static_cast<llvm::raw_ostream &>(llvm::errs())
                                              : stream,
                          .stop = stop,
                          .clients = &clients,
                          .local = {.workers = &workers, .isolatesEveryModel = !isForLibrary},
                          .addsTextToJson = isForLibrary};
    bazel::WorkResponse response;
    if (!isForLibrary && llvm::is_contained(arguments, "-")) {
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

  bool isForLibrary;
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
  PersistentWorker worker(Caller::Bazel, commonArguments, Descriptor(open("/dev/null", O_RDONLY)));
  return worker.serve();
}

int runLibraryWorker(int input) {
  PersistentWorker worker(Caller::Library, {}, Descriptor(input));
  return worker.serve();
}

} // namespace tac::cli
