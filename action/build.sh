#!/usr/bin/env bash
# Builds the action in its own folder. The job's Node is left as it is, since the project's tests run on that.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b < 2019 ? 1 : 0)'; then
  echo '::error::NeuralRelay needs Node 20.19 or later on PATH. Add actions/setup-node before this step.'
  exit 2
fi

[[ -f dist/action.js && -d node_modules ]] && exit
npm run prepare
