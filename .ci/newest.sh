#!/usr/bin/env bash
# Runs the tests on Node 24 with the newest LangChain packages, in a copy of the committed project.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

micromamba create --yes --quiet --prefix "$work/node" --channel conda-forge nodejs=24
export PATH="$work/node/bin:$PATH"
git clone --quiet "$project" "$work/project"
cd "$work/project"
npm pkg delete overrides
rm package-lock.json
npm install --ignore-scripts --save-dev langchain@latest @langchain/{core,openai,langgraph,classic}@latest
node --version
npm ls --depth=0 | grep langchain
npm test
