# From the repository's root:
#   docker build --file deploy/Dockerfile --tag patchhound .
# Add `--build-arg TORCH=cu130` for a CUDA build of PyTorch.

FROM python:3.11-slim-bookworm AS build
ARG TORCH=cpu
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 VIRTUAL_ENV=/opt/patchhound
WORKDIR /source
RUN pip install --no-cache-dir uv==0.13.8 && uv venv "$VIRTUAL_ENV"
# The dependencies have a layer of their own, which a change to the code leaves alone.
COPY pyproject.toml constraints.txt ./
RUN uv pip install --torch-backend "$TORCH" --constraints constraints.txt \
    --requirements pyproject.toml --extra ray
COPY . .
RUN uv pip install --no-deps .

FROM python:3.11-slim-bookworm
# Debian withdraws superseded versions, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --no-create-home --no-log-init patchhound \
    && install --directory --owner patchhound --group patchhound --mode 700 /data
COPY --from=build /opt/patchhound /opt/patchhound
ENV PATH=/opt/patchhound/bin:$PATH PATCHHOUND_HOME=/data/patchhound HF_HOME=/data/huggingface
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
# Unlike urllib, http.client ignores any proxy that is set for reaching the forge.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["python", "-I", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--"]
CMD ["patchhound", "serve", "--host", "0.0.0.0", "--port", "8080"]
