#!/bin/sh
# Builds this machine's target, tests it, holds it to the gates, and leaves its files in dist/release/.
set -eu
cd "$(dirname "$0")/.."
if [ -f /etc/alpine-release ]; then
    apk add --no-cache bash binutils curl git openssl
fi
./dev build
SKIFF_BINARY=dist/skiff/skiff ./dev test -m cli
.venv/bin/python packaging/gates.py
.venv/bin/python packaging/pack.py
