// Asks a tac-server for a model's predicted latency.

#include <tac/client.h>

#include <fstream>
#include <iostream>
#include <sstream>

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: predict HOST:PORT MODEL\n";
    return 2;
  }
  std::ostringstream model;
  if (!(model << std::ifstream(argv[2], std::ios::binary).rdbuf())) {
    std::cerr << "cannot read " << argv[2] << '\n';
    return 1;
  }
  tac::v1::Job job;
  job.set_model_name(argv[2]);
  // The job asks for no files, so there is no handler for them.
  const auto summary = tac::Client(argv[1]).partition(job, model.view(), nullptr);
  if (!summary.ok()) {
    std::cerr << summary.status() << '\n';
    return 1;
  }
  std::cout << "predicted " << summary->plan().predicted_us() << " us\n";
}
