#!/usr/bin/env bash
# Installs the committed package outside the checkout, packed and from git, and uses it as the README says.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tarball=$(cd "$project" && npm pack --silent --pack-destination "$work" | tail -n 1)
for source in "$work/$tarball" "git+file://$project"; do
  app=$(mktemp -d -p "$work")
  cd "$app"
  echo '{ "private": true, "type": "module" }' > package.json
  npm install "$source" 2>&1 | tee install.log
  if grep -qE 'EBADENGINE|ERESOLVE|deprecated' install.log; then exit 1; fi
  npx --no decision-tracer demo > demo.txt
  grep -q 'Use PostgreSQL' demo.txt
  npx --no decision-tracer init
  cp "$project/.ci/readme-snippet.mjs" .
  node readme-snippet.mjs "$project/README.md"
  npx --no decision-tracer explain > explain.txt
  grep -q 'The default model is' explain.txt
  echo "Installed and used: $source"
done
