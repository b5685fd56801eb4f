#!/bin/sh
# Runs each fuzz target in the module for FUZZTIME, with any further flags of
# go test in FUZZFLAGS. An input that fails is kept under the package's
# testdata/fuzz, where go test finds it from then on.
set -eu
cd "$(dirname "$0")/.."

status=0
# Listing them with go test would link every package's tests first.
targets=$(grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sed 's/:func /:/' | sort)
for target in $targets; do
	package=$(dirname "${target%:*}") name=${target#*:}
	echo "== $package $name"
	# shellcheck disable=SC2086 # the flags are several words
	go test "$package" -run '^$' -fuzz "^$name\$" -fuzztime "${FUZZTIME:-30s}" -fuzzminimizetime 100x ${FUZZFLAGS:-} || status=1
done
exit $status
