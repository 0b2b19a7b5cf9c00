#!/usr/bin/env bash
# Install the last commit as a stranger would, from a wheel and from a git URL, each into a new
# environment, then train and evaluate in a folder that has its own envs/ and agents/.
# It takes some minutes. Arguments go to pip with the train extra, for example torch==2.13.0.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export MEADOWGYM_CACHE_DIR=${MEADOWGYM_CACHE_DIR:-$scratch/cache}
unset PYTHONPATH

new_environment() {
    "${PYTHON:-python3}" -m venv "$scratch/$1"
    bin=$scratch/$1/bin
    mkdir -p "$scratch/$1-project"/{envs,agents}
    cd "$scratch/$1-project"
    echo 'raise SystemExit("the user'\''s own package was imported")' | tee envs/__init__.py >agents/__init__.py
}

install() { "$bin/pip" install --quiet --no-compile --disable-pip-version-check "$@"; }

train_and_evaluate() {
    for algo in ppo td; do
        "$bin/meadowgym" train dandelions --algo "$algo" --minutes 0.1 --out "runs/$algo"
        "$bin/python" -m meadowgym eval dandelions --agent "runs/$algo" --games 100 --record "$algo.jsonl"
        "$bin/meadowgym" replay "$algo.jsonl" --trace >/dev/null
    done
}

echo "== from a wheel"
new_environment wheel
git clone --quiet "$repository" "$scratch/clone"
"$bin/pip" wheel --quiet --no-deps --disable-pip-version-check --wheel-dir "$scratch/dist" "$scratch/clone"
rm -rf "$scratch/clone"
wheel=$(echo "$scratch"/dist/*.whl)
install "$wheel"
if "$bin/python" -c "import torch" 2>/dev/null; then
    echo "the core install brought torch" >&2
    exit 1
fi
for game in dandelions dreadful_meadows sour_solo; do
    "$bin/meadowgym" eval "$game" --agent ppo --games 20
done
install "${wheel}[train]" "$@"
train_and_evaluate

echo "== from a git URL"
new_environment git
install "meadowgym[train] @ git+file://localhost$repository" "$@" # older pips want a host
train_and_evaluate

echo "== both installs train and evaluate"
