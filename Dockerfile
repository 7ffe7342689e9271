# The base install: no torch, and no model to download. See docs/guides/operations.md.
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/errand \
    && /opt/errand/bin/pip install --no-cache-dir --disable-pip-version-check --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 1000 --create-home errand && install -d -o errand -g errand /workspace
COPY --from=build /opt/errand /opt/errand
# Matplotlib wants a folder to write to, also under a user who has no home.
ENV PATH=/opt/errand/bin:$PATH \
    MPLCONFIGDIR=/tmp/matplotlib \
    ERRAND_HTTP__HOST=0.0.0.0 \
    ERRAND_HTTP__PORT=8080
USER 1000:1000
WORKDIR /workspace
EXPOSE 8080
# Not /readyz: a platform's outage is no reason to replace a worker.
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["python", "-I", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['ERRAND_HTTP__PORT']), timeout=4); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["errand"]
CMD ["serve"]
