"""Partitions a .tflite model on a tac-server: partition_remotely.py HOST:PORT MODEL OUTPUT

docs/api.md says how to generate the stubs. TAC_TLS_CA and TAC_TOKEN work as they do for tacctl.
"""

import hashlib
import os
import queue
import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
from tac.v1 import job_pb2, service_pb2, service_pb2_grpc

CHUNK = 1 << 20


def connect(address: str) -> grpc.Channel:
    options = [("grpc.enable_http_proxy", 0), ("grpc.lb_policy_name", "round_robin")]
    if "TAC_TLS_CA" not in os.environ:
        return grpc.insecure_channel(address, options)
    credentials = grpc.ssl_channel_credentials(Path(os.environ["TAC_TLS_CA"]).read_bytes())
    if token := os.environ.get("TAC_TOKEN"):
        bearer = grpc.access_token_call_credentials(token)
        credentials = grpc.composite_channel_credentials(credentials, bearer)
    return grpc.secure_channel(address, credentials, options)


def partition(channel: grpc.Channel, name: str, model: bytes) -> tuple[bytes, str]:
    """Returns the partitioned model, and a line about it."""
    job = job_pb2.Job(
        model_name=name,
        format=job_pb2.MODEL_FORMAT_TFLITE,
        artifacts=[job_pb2.ARTIFACT_KIND_MODEL],
    )
    digest = service_pb2.Digest(hash=hashlib.sha256(model).hexdigest(), size_bytes=len(model))
    is_wanted: queue.SimpleQueue[bool] = queue.SimpleQueue()

    def requests() -> Iterator[service_pb2.PartitionRequest]:
        yield service_pb2.PartitionRequest(submission={"job": job, "model_digest": digest})
        if is_wanted.get():
            for start in range(0, len(model), CHUNK):
                yield service_pb2.PartitionRequest(model_chunk=model[start : start + CHUNK])

    output, summary, is_cached = bytearray(), b"", False
    try:
        for response in service_pb2_grpc.PartitionerServiceStub(channel).Partition(requests()):
            if response.HasField("model_wanted"):
                is_wanted.put(True)
            is_cached |= response.result.cached
            output += response.chunk
            summary += response.summary_chunk
    finally:
        is_wanted.put(False)
    predicted_us = job_pb2.JobSummary.FromString(summary).plan.predicted_us
    return bytes(output), f"predicted {predicted_us:.0f} us{' (cached)' if is_cached else ''}"


def main(address: str, model: str, output: str) -> None:
    try:
        with connect(address) as channel:
            contents, line = partition(channel, model, Path(model).read_bytes())
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
    Path(output).write_bytes(contents)
    print(line)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
