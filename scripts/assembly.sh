#!/bin/sh
# Runs the avo generators: scripts/assembly.sh, or with --check, fails if the
# results in the tree are stale. Each generator's own go.mod pins avo.
set -eu
cd "$(dirname "$0")/.."

out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

for gen in dsp/*/gen; do
	package=$(dirname "$gen")
	copy=$out/$package
	mkdir -p "$copy"
	# The generated files quote the command, so it runs in a copy, unchanged.
	cp -R "$gen" "$copy"
	command=$(sed -n 's|^//go:generate ||p' "$package"/*.go)
	(cd "$copy" && sh -c "$command")
	for file in "$copy"/*.*; do
		kept=$package/$(basename "$file")
		if [ "${1-}" != --check ]; then
			cp "$file" "$kept"
		elif ! cmp -s "$file" "$kept"; then
			echo "$kept is stale: run make generate" >&2
			exit 1
		fi
	done
done
