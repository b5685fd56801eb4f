# Each target first installs the system packages that it needs and that are
# missing: see scripts/packages.txt.

export PATH := $(CURDIR)/bin:$(PATH)

.PHONY: build run test lint generate check-generated bench clean

build:
	@scripts/setup.sh build
	CGO_ENABLED=0 go build -o bin/flowrun ./cmd/flowrun

run: build
	@scripts/setup.sh run
	bin/flowrun topologies/demo.yaml

# The race detector needs cgo, though flowrun does not.
test:
	@scripts/setup.sh test
	CGO_ENABLED=1 go test -race ./...

lint:
	@scripts/setup.sh lint
	go vet ./...
	env golangci-lint run ./...
	scripts/lint-scripts.sh

generate: build
	@scripts/setup.sh generate
	scripts/protos.sh
	bin/flowrun blocks --markdown > docs/blocks.md

check-generated: build
	@scripts/setup.sh generate
	scripts/protos.sh --check
	@bin/flowrun blocks --markdown | diff -u docs/blocks.md - || { echo 'docs/blocks.md is stale: run make generate' >&2; exit 1; }

bench:
	@scripts/setup.sh bench
	CGO_ENABLED=0 go run ./bench

clean:
	rm -rf bin dist
