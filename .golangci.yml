version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocritic:
      disabled-checks: [appendAssign] # reusing a buffer is meant
    misspell:
      locale: UK
      # Comments only: identifiers, protocols and CSS spell as their makers do.
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: context-as-argument
          arguments:
            - allow-types-before: "*testing.T,testing.TB"
        - name: early-return
        - name: exported
          # Methods that implement an interface are documented there.
          arguments: [disable-checks-on-methods]
        - name: unused-parameter
          disabled: true # unparam reports the ones that can go
  exclusions:
    generated: strict
    presets:
      - std-error-handling # Close, Flush and printing

formatters:
  enable:
    - gofumpt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/stocklock/stocklock]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
