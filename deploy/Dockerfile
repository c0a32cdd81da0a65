# From the project's root: docker build -f deploy/Dockerfile -t tac-server .
FROM debian:12-slim AS build
COPY . /src
RUN /src/scripts/build tac-server && llvm-strip-22 /src/build/bin/tac-server

FROM debian:12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends libprometheus-cpp-pull1.0 libssl3 \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/bin/tac-server /usr/bin/
USER 65532:65532
EXPOSE 50051 9090
ENTRYPOINT ["tac-server", "--listen", "0.0.0.0:50051"]
# Mount these, or give other flags.
CMD ["--tls-cert", "/etc/tac/tls.crt", "--tls-key", "/etc/tac/tls.key", "--token-file", "/etc/tac/tokens"]
