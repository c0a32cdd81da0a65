#pragma once

#include "server/options.h"

#include <tac/v1/service.grpc.pb.h>

namespace tac {

struct ServiceState;

/// The gRPC service around `runJob`. It keeps nothing between calls but a cache.
///
/// PartitionSmall is served as a stream, so that a call can be refused before its model is read.
class PartitionerService final
    : public v1::PartitionerService::WithStreamedUnaryMethod_PartitionSmall<
          v1::PartitionerService::Service> {
public:
  using PartitionStream = grpc::ServerReaderWriter<v1::PartitionResponse, v1::PartitionRequest>;
  using SmallStream =
      grpc::ServerUnaryStreamer<v1::PartitionSmallRequest, v1::PartitionSmallResponse>;

  PartitionerService();
  explicit PartitionerService(ServiceOptions options);
  ~PartitionerService() override;

  grpc::Status Partition(grpc::ServerContext *context, PartitionStream *stream) override;
  grpc::Status StreamedPartitionSmall(grpc::ServerContext *context, SmallStream *stream) override;
  grpc::Status ListProfiles(grpc::ServerContext *context, const v1::ListProfilesRequest *request,
                            v1::ListProfilesResponse *response) override;
  grpc::Status GetServerInfo(grpc::ServerContext *context, const v1::GetServerInfoRequest *request,
                             v1::GetServerInfoResponse *response) override;

  ServiceState &state() { return *shared; }

private:
  std::unique_ptr<ServiceState> shared;
};

} // namespace tac
