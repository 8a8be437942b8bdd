#!/usr/bin/env bash
# Serves SmolLM2-1.7B-Instruct with tool calls on loopback, after installing what is missing. See docs/local-models.md.
set -euo pipefail

usage="Usage: serve.sh [--port 8080] [--cache FOLDER] [-- LLAMA_SERVER_OPTIONS]"
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
name=smollm2-1.7b-instruct
port=8080
cache=${XDG_CACHE_HOME:-$HOME/.cache}/decision-tracer/real-model

say() { printf '%s\n' "$@" >&2; }
fail() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }

find_llama_cpp() {
  PATH=$PATH:$cache/llama.cpp/bin
  has llama-server && has llama-quantize && return
  has micromamba || fail "llama-server and llama-quantize are not both on PATH." "Install llama.cpp, or micromamba to have it installed for you."
  say "Installing llama.cpp in $cache/llama.cpp"
  # Older builds cannot work out a tool-call format from a template they do not know.
  micromamba create --yes --quiet --prefix "$cache/llama.cpp" --override-channels --channel conda-forge 'llama.cpp>=9222=cpu*'
}

build_model() {
  has python3 || fail "python3 is not on PATH." "Install Python 3, which converts the model once."
  say "Downloading the model (3.4 GB) and converting it to $model"
  python3 -m venv "$cache/venv"
  "$cache/venv/bin/pip" install --quiet gguf huggingface_hub ml_dtypes safetensors
  scratch=$(mktemp -d "$cache/converting.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  TMPDIR=$scratch "$cache/venv/bin/python" "$here/convert.py" "$scratch/f16.gguf"
  # conda-forge's x86 build has no AVX, and without it Q8_0 runs several times faster than the smaller Q4_0.
  llama-quantize "$scratch/f16.gguf" "$scratch/q8_0.gguf" Q8_0 >"$scratch/log" 2>&1 || fail "llama-quantize failed:" "$(tail "$scratch/log")"
  # Moved last, so that an interrupted run leaves nothing that passes for a model.
  mv "$scratch/q8_0.gguf" "$model"
  rm -rf "$scratch"
}

while (($#)); do
  case $1 in
    --port=* | --cache=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --port) [[ ${2:-} =~ ^[1-9][0-9]{0,4}$ ]] && (($2 < 65536)) || fail "--port needs a number from 1 to 65535." "$usage"; port=$2; shift 2 ;;
    --cache) [[ ${2:-} ]] || fail "--cache needs a folder." "$usage"; cache=$2; shift 2 ;;
    -h | --help) echo "$usage"; exit ;;
    --) shift; break ;;
    *) fail "Unknown option: $1" "$usage" ;;
  esac
done

mkdir -p -- "$cache"
cache=$(cd -- "$cache" && pwd)
model=$cache/$name-q8_0.gguf
find_llama_cpp
[[ -f $model ]] || build_model

# Threads that spin while they wait starve each other on a machine that is busy with anything else.
export OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-passive}
# With one slot, requests queue and each reuses the prompt before it; --cache-ram keeps earlier prompts too.
exec llama-server --model "$model" --alias "$name" --host 127.0.0.1 --port "$port" \
  --jinja --chat-template-file "$here/smollm2-tools.jinja" \
  --ctx-size 8192 --n-predict 512 --parallel 1 --cache-ram 2048 "$@"
