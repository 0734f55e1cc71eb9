"""The driver's page."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from ipaddress import ip_address
from urllib.parse import urlsplit

from tallyrow.agent.board import Board

STATIC = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}


def serve(board: Board, host: str, port: int) -> ThreadingHTTPServer:
    class Page(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path = urlsplit(self.path).path
            if not is_ours(urlsplit(f"//{self.headers.get('Host', '')}").hostname or ""):
                self.send_error(400, "Use this computer's address, not a name.")
            elif path in STATIC:
                self.answer(files(__package__).joinpath(STATIC[path][0]).read_bytes(), STATIC[path][1])
            elif path == "/status":
                self.answer(json.dumps(board.counts | {"warnings": board.warnings}).encode(), "application/json")
            elif path == "/picture" and (jpeg := board.picture()):
                self.answer(jpeg, "image/jpeg")
            else:
                self.send_error(404)

        def answer(self, body: bytes, kind: str) -> None:
            self.send_response(200)
            policy = {
                "Cache-Control": "no-store",
                "Content-Security-Policy": "default-src 'self'; img-src 'self' data:",
            }
            for name, value in (policy | {"Content-Type": kind, "Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer((host, port), Page)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def is_ours(name: str) -> bool:
    """So that a web page can't read the camera by pointing its own name here."""
    try:
        return name == "localhost" or name.endswith(".local") or bool(ip_address(name))
    except ValueError:
        return False
