version: v2
inputs:
  - directory: proto
plugins:
  - local: protoc-gen-py
    out: src/bitgn_agent/protocol/gen
  - local: protoc-gen-connectrpc
    out: src/bitgn_agent/protocol/gen
