# docker build -t vidclue .                              for any x86-64 or Arm processor
# docker build -t vidclue --build-arg VARIANT=cuda .     for NVIDIA GPUs
# See docs/install.md.
ARG VARIANT=cpu

FROM debian:12-slim AS cpu-build
FROM debian:12-slim AS cpu-runtime

FROM nvidia/cuda:13.0.1-devel-ubuntu24.04 AS cuda-build
ENV CMAKE_ARGS=-DGGML_CUDA=ON
FROM nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04 AS cuda-runtime

# hadolint ignore=DL3006
FROM ${VARIANT}-build AS program
ARG VARIANT
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates g++ make python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY . /src
RUN --mount=type=cache,target=/src/.cache \
    python3 -m venv /opt/vidclue \
    && /opt/vidclue/bin/python /src/deploy/build_wheels.py /wheels \
    && if [ "$VARIANT" = cuda ]; then \
        rm /wheels/onnxruntime-*.whl && /opt/vidclue/bin/pip wheel --no-deps --wheel-dir /wheels onnxruntime-gpu; \
    fi \
    && /opt/vidclue/bin/pip install --no-cache-dir --no-index --no-deps /wheels/*.whl

# `models pull` keeps torch in a throwaway environment, so only the exported files come out of this stage.
FROM program AS export
ARG PROFILE=default
RUN VIDCLUE_MODELS=/models /opt/vidclue/bin/vidclue --profile "$PROFILE" models pull

# hadolint ignore=DL3006
FROM ${VARIANT}-runtime AS runtime
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home vidclue \
    && install -d -o vidclue -g vidclue -m 700 /library \
    && mkdir /videos
COPY --from=program /opt/vidclue /opt/vidclue
COPY --from=export --chown=vidclue:vidclue /models /models
ARG PROFILE=default
ENV PATH=/opt/vidclue/bin:$PATH VIDCLUE_MODELS=/models VIDCLUE_LIBRARY=/library VIDCLUE_PROFILE=$PROFILE
USER 10001
WORKDIR /videos
VOLUME ["/library", "/videos"]
EXPOSE 8765
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
    CMD ["python", "-I", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8765); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["vidclue"]
CMD ["serve", "--host", "0.0.0.0", "/videos"]
