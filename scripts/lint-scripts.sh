#!/bin/sh
# Lints the tree's shell and Python, and type-checks the Python that is not a test.
set -eu
cd "$(dirname "$0")/.."

# each FIND-TESTS... runs find over the project's own files.
each() {
	find . \( -name .git -o -name node_modules -o -name .venv -o -path ./bin -o -path ./dist \) -prune -o -type f "$@"
}

each \( -name '*.sh' -o -path ./.ci/run \) -exec shellcheck {} +

# protoc's output is not ours to style.
each -name '*.py' ! -name '*_pb2*.py' -exec flake8 --max-line-length 120 {} +

# One call a file, because scripts in different folders may share a module name.
each -name '*.py' ! -name '*_pb2*.py' ! -name 'test_*.py' ! -name '*_test.py' -print0 |
	xargs -0 -r -n 1 mypy --disallow-untyped-defs --ignore-missing-imports --cache-dir bin/mypy
