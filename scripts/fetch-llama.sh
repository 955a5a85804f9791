#!/usr/bin/env bash
# Prepares what the language-model integration test needs, and skips what is already there:
#   DIR/llama/bin/llama-server    conda-forge's llama.cpp, installed with micromamba
#   DIR/smollm2-135m.gguf         SmolLM2-135M-Instruct (Apache-2.0), from Hugging Face
# The test looks in .tools/. PYTHON must have the `dev` extra; the default is .venv's.
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
python=${PYTHON:-$scripts/../.venv/bin/python}
mkdir -p "${1:?usage: fetch-llama.sh DIR}"
tools=$(cd "$1" && pwd)

if ! "$tools/llama/bin/llama-server" --version >/dev/null 2>&1; then
    command -v micromamba >/dev/null || { echo "fetch-llama.sh needs micromamba" >&2; exit 1; }
    rm -rf "$tools/llama"
    micromamba create --yes --quiet --prefix "$tools/llama" \
        --override-channels --channel conda-forge 'llama.cpp=*=cpu*'
fi

if [ ! -f "$tools/smollm2-135m.gguf" ]; then
    "$python" "$scripts/convert_to_gguf.py" HuggingFaceTB/SmolLM2-135M-Instruct \
        "$tools/smollm2-135m.gguf"
fi
