FROM rust:1.100-trixie AS build
WORKDIR /source
COPY . .
RUN cargo xtask package native

FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home app
COPY --from=build /source/target/dist/mcp-storybook /usr/local/bin/
COPY LICENSE /usr/share/doc/mcp-storybook/
USER 10001
# Local memory is written under the working directory.
WORKDIR /home/app
ENTRYPOINT ["mcp-storybook"]
