#!/usr/bin/env bash
# Makes sure of axe-core, with which the page's tests look for barriers, in the folder where they expect it.
set -euo pipefail

folder="${XDG_CACHE_HOME:-$HOME/.cache}/miniworld-tests/axe"
[ -f "$folder/node_modules/axe-core/axe.min.js" ] && exit 0
if ! command -v npm >/dev/null; then
    echo "Install npm, so that this script can fetch axe-core." >&2
    exit 1
fi
mkdir -p "$folder"
npm install --silent --ignore-scripts --no-audit --no-fund --no-save --prefix "$folder" axe-core@4.14.1
