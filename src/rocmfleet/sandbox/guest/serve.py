"""The HTTPS server that answers under all the stand-in servers' names inside each host."""

from __future__ import annotations

import gzip
import os
import socket
import ssl
import subprocess
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from .facts import MANIFEST, WORLD

SYSTEMD_SOCKET = 3


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def translate_path(self, path: str) -> str:
        return super().translate_path(f"/www/{self.headers['Host']}{path}")

    def guess_type(self, path: str | os.PathLike[str]) -> str:
        return MANIFEST if "/manifests/" in str(path) else super().guess_type(path)

    def do_GET(self) -> None:
        if self.headers["Host"] == "github.com":
            self.do_POST()
        else:
            super().do_GET()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        request = {
            "GIT_PROJECT_ROOT": str(WORLD / "git"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
        }
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        # Whoever asks has installed git.
        reply = subprocess.run(
            ["git", "http-backend"], input=body, env={**os.environ, **request}, capture_output=True
        )
        head, _, content = reply.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send_response(int(headers.pop("Status", "200").split()[0]))
        for name, value in {**headers, "Content-Length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


def main() -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(WORLD / "tls/server.crt", WORLD / "tls/server.key")
    server = ThreadingHTTPServer(("", 0), Handler, bind_and_activate=False)
    listening = socket.socket(fileno=SYSTEMD_SOCKET)
    server.socket = context.wrap_socket(listening, server_side=True, do_handshake_on_connect=False)
    server.serve_forever()


if __name__ == "__main__":
    main()
