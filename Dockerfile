# Debian 12 with Python 3.11 or newer as `python`.
ARG BASE=python:3.11-slim-bookworm

FROM $BASE AS build
COPY . /source
RUN python -m venv /opt/roids \
    && /opt/roids/bin/pip install --no-cache-dir '/source[postgres,dask]'

FROM $BASE
# For `roids backup`. It must be no older than the server in docker-compose.yml.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-15 \
    && rm -r /var/lib/apt/lists/*
COPY --from=build /opt/roids /opt/roids
RUN useradd --create-home --uid 1000 roids \
    && install --directory --owner roids /data /var/cache/roids
ENV PATH=/opt/roids/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/roids \
    ROIDS_DATA_DIR=/data
USER 1000
WORKDIR /home/roids
# The kernels are for the processor that builds the image. On another model they compile at start.
RUN ["python", "-c", "from roids.warmup import warm_engine; warm_engine()"]
VOLUME /data
EXPOSE 8000
CMD ["roids", "serve", "--host", "0.0.0.0"]
