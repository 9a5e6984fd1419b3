FROM python:3.15-slim-trixie AS build
RUN pip install --no-cache-dir uv
ENV UV_COMPILE_BYTECODE=1 UV_PROJECT_ENVIRONMENT=/opt/pgveil UV_PYTHON_DOWNLOADS=never
WORKDIR /src
# The dependencies change less often than the code, so they get a layer of their own.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-cache --no-default-groups --all-extras --no-install-project
COPY . .
RUN uv sync --locked --no-cache --no-default-groups --all-extras --no-editable

FROM python:3.15-slim-trixie
RUN useradd --create-home --uid 1000 pgveil
COPY --from=build /opt/pgveil /opt/pgveil
ENV PATH=/opt/pgveil/bin:$PATH
USER pgveil
WORKDIR /jobs
ENTRYPOINT ["pgveil"]
CMD ["--help"]
