# From the repository's root: docker build -f deploy/Dockerfile -t stocklock .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/stocklock/stocklock/internal/version.version=$VERSION" -o /out/stocklock ./cmd/stocklock \
    && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/stocklock /usr/local/bin/stocklock
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# On this address the server refuses to start without STOCKLOCK_ADMIN_KEY.
ENV STOCKLOCK_LISTEN=0.0.0.0:8080 STOCKLOCK_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/stocklock"]
CMD ["serve"]
