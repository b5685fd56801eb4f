# Each target first installs the system packages that it needs and that are
# missing: see scripts/packages.txt.

export PATH := $(CURDIR)/bin:$(PATH)
export CGO_ENABLED := 0

# The packages whose goroutines meet. The race detector would only slow the
# others' arithmetic down. It needs cgo, though flowrun does not.
CONCURRENT := /(dma|scheduler|plugins|blocks/(opencl|app|network|files)|internal/(live|program))$$
# Their tests that it would slow to minutes. make test-race has it watch everything.
LONG := RandomTopologies|AThousandReloads|Oclgrind

.PHONY: build run test test-race lint generate check-generated bench clean

build:
	@scripts/setup.sh build
	go build -o bin/flowrun ./cmd/flowrun

run: build
	@scripts/setup.sh run
	bin/flowrun topologies/demo.yaml

test:
	@scripts/setup.sh test
	CGO_ENABLED=1 go test -race -skip '$(LONG)' $$(go list ./... | grep -E '$(CONCURRENT)')
	go test -run '$(LONG)' ./scheduler ./blocks/app ./blocks/opencl
	go test $$(go list ./... | grep -vE '$(CONCURRENT)')

test-race:
	@scripts/setup.sh test
	CGO_ENABLED=1 go test -race -timeout 30m ./...

lint:
	@scripts/setup.sh lint
	go vet ./...
	env golangci-lint run ./...
	scripts/lint-scripts.sh
	cd web && npm ci --ignore-scripts --no-audit --no-fund --loglevel error && npm run --silent lint

generate: build
	@scripts/setup.sh generate
	scripts/protos.sh
	scripts/assembly.sh
	bin/flowrun blocks --markdown > docs/blocks.md

check-generated: build
	@scripts/setup.sh generate
	scripts/protos.sh --check
	scripts/assembly.sh --check
	@bin/flowrun blocks --markdown | diff -u docs/blocks.md - || { echo 'docs/blocks.md is stale: run make generate' >&2; exit 1; }

bench:
	@scripts/setup.sh bench
	go run ./bench

clean:
	rm -rf bin dist
