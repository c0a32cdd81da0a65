#pragma once

#include <tac/v1/service.grpc.pb.h>

namespace tac {

/// The gRPC front of `runJob`. It keeps no state between calls.
class PartitionerService final : public v1::PartitionerService::Service {
public:
  using PartitionStream = grpc::ServerReaderWriter<v1::PartitionResponse, v1::PartitionRequest>;

  grpc::Status Partition(grpc::ServerContext *context, PartitionStream *stream) override;
  grpc::Status ListProfiles(grpc::ServerContext *context, const v1::ListProfilesRequest *request,
                            v1::ListProfilesResponse *response) override;
};

} // namespace tac
