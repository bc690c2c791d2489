FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/evalhub \
    && /opt/evalhub/bin/pip install --no-cache-dir --constraint constraints.txt '.[team]'

FROM python:3.11-slim
# Fonts for drawings' text, and Cairo for the second renderer.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-liberation libcairo2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home evalhub \
    && install -d -o evalhub -m 700 /data
COPY --from=build /opt/evalhub /opt/evalhub
ENV PATH=/opt/evalhub/bin:$PATH EVALHUB_HOME=/data
USER evalhub
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["evalhub"]
CMD ["serve", "--host", "0.0.0.0"]
