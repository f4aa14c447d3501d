# A hub's image. UNTESTED: no container engine has built it. See docs/teams.md.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -o /out/baton ./cmd/baton && mkdir -m 0700 /out/home

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/baton /bin/baton
# The home has only locks and caches, and needs no volume: all that counts is in the database.
COPY --from=build --chown=65532:65532 /out/home /home/baton
ENV PATH=/bin HOME=/home/baton BATON_HOME=/home/baton/data
USER 65532:65532
WORKDIR /home/baton
EXPOSE 8080
ENTRYPOINT ["/bin/baton"]
CMD ["serve", "--addr", ":8080"]
