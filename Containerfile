# podman build --tag swell:0.1.0 .
FROM docker.io/library/debian:12 AS build
COPY . /swell
RUN /swell/scripts/build

FROM docker.io/library/debian:12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      libfmt9 libre2-9 libsimdjson14 libspdlog1.10 libssl3 libutf8proc2 libfabric1 libucx0 \
      librdkafka1 libcurl4 libsnappy1v5 ca-certificates libcctz2 libzstd1 zlib1g tzdata \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /swell/build/swell /swell/build/*.so* /usr/local/bin/
COPY --from=build /swell/build/arrow/licenses /usr/local/share/licenses/arrow
USER 65532
ENTRYPOINT ["swell"]
