# docs/install.md says how to build the packages, and which of them have been run.
version: 2
project_name: baton

before:
  hooks:
    - mkdir -p build/completions
    - sh -c 'for shell in bash zsh fish powershell; do go run ./cmd/baton completion $shell > build/completions/baton.$shell || exit; done'
    - sh -c 'go run ./cmd/baton man > build/baton.1 && gzip -9nkf build/baton.1'

env:
  - CGO_ENABLED=0

builds:
  - main: ./cmd/baton
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w -X github.com/baton/baton/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs
      - { src: build/completions/*, dst: completions, strip_parent: true }
      - { src: build/baton.1, dst: man, strip_parent: true }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    section: devel
    maintainer: The baton authors
    license: MIT
    description: |-
      Memory for AI agents
      baton reads the transcripts that coding agents already write, and opens each
      new session with a short, true account of where the work stands.
    dependencies: [git]
    contents:
      - { src: build/baton.1.gz, dst: /usr/share/man/man1/baton.1.gz, file_info: { mode: 0644 } }
      - { src: build/completions/baton.bash, dst: /usr/share/bash-completion/completions/baton, file_info: { mode: 0644 } }
      - { src: build/completions/baton.zsh, dst: /usr/share/zsh/vendor-completions/_baton, file_info: { mode: 0644 } }
      - { src: build/completions/baton.fish, dst: /usr/share/fish/vendor_completions.d/baton.fish, file_info: { mode: 0644 } }
      - { src: LICENSE, dst: /usr/share/doc/baton/copyright, file_info: { mode: 0644 } }
      - { src: README.md, dst: /usr/share/doc/baton/README.md, file_info: { mode: 0644 } }
      - { src: docs, dst: /usr/share/doc/baton/docs, type: tree }

changelog:
  disable: true

release:
  disable: true
