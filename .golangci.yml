version: "2"

linters:
  enable: [depguard, errorlint, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [revive], path: "e2e/|_test.go", text: dot-imports } # the harness is the tests' vocabulary
      - { linters: [staticcheck], text: "unknown `embed` tag option" } # JSON v2 has it
  settings:
    lll: { line-length: 120, tab-width: 4 }
    staticcheck:
      dot-import-whitelist: [emend/e2e/harness]
    # The layers of docs/architecture.md: a package imports only from its own and those before it.
    depguard:
      rules:
        vocabulary:
          files: ["**/edits/*.go", "!$test"]
          deny:
            - { pkg: emend/, desc: edits imports nothing of ours }
        pure:
          files: ["**/edits/**", "!$test"]
          list-mode: lax
          allow: [emend/edits]
          deny:
            - { pkg: emend/, desc: a later layer }
            - { pkg: os, desc: "matching, diffs and patches do no I/O" }
            - { pkg: go.lsp.dev, desc: "matching, diffs and patches know no LSP" }
        buffers:
          files: ["**/buffers/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits]
          deny: &later
            - { pkg: emend/, desc: a later layer }
        disk:
          files: ["**/buffers/disk/*.go", "**/buffers/git/*.go", "**/buffers/snapshot/*.go", "**/lsp/policy/*.go", "**/lsp/wire/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/buffers]
          deny: *later
        command:
          files: ["**/lsp/command/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/buffers, emend/lsp/policy]
          deny: *later
        weave:
          files: ["**/lsp/changes/weave/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits]
          deny:
            - { pkg: emend/, desc: a later layer }
            - { pkg: os, desc: a weave does no I/O }
        changes:
          files: ["**/lsp/changes/*.go", "**/lsp/changes/authors/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/buffers, emend/lsp/policy, emend/lsp/changes]
          deny: *later
        plan:
          files: ["**/lsp/plan/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/buffers/disk, emend/buffers/history, emend/lsp/policy, emend/lsp/command]
          deny:
            - { pkg: emend/, desc: a later layer }
            - { pkg: os, desc: planning does no I/O }
            - { pkg: net, desc: planning does no I/O }
        pipeline:
          files: ["**/lsp/pipeline/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/buffers, emend/lsp/policy, emend/lsp/queue, emend/lsp/command, emend/lsp/changes, emend/lsp/plan]
          deny: *later
        bridge:
          files: ["**/lsp/bridge/*.go", "**/lsp/display/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/buffers, emend/lsp/policy, emend/lsp/queue, emend/lsp/command, emend/lsp/pipeline, emend/lsp/wire]
          deny: *later
        mcp:
          files: ["**/lsp/mcp/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/lsp/policy, emend/lsp/queue, emend/lsp/command, emend/lsp/display, emend/lsp/wire, emend/lsp/bridge]
          deny: *later
        hosts:
          files: ["**/lsp/agents/hosts/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/buffers, emend/lsp/policy, emend/lsp/command]
          deny: *later
        agents:
          files: ["**/lsp/agents/*.go", "!$test"]
          list-mode: lax
          allow: [emend/edits, emend/buffers, emend/lsp/policy, emend/lsp/command, emend/lsp/changes, emend/lsp/agents/hosts]
          deny: *later
        server:
          files: ["**/lsp/*.go", "**/cmd/emend/*.go", "!$test"]
          deny:
            - { pkg: emend/e2e, desc: a later layer }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [emend]
