# The page is already built, in src/reviewlab/reports/page, so no stage needs Node.
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/reviewlab \
    && /opt/reviewlab/bin/pip install --no-cache-dir --constraint constraints.txt ".[openenv]"

FROM python:3.11-slim
# A Hugging Face Space runs its container as user 1000.
RUN useradd --create-home --uid 1000 reviewlab
COPY --from=build /opt/reviewlab /opt/reviewlab
COPY scripts/serve-in-container /opt/reviewlab/bin/
ENV PATH=/opt/reviewlab/bin:$PATH REVIEWLAB_HOME=/home/reviewlab/.reviewlab
USER 1000
WORKDIR /home/reviewlab
EXPOSE 7860
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7860/health')"]
ENTRYPOINT ["serve-in-container"]
