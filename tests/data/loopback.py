"""A file server on 127.0.0.1 that stands in for every benchmark's address."""

import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from caresnb.data.sources import Source, sources


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path)
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        if self.server.announces_length:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: self.server.stops_after])

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def reset(self, monkeypatch):
        """Forget all files, and point every source here, so that nothing real is requested."""
        self.files, self.requests = {}, []
        self.stops_after, self.announces_length = None, True
        self.monkeypatch = monkeypatch
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, source in list(sources().items()):
            monkeypatch.setitem(sources(), name, replace(source, url=self.url(name)))
        return self

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}/{path}"

    def publish(self, name, content, *, at=None, **checks):
        """Serve `content` as the source `name`, of which only `checks` are known."""
        self.files[f"/{at or name}"] = content
        self.monkeypatch.setitem(sources(), name, Source(self.url(at or name), **checks))


@contextmanager
def running():
    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
