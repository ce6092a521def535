FROM python:3.11-slim-bookworm

# tini reaps the browser's processes, which would otherwise pile up under PID 1.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium-headless-shell fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home feedspiders \
    && install --directory --owner feedspiders --group feedspiders /data

WORKDIR /src
COPY requirements.txt ./
RUN pip install --no-cache-dir --requirement requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY feedspiders feedspiders
RUN pip install --no-cache-dir --no-deps .

USER 1000
ENV FEEDSPIDERS_HOME=/data
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]

ENTRYPOINT ["tini", "--", "feedspiders"]
CMD ["serve", "--host", "0.0.0.0"]
