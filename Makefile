# Tools are pinned here, outside go.mod, so that they add nothing to the product's dependencies.
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
OAPI_CODEGEN  := github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0
MSGP          := github.com/tinylib/msgp@v1.6.5
GOVULNCHECK   := golang.org/x/vuln/cmd/govulncheck@v1.11.0

export STOCKLOCK_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/stocklock
TOOLS := $(STOCKLOCK_CACHE)/bin

# Further flags for run, demo, test or bench, as in: make test PKGS=./orders ARGS='-run Expiry -v'
ARGS ?=
PKGS ?= ./...
# A whole run of the benchmark redraws the chart in the docs.
CHART ?= $(if $(ARGS),,$(if $(CARTS),docs/bench.svg))

export VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: dist check-install check-deploy cluster test-databases
.PHONY: build run demo servers test torture lint generate check-generated vulncheck bench help

build: ## Build bin/stocklock
	CGO_ENABLED=0 go build -o bin/stocklock ./cmd/stocklock

run: build ## Serve on the embedded database, in ./stocklock-data
	bin/stocklock serve $(ARGS)

demo: build ## Serve with sample products and traffic
	bin/stocklock serve --demo $(ARGS)

cluster: build ## Run two nodes, MySQL, three etcd members and Redis as local processes
	@scripts/install-servers mysql redis
	STOCKLOCK_TEST_BINARY="$(CURDIR)/bin/stocklock" go run ./internal/testenv/cluster $(ARGS)

dist: ## Build the release archives and their checksums in dist/
	@scripts/dist $(PLATFORMS)

check-install: ## After make dist, sell something with the archive, and with a `go install` of the last commit
	@scripts/check-install

check-deploy: build ## Render the files in deploy/ with the real tools
	@scripts/check-deploy

servers: ## Install whichever of MySQL, Redis and Chromium is missing
	@scripts/install-servers mysql redis chromium

test: servers build ## Run the tests, on real servers and with the race detector
	STOCKLOCK_TEST_BINARY="$(CURDIR)/bin/stocklock" go run ./internal/testenv/withmysql go test -race -count=1 $(PKGS) $(ARGS)

torture: servers build ## Run the long form of the fault suite; SEED=N repeats a run
	STOCKLOCK_TEST_BINARY="$(CURDIR)/bin/stocklock" go run ./internal/testenv/withmysql \
		go test -count=1 -v -timeout 1h -parallel 2 ./internal/torture -long $(if $(SEED),-seed $(SEED)) $(ARGS)

test-databases: ## Run the store's tests on MySQL 8.4, MySQL 9 and MariaDB
	@scripts/test-databases $(ARGS)

lint: ## Run go vet and golangci-lint
	@scripts/install-tool $(GOLANGCI_LINT)
	go vet $(PKGS)
	"$(TOOLS)/golangci-lint" run $(PKGS)

generate: ## Write the generated code
	@scripts/install-tool $(OAPI_CODEGEN) $(MSGP)
	PATH="$(TOOLS):$$PATH" go generate ./...

check-generated: ## Fail if generating would change a file
	@scripts/unchanged-by $(MAKE) --no-print-directory generate

vulncheck: ## Look for known vulnerabilities in the code that is called
	@scripts/install-tool $(GOVULNCHECK)
	"$(TOOLS)/govulncheck" ./...

bench: build ## Compare with the textbook schemes; CARTS=FILE adds the retail workload, CHART=FILE draws a chart
	@scripts/install-servers mysql redis
	go build -o bin/stockbench ./cmd/stockbench
	bin/stockbench --stocklock bin/stocklock $(if $(CARTS),--carts "$(CARTS)") $(if $(CHART),--chart "$(CHART)") $(ARGS)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
