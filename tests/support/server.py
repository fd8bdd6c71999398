"""A loopback file server that can misbehave, and also serves as a proxy for plain HTTP."""

import collections
import contextlib
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)
        return True

    def do_CONNECT(self):
        self.server.requests.append((self.path, self.headers))
        self.reply(403)

    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers))
        file = server.root / unquote(urlsplit(self.path).path).lstrip("/")
        with contextlib.suppress(ConnectionError):
            if server.fault and server.fault(self):
                return
            if file.is_file():
                self.send_file(file)
            else:
                self.reply(404)

    def send_file(self, file):
        size = file.stat().st_size
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        start, end = 0, size
        if asked and self.server.ranges:
            start, end = int(asked[1]), min(size, int(asked[2] or size) + 1)
            if start >= size:
                self.reply(416)
                return
            self.reply(206, Content_Length=end - start, Content_Range=f"bytes {start}-{end - 1}/{size}")
        else:
            self.reply(200, Content_Length=size)
        if self.server.cut_after and end - start > self.server.cut_after:
            end, self.close_connection = start + self.server.cut_after, True
        with file.open("rb") as source:
            while start < end:
                count = min(end - start, 256 << 10)
                self.server.pace(count)
                self.server.sent_of[file.name] += count
                start += self.connection.sendfile(source, start, count)


class Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, root, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.root = Path(root)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.requests = []
        self.sent = 0
        self.sent_of = collections.Counter()  # by the file's name
        self.fault = None  # takes the handler, and returns whether it has replied
        self.cut_after = None
        self.ranges = True
        self.rate = None  # bytes a second, over all connections
        self.connection_rate = None
        self.due = 0.0
        self.counting = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def pace(self, count):
        with self.counting:
            self.sent += count
            self.due = max(self.due, time.monotonic() - 0.05) + (count / self.rate if self.rate else 0)
            wait = self.due - time.monotonic()
        wait = max(wait, count / self.connection_rate if self.connection_rate else 0)
        if wait > 0:
            time.sleep(wait)

    def handle_error(self, *_):
        pass  # clients that are killed or refuse the certificate

    def archive_requests(self):
        return [path for path, _ in self.requests if "-archive" in path]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
