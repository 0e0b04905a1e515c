# The webhook server. docs/server.md says how to run it.
FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 HF_HUB_CACHE=/opt/triagemap/encoder
WORKDIR /source
COPY requirements/ requirements/
RUN python -m venv /opt/triagemap/venv \
    && /opt/triagemap/venv/bin/pip install --require-hashes --no-deps -r requirements/building.txt \
    && /opt/triagemap/venv/bin/pip install --require-hashes --no-deps --no-build-isolation \
        -r requirements/answering.txt -r requirements/training.txt -r requirements/image.txt
COPY pyproject.toml README.md LICENSE ./
COPY engine/ engine/
COPY training/ training/
COPY bot/ bot/
RUN /opt/triagemap/venv/bin/pip install --no-deps . \
    && /opt/triagemap/venv/bin/pip check \
    && /opt/triagemap/venv/bin/python -I -c "from triagemap.text.encoders import load_encoder; load_encoder()" \
    && chmod -R a+rX /opt/triagemap/encoder

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home --home-dir /data triagemap \
    && install -d -o triagemap -g triagemap -m 700 /data
COPY --from=build /opt/triagemap /opt/triagemap
# Inside a container, loopback would shut out even the published port.
ENV PATH=/opt/triagemap/venv/bin:$PATH HF_HUB_CACHE=/opt/triagemap/encoder \
    TRIAGEMAP_DATA=/data TRIAGEMAP_HOST=0.0.0.0 TRIAGEMAP_PORT=8000
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["python", "-I", "-c", \
    "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['TRIAGEMAP_PORT'])); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["triagemap"]
CMD ["serve"]
