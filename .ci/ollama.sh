#!/usr/bin/env bash
# Makes sure of an `ollama` program and the small model that the tests use, and prints the program's folder:
#
#   ollama_bin=$(.ci/ollama.sh) && PATH="$PATH:$ollama_bin"
#
# It needs the project's .venv, and micromamba if Ollama is not installed. Tests start their own servers.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/miniworld-tests/ollama"
PATH="$PATH:$prefix/bin"
if ! command -v ollama >/dev/null; then
    if ! command -v micromamba >/dev/null; then
        echo "Install Ollama, or micromamba so that this script can fetch it from conda-forge." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'ollama=0.24.*=cpu*' >&2
fi
"${PYTHON:-.venv/bin/python}" -m tests.real_ollama >&2
dirname "$(command -v ollama)"
