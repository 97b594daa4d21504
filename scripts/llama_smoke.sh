#!/usr/bin/env bash
# Runs arena trials against a real llama.cpp server with a tiny model. It shows that the wire works and that a useless
# model ends its trials cleanly and changes nothing. It says nothing about the quality of answers.
#
# Needs `llama-server` on PATH (or LLAMA_SERVER), or else micromamba to install it from conda-forge.
# LLAMA_MODEL names a GGUF file of your own. Downloads are kept in LLAMA_DIR.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
dir=${LLAMA_DIR:-$root/.cache/llama}
python=$root/.venv/bin/python
mkdir -p "$dir"

server=${LLAMA_SERVER:-$(command -v llama-server || echo "$dir/conda/bin/llama-server")}
if [ ! -x "$server" ]; then
  if [ -n "${LLAMA_SERVER:-}" ] || ! command -v micromamba >/dev/null; then
    echo "There is no llama-server: install llama.cpp or micromamba, or set LLAMA_SERVER." >&2
    exit 2
  fi
  micromamba create -q -y -p "$dir/conda" -c conda-forge 'llama.cpp=*=cpu*'
fi

model=${LLAMA_MODEL:-$dir/smollm2-135m.gguf}
if [ -z "${LLAMA_MODEL:-}" ] && [ ! -f "$model" ]; then
  "$python" -m venv "$dir/venv"
  "$dir/venv/bin/pip" install -q --disable-pip-version-check gguf huggingface_hub
  "$dir/venv/bin/python" "$root/scripts/llama_gguf.py" "$model.part"
  mv "$model.part" "$model"
fi

port=$("$python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
"$server" -m "$model" --host 127.0.0.1 --port "$port" --offline -c 8192 -np 1 >"$dir/server.log" 2>&1 &
pid=$!
trap 'kill "$pid" 2>/dev/null' EXIT
until grep -q "model loaded" "$dir/server.log"; do
  kill -0 "$pid" 2>/dev/null || { echo "llama-server stopped: see $dir/server.log." >&2; exit 1; }
  sleep 0.5
done

work=$(mktemp -d "$dir/run.XXXX")
cd "$work"
env -u CLIPROXY_API_KEY -u OPENROUTER_API_KEY -u PRO_MODEL_ID -u PRO_FAMILIES -u ECOM_ENV_FILE \
  OPENAI_BASE_URL="http://127.0.0.1:$port/v1" OPENAI_API_KEY=local MODEL_ID=smollm2 \
  MODEL_EXTRA_BODY='{"max_tokens": 64}' LLM_HTTP_TIMEOUT_SEC=300 AGENT_WORKFLOWS=0 \
  "$python" -m bitgn_agent run-benchmark --arena --seed 1 --engine loop --max-trials "${LLAMA_TRIALS:-3}" \
  --max-parallel 1 --max-steps 4

"$python" - <<'PYTHON'
import sys
from pathlib import Path

from bitgn_agent.protocol.trace import read_trace

trials = [read_trace(path) for path in Path("runs").rglob("*.jsonl")]
events = [event for trial in trials for event in trial]
replies = sum(event.event == "model_call" and not event.error for event in events)
answered = sum(any(event.event == "answered" for event in trial) for trial in trials)
failures, changes = (sum(event.event == kind for event in events) for kind in ("failed", "committed"))
print(f"{answered} of {len(trials)} trials answered; {replies} model replies, {failures} failures, {changes} changes.")
sys.exit(not replies or answered < len(trials) or failures > 0 or changes > 0)
PYTHON
