export PATH := $(CURDIR)/.tools/bin:$(PATH)
export VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

# Property tests take the same inputs in every run; RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE ?= true

FUZZTIME ?= 10m
NODE_MODULES := e2e/node_modules editors/vscode/node_modules

.PHONY: build demo test tools lint test-go test-vscode test-windows bench fuzz vsix dist clean

build: ## Build bin/emend
	CGO_ENABLED=0 go build -ldflags "-X main.version=$(VERSION)" -o bin/emend ./cmd/emend

demo: ## Show the main job; needs only Go
	@go run ./e2e/demo

test: lint test-go test-vscode ## Run everything, fetching the tools that are missing

tools:
	@scripts/tools

%/node_modules: %/package-lock.json | tools
	cd $* && npm ci --no-audit --no-fund --ignore-scripts
	@touch $@

# The two scripts only put a native program in place. Those of the other packages would compile code that no test uses.
e2e/agents/node_modules: e2e/agents/package-lock.json | tools
	cd e2e/agents && npm ci --no-audit --no-fund --ignore-scripts && npm rebuild @anthropic-ai/claude-code opencode-ai
	@touch $@

lint: $(NODE_MODULES) tools
	golangci-lint run
	for system in linux darwin windows; do GOOS=$$system go vet ./... || exit 1; done
	selene --config editors/nvim/selene.toml editors/nvim e2e/harness
	stylua --check --config-path editors/nvim/.stylua.toml editors/nvim e2e/harness
	VIMRUNTIME=$$(nvim --clean --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit) \
		lua-language-server --check editors/nvim --checklevel Warning --logpath .tools/luals
	cd editors/vscode && npm run --silent lint && npm run --silent typecheck

test-go: e2e/node_modules e2e/agents/node_modules tools
	go test -race -parallel 6 ./...

test-vscode: editors/vscode/node_modules e2e/agents/node_modules tools
	cd editors/vscode && npm test

test-windows: ## Test the Windows build under Wine; not part of `make test`
	scripts/test-windows

bench: $(NODE_MODULES) tools ## Time every command through every interface; ONLY=regexp picks rows
	go run ./e2e/bench -only '$(ONLY)'

fuzz: ## Fuzz the matcher and the patch parsers, each for FUZZTIME
	go test ./edits/match -run '^$$' -fuzz FuzzBatch -fuzztime $(FUZZTIME) -fuzzminimizetime 1s
	go test ./edits/patch -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME) -fuzzminimizetime 1s

vsix: editors/vscode/node_modules ## Package the extension; TARGETS="darwin-arm64 win32-x64" for other systems
	cd editors/vscode && npm run --silent package -- $(TARGETS)

dist: editors/vscode/node_modules ## Build the archives, the extension packages and their checksums
	scripts/dist

clean:
	rm -rf bin dist .tools $(NODE_MODULES) e2e/agents/node_modules
