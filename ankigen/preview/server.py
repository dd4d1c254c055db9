"""The preview's HTTP server, on loopback only.

    /                     the page, with the note list and the controls
    /events               server-sent events, one update payload per snapshot
    /card?guid=…&card=…   the payload of one card
    /KEY/                 the sandboxed frame in which a card runs
    /KEY/NAME             a media file of the deck
    /KEY/mathjax/NAME     MathJax

The frame has an opaque origin, so its resources must allow every origin. The random KEY denies other sites access.
No part of a URL is converted to a file system path: files are looked up by name.
"""

import errno
import json
import secrets
import sys
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import IO
from urllib.parse import parse_qsl, unquote

from ankigen.diagnostics import InputError, make_error
from ankigen.model import MediaFile
from ankigen.patterns import define_pattern
from ankigen.preview.payloads import build_card_payload, build_update_payload
from ankigen.preview.snapshot import Snapshot
from ankigen.project.pages import MATHJAX_FONTS, MATHJAX_SCRIPT, get_content_type, get_mathjax_directory, render_page

_LOOPBACK_ADDRESS = "127.0.0.1"
# Any other host name indicates DNS rebinding. Any port is allowed, for `ssh -L`.
_ALLOWED_HOST = define_pattern(r"(?i)(?:127\.0\.0\.1|localhost)(?::\d{1,5})?")
_CARD_NUMBER = define_pattern("[0-9]{1,9}")
_RANGE_HEADER = define_pattern(r"bytes=(?P<first>[0-9]{1,18})-(?P<last>[0-9]{0,18})")
_PAGE_POLICY = (
    "default-src 'self'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)
_CARD_POLICY = "sandbox allow-scripts allow-popups allow-popups-to-escape-sandbox"
_DEFAULT_POLICY = "sandbox"  # an SVG file may contain a script
_DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _DEFAULT_POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_KEEPALIVE_SECONDS = 15  # only a write detects that the client has disconnected
_BLOCK_SIZE = 1 << 16
_ACCESS_KEY_BYTES = 12


class PreviewServer(ThreadingTCPServer):
    """Serves the most recently published snapshot. Port 0 selects a free port."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # on Windows, this would bind a port that is in use
    request_queue_size = 64

    def __init__(self, port: int, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.snapshot_changed = threading.Condition()
        self.access_key = secrets.token_urlsafe(_ACCESS_KEY_BYTES)
        self.mathjax_files = _index_mathjax_files()
        self.is_closed = False
        try:
            super().__init__((_LOOPBACK_ADDRESS, port), _RequestHandler)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {error.strerror}"
            message = f"port {port} {cause}; choose another port, or omit --port to select a free one"
            raise InputError(make_error("ankigen", 0, "bad-port", message)) from None
        self.url = f"http://{_LOOPBACK_ADDRESS}:{self.server_address[1]}/"

    def publish_snapshot(self, snapshot: Snapshot) -> None:
        with self.snapshot_changed:
            self.snapshot = snapshot
            self.snapshot_changed.notify_all()

    def server_close(self) -> None:
        self.is_closed = True
        self.publish_snapshot(self.snapshot._replace())  # a new object wakes the event streams, which then end
        super().server_close()


class _RequestHandler(BaseHTTPRequestHandler):
    server: PreviewServer
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        """Suppress the request log."""

    def handle(self) -> None:
        with suppress(OSError, InputError):  # the client disconnected, or a media file in a package is corrupt
            super().handle()

    def do_GET(self) -> None:
        if not _ALLOWED_HOST.fullmatch(",".join(self.headers.get_all("Host", []))):
            self._send_text(HTTPStatus.FORBIDDEN, f"The preview is available only at {self.server.url}")
            return
        path, _, query = self.path.partition("?")
        key, slash, file_name = path[1:].partition("/")
        if path == "/":
            self._send_page("preview.html.j2", _PAGE_POLICY)
        elif path == "/events":
            self._stream_events()
        elif path == "/card":
            self._send_card(dict(parse_qsl(query)))
        elif slash and secrets.compare_digest(key.encode(), self.server.access_key.encode()):
            self._send_frame_resource(file_name)
        else:
            self._send_not_found()

    def _send_card(self, parameters: dict[str, str]) -> None:
        number_text = parameters.get("card", "")
        card_number = int(number_text) if _CARD_NUMBER.fullmatch(number_text) else 0
        payload = build_card_payload(self.server.snapshot, parameters.get("guid", ""), card_number)
        if payload is None:
            self._send_not_found()
        else:
            self._send_text(HTTPStatus.OK, json.dumps(payload), "application/json")

    def _send_frame_resource(self, file_name: str) -> None:
        """Send the MathJax or media file `file_name`, or the frame's page if `file_name` is empty."""
        if not file_name:
            self._send_page("preview-card.html.j2", _CARD_POLICY)
        elif file := self.server.mathjax_files.get(file_name) or self.server.snapshot.media.get(unquote(file_name)):
            self._send_file(file)
        else:
            self._send_not_found()

    def _send_page(self, template_name: str, security_policy: str) -> None:
        snapshot = self.server.snapshot
        variables = {"name": snapshot.root_deck, "key": self.server.access_key, "mathjax": f"mathjax/{MATHJAX_SCRIPT}"}
        try:
            html = "".join(render_page(template_name, snapshot.project, **variables))
        except InputError as error:
            self._send_text(HTTPStatus.INTERNAL_SERVER_ERROR, str(error))
        else:
            self._send_text(HTTPStatus.OK, html, "text/html", security_policy)

    def _stream_events(self) -> None:
        self._send_headers(HTTPStatus.OK, "text/event-stream", {})
        self.wfile.write(b"retry: 500\n\n")  # the client's reconnection delay in milliseconds
        sent_snapshot: Snapshot | None = None
        while not self.server.is_closed:
            snapshot = self.server.snapshot
            if snapshot is sent_snapshot:
                self.wfile.write(b":\n\n")  # an empty comment, as a keepalive
            else:
                client_rows = sent_snapshot.rows if sent_snapshot else ()
                payload = build_update_payload(snapshot, client_rows) | {"key": self.server.access_key}
                self.wfile.write(f"data: {json.dumps(payload)}\n\n".encode())
                sent_snapshot = snapshot
            with self.server.snapshot_changed:
                if self.server.snapshot is sent_snapshot:
                    self.server.snapshot_changed.wait(_KEEPALIVE_SECONDS)

    def _send_file(self, file: MediaFile) -> None:
        """Send `file`, or the requested range of it. Safari plays media only if range requests are supported."""
        headers = {"Access-Control-Allow-Origin": "*", "Accept-Ranges": "bytes"}
        if byte_range := _parse_range_header(self.headers.get("Range", ""), file.size):
            status = HTTPStatus.PARTIAL_CONTENT
            headers["Content-Range"] = f"bytes {byte_range.start}-{byte_range.stop - 1}/{file.size}"
        else:
            status = HTTPStatus.OK
            byte_range = range(file.size)
        headers["Content-Length"] = str(len(byte_range))
        try:
            stream_context = file.open()
        except OSError:
            self._send_text(HTTPStatus.NOT_FOUND, "This file no longer exists.")
            return
        with stream_context as stream:
            self._send_headers(status, get_content_type(file.name), headers)
            self._send_byte_range(stream, byte_range)

    def _send_byte_range(self, stream: IO[bytes], byte_range: range) -> None:
        """Read from offset 0 and discard the bytes before `byte_range`, since a package's streams cannot seek."""
        offset = 0
        while offset < byte_range.stop and (block := stream.read(min(_BLOCK_SIZE, byte_range.stop - offset))):
            self.wfile.write(block[max(byte_range.start - offset, 0) :])
            offset += len(block)

    def _send_not_found(self) -> None:
        self._send_text(HTTPStatus.NOT_FOUND, "The deck has no resource at this URL.")

    def _send_text(
        self, status: HTTPStatus, text: str, content_type: str = "text/plain", security_policy: str = _DEFAULT_POLICY
    ) -> None:
        body = text.encode(errors="replace")
        headers = {"Content-Length": str(len(body)), "Content-Security-Policy": security_policy}
        self._send_headers(status, f"{content_type}; charset=utf-8", headers)
        self.wfile.write(body)

    def _send_headers(self, status: HTTPStatus, content_type: str, extra_headers: dict[str, str]) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        for name, value in (_DEFAULT_HEADERS | extra_headers).items():
            self.send_header(name, value)
        self.end_headers()


def _index_mathjax_files() -> dict[str, MediaFile]:
    """Return MathJax's script and fonts, by URL path relative to the frame."""
    directory = get_mathjax_directory()
    files = {}
    for path in (directory / MATHJAX_SCRIPT, *(directory / MATHJAX_FONTS).iterdir()):
        url_path = f"mathjax/{path.relative_to(directory).as_posix()}"
        files[url_path] = _create_media_file(path)
    return files


def _create_media_file(path: Path) -> MediaFile:
    return MediaFile(name=path.name, open=lambda: path.open("rb"), size=path.stat().st_size)


def _parse_range_header(header: str, file_size: int) -> range:
    """Return the byte offsets that `header` requests. The range is empty if it is invalid or unsatisfiable."""
    match = _RANGE_HEADER.fullmatch(header)
    if match is None:
        return range(0)
    end = int(match["last"]) + 1 if match["last"] else file_size
    return range(int(match["first"]), min(end, file_size))
