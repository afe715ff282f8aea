#!/usr/bin/env bash
# From the action's own folder, so that the project's packages and TypeScript settings have no say.
set -euo pipefail
cd "$(dirname "$0")/.."
exec node --import tsx action/main.ts "$1"
