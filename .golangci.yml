version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      # These cannot fail, or close something that was only read.
      exclude-functions:
        - fmt.Fprintf(*text/tabwriter.Writer)
        - fmt.Fprintln(*text/tabwriter.Writer)
        - (*database/sql.Rows).Close
        - (*database/sql.Stmt).Close
    forbidigo:
      forbid:
        - {pattern: '^rapid\.Check$', msg: property.Check gives it a seed}
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down the layers of docs/architecture.md, or along one. A package that no rule names is a foundation.
    depguard:
      rules:
        nouns:
          files: ["**/session/*.go", "!$test"]
          deny:
            - {pkg: github.com/baton/baton, desc: the nouns import nothing of ours}
        below-front-ends:
          files: ["**/internal/**", "!**/internal/{cli,demo,hook,mcp,setup,web,worker}/**", "!$test"]
          deny:
            - {pkg: github.com/baton/baton/internal/cli, desc: only a front end imports a front end}
            - {pkg: github.com/baton/baton/internal/demo, desc: only a front end imports a front end}
            - {pkg: github.com/baton/baton/internal/hook, desc: only a front end imports a front end}
            - {pkg: github.com/baton/baton/internal/mcp, desc: only a front end imports a front end}
            - {pkg: github.com/baton/baton/internal/setup, desc: only a front end imports a front end}
            - {pkg: github.com/baton/baton/internal/web, desc: only a front end imports a front end}
            - {pkg: github.com/baton/baton/internal/worker, desc: only a front end imports a front end}
        below-policies:
          files: ["**/internal/**", "!**/internal/{cli,demo,hook,mcp,setup,web,worker,check,consult,eval,forget,monitor,notes,replica,retention,retro,team}/**", "!$test"]
          deny:
            - {pkg: github.com/baton/baton/internal/check, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/consult, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/eval, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/forget, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/monitor, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/notes, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/replica, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/retention, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/retro, desc: the policies are above this package}
            - {pkg: github.com/baton/baton/internal/team, desc: the policies are above this package}
        below-pipeline:
          files: ["**/internal/**", "!**/internal/{cli,demo,hook,mcp,setup,web,worker,check,consult,eval,forget,monitor,notes,replica,retention,retro,team,compress,digest,ground,handoff,ingest,memory,search,transfer,why}/**", "!$test"]
          deny:
            - {pkg: github.com/baton/baton/internal/compress, desc: the pipeline is above this package}
            - {pkg: github.com/baton/baton/internal/digest, desc: the pipeline is above this package}
            - {pkg: github.com/baton/baton/internal/ground, desc: the pipeline is above this package}
            - {pkg: github.com/baton/baton/internal/handoff, desc: the pipeline is above this package}
            - {pkg: github.com/baton/baton/internal/ingest, desc: the pipeline is above this package}
            - {pkg: github.com/baton/baton/internal/memory, desc: the pipeline is above this package}
            - {pkg: github.com/baton/baton/internal/search, desc: the pipeline is above this package}
            - {pkg: github.com/baton/baton/internal/transfer, desc: the pipeline is above this package}
            - {pkg: github.com/baton/baton/internal/why, desc: the pipeline is above this package}
        foundations:
          files: ["**/internal/**", "!**/internal/{cli,demo,hook,mcp,setup,web,worker,check,consult,eval,forget,monitor,notes,replica,retention,retro,team,compress,digest,ground,handoff,ingest,memory,search,transfer,why,agent}/**", "!$test"]
          deny:
            - {pkg: github.com/baton/baton/internal/agent, desc: a foundation knows no agent}
        wire:
          files: ["!**/internal/{embed,model}/**", "!**/internal/{embed,model}/*.go"]
          deny:
            - {pkg: github.com/baton/baton/internal/model/wire, desc: package model keeps the ledger and the cap}
        sql:
          files: ["!**/internal/store/**", "!**/internal/agent/livedb/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: package store opens our database and package livedb the agents'}
            - {pkg: github.com/jackc/pgx, desc: package store opens our database}
  exclusions:
    rules:
      - {linters: [forbidigo], path: internal/property/}
      - {linters: [errcheck], source: '^\s*defer \w+\.Close\(\)'}

formatters:
  enable:
    - gofumpt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags: [slow]
  allow-parallel-runners: true
