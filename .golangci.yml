version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    # A layer imports only from those below it. docs/architecture.md has the order.
    depguard:
      rules:
        model:
          files: ["**/internal/model/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/sys
            - pkg: github.com/hone/hone/internal/data
            - pkg: github.com/hone/hone/internal/program
            - pkg: github.com/hone/hone/internal/measure
            - pkg: github.com/hone/hone/internal/analysis
            - pkg: github.com/hone/hone/internal/rules
            - pkg: github.com/hone/hone/internal/refactor
            - pkg: github.com/hone/hone/internal/app
            - pkg: github.com/hone/hone/internal/front
        sys:
          files: ["**/internal/sys/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/data
            - pkg: github.com/hone/hone/internal/program
            - pkg: github.com/hone/hone/internal/measure
            - pkg: github.com/hone/hone/internal/analysis
            - pkg: github.com/hone/hone/internal/rules
            - pkg: github.com/hone/hone/internal/refactor
            - pkg: github.com/hone/hone/internal/app
            - pkg: github.com/hone/hone/internal/front
        data:
          files: ["**/internal/data/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/program
            - pkg: github.com/hone/hone/internal/measure
            - pkg: github.com/hone/hone/internal/analysis
            - pkg: github.com/hone/hone/internal/rules
            - pkg: github.com/hone/hone/internal/refactor
            - pkg: github.com/hone/hone/internal/app
            - pkg: github.com/hone/hone/internal/front
        program:
          files: ["**/internal/program/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/measure
            - pkg: github.com/hone/hone/internal/analysis
            - pkg: github.com/hone/hone/internal/rules
            - pkg: github.com/hone/hone/internal/refactor
            - pkg: github.com/hone/hone/internal/app
            - pkg: github.com/hone/hone/internal/front
        measure:
          files: ["**/internal/measure/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/analysis
            - pkg: github.com/hone/hone/internal/rules
            - pkg: github.com/hone/hone/internal/refactor
            - pkg: github.com/hone/hone/internal/app
            - pkg: github.com/hone/hone/internal/front
        analysis:
          files: ["**/internal/analysis/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/rules
            - pkg: github.com/hone/hone/internal/refactor
            - pkg: github.com/hone/hone/internal/app
            - pkg: github.com/hone/hone/internal/front
        rules:
          files: ["**/internal/rules/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/refactor
            - pkg: github.com/hone/hone/internal/app
            - pkg: github.com/hone/hone/internal/front
        refactor:
          files: ["**/internal/refactor/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/app
            - pkg: github.com/hone/hone/internal/front
        app:
          files: ["**/internal/app/**", "!$test"]
          deny:
            - pkg: github.com/hone/hone/internal/front
        one-model:
          files: ["**/internal/rules/**", "**/internal/refactor/**", "**/internal/analysis/**", "!$test"]
          deny:
            - pkg: golang.org/x/tools/go/ssa
              desc: ask package program, and add the question there if it has none
            - pkg: golang.org/x/tools/go/callgraph
              desc: ask package program, and add the question there if it has none
    errcheck:
      # Deferred, these close what was only read, or clear away what no longer matters.
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (*os.File).Close
        - (net.Listener).Close
        - (*archive/zip.ReadCloser).Close
        - (*github.com/gofrs/flock.Flock).Close
        - os.RemoveAll
formatters:
  enable:
    - gofmt
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
