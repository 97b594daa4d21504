import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from bitgn_agent.reports import history, otel
from tests.reports.samples import save_run, trial


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.spans += request.resource_spans[0].scope_spans[0].spans
        self.send_response(200 if self.path == "/v1/traces" and self.headers["x-team"] == "kites" else 401)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def spans(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        server.spans = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.delenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", raising=False)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server.spans
        server.shutdown()


def attributes(span):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in span.attributes}


def test_a_trial_is_a_trace_with_its_calls_and_model_calls_as_children(runs, spans, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=kites")
    folder = save_run(runs, 1, [trial("t01", 0.5), trial("t02"), trial("t03", None, state="not_started")])
    assert otel.export(history.find("latest", runs).record, folder) == len(spans) == 8
    root, _, read, model = spans[:4]
    assert [span.name for span in spans[:5]] == ["t01 checkout", "query", "read", "chat tiny-1", "t02 checkout"]
    assert (model.parent_span_id, model.trace_id) == (root.span_id, root.trace_id)
    assert spans[4].trace_id != root.trace_id
    assert (attributes(root)["bitgn.score"], attributes(model)["gen_ai.usage.input_tokens"]) == (0.5, 120)
    assert (model.end_time_unix_nano - model.start_time_unix_nano) / 1e9 == pytest.approx(0.1, abs=1e-4)
    assert read.status.message == "not_found"


def test_a_collector_that_refuses_is_reported(runs, spans):
    folder = save_run(runs, 1, [trial("t01")])
    with pytest.raises(otel.ExportError, match="did not take the spans"):
        otel.export(history.find("latest", runs).record, folder)
