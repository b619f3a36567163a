#!/usr/bin/env bash
# Makes sure of a `llama-server` program, and prints its folder:
#
#   llama_bin=$(.ci/llama.sh) && PATH="$PATH:$llama_bin"
#
# It needs micromamba if llama.cpp is not installed. The model is the one that .ci/ollama.sh builds.
set -euo pipefail

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/miniworld-tests/llama.cpp"
PATH="$PATH:$prefix/bin"
if ! command -v llama-server >/dev/null; then
    if ! command -v micromamba >/dev/null; then
        echo "Install llama.cpp, or micromamba so that this script can fetch it from conda-forge." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'llama.cpp=*=cpu*' >&2
fi
dirname "$(command -v llama-server)"
