"""A client for version 6 of AnkiConnect's protocol, which both generations of the add-on serve."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

import msgspec

from ankigen.diagnostics import InputError, make_error
from ankigen.patterns import define_pattern
from ankigen.record import Record

API_KEY_VARIABLE = "ANKICONNECT_API_KEY"
TIMEOUT_SECONDS = 300.0  # per request; suspending 10,000 cards takes over a minute
_PROTOCOL_VERSION = 6
_CONNECT_TIMEOUT_SECONDS = 5.0
_CONNECTION_TYPES: dict[str, type[HTTPConnection]] = {"http": HTTPConnection, "https": HTTPSConnection}
_ISOLATE_CHARACTER = define_pattern("[\u2068\u2069]")  # Anki wraps the values in its messages in these
_RETRY_ADVICE = "nothing is lost, so sync again"
# Errors that concern the session and not one action: a part of the add-on's message, a code, and the remedy.
_SESSION_ERRORS = (
    ("valid api key", "anki-key", f"AnkiConnect rejected the API key; set {API_KEY_VARIABLE} to its `apiKey` setting"),
    ("collection is not available", "anki-profile", "Anki has no profile open; open yours, and sync again"),
    (
        "lifecycle operation is active",
        "anki-busy",
        "Anki is syncing or waits for an answer; finish that, and sync again",
    ),
)


class Action(Record, frozen=True):
    name: str
    parameters: dict[str, Any]


class Response(Record, frozen=True):
    result: Any
    error: str  # empty on success


class RequestTimeoutError(InputError):
    """Anki accepted a request and did not respond in time."""


def make_action(name: str, **parameters: Any) -> Action:
    return Action(name=name, parameters=parameters)


class AnkiClient:
    """Every method raises `InputError` if Anki is unreachable, rejects the key or has no open collection."""

    def __init__(self, url: str, api_key: str = "") -> None:
        self.url = url
        self._api_key = api_key

    def invoke_action(self, name: str, **parameters: Any) -> Any:
        """Return the result of one action. Raise `InputError` if it fails."""
        return self.get_result(self.send_action(make_action(name, **parameters)))

    def invoke_actions(self, actions: Sequence[Action]) -> list[Any]:
        """Return the results of `actions`. Raise `InputError` if one fails; the others have still run."""
        return [self.get_result(response) for response in self.send_actions(actions)]

    def send_action(self, action: Action, timeout_seconds: float | None = None) -> Response:
        with self.start_action(action, timeout_seconds) as receive_response:
            return receive_response()

    @contextmanager
    def start_action(self, action: Action, timeout_seconds: float | None = None) -> Iterator[Callable[[], Response]]:
        """Send `action`, and yield a function that waits for its response."""
        timeout_seconds = timeout_seconds or TIMEOUT_SECONDS
        body = msgspec.json.encode(self._format_request(action))
        # The old add-on closes each connection after one response.
        with closing(self._open_connection()) as connection:
            with self._wrap_connection_errors(timeout_seconds):
                connection.sock.settimeout(timeout_seconds)
                connection.request("POST", urlsplit(self.url).path or "/", body, {"Content-Type": "application/json"})
            yield partial(self._receive_response, connection, timeout_seconds)

    def send_actions(self, actions: Sequence[Action]) -> list[Response]:
        """Run `actions` in order in one request, since each request has a latency of up to 50 ms."""
        if not actions:
            return []
        results = self.invoke_action("multi", actions=[self._format_request(action) for action in actions])
        if not isinstance(results, list) or len(results) != len(actions):
            raise self._create_protocol_error()
        return [self._parse_response(result) for result in results]

    def get_result(self, response: Response) -> Any:
        if response.error:
            raise self.create_error("anki-error", f"Anki reported: {response.error}")
        return response.result

    def create_error(self, code: str, message: str) -> InputError:
        return InputError(make_error(self.url, 0, code, message))

    def _format_request(self, action: Action) -> dict[str, Any]:
        request = {"action": action.name, "version": _PROTOCOL_VERSION, "params": action.parameters}
        if self._api_key:  # the old add-on rejects any key, even an empty one, if it has none
            request["key"] = self._api_key
        return request

    def _receive_response(self, connection: HTTPConnection, timeout_seconds: float) -> Response:
        with self._wrap_connection_errors(timeout_seconds):
            data = connection.getresponse().read()
        try:
            value = msgspec.json.decode(data)
        except (ValueError, RecursionError):
            raise self._create_protocol_error() from None
        return self._parse_response(value)

    @contextmanager
    def _wrap_connection_errors(self, timeout_seconds: float) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            message = f"Anki did not respond within {timeout_seconds:g} s; close its dialogs; {_RETRY_ADVICE}"
            raise RequestTimeoutError(make_error(self.url, 0, "anki-unreachable", message)) from None
        except (OSError, HTTPException):
            raise self.create_error("anki-unreachable", f"the connection to Anki broke; {_RETRY_ADVICE}") from None

    def _open_connection(self) -> HTTPConnection:
        try:
            parts = urlsplit(self.url)
            if not parts.hostname or not parts.path.isascii():
                raise ValueError(self.url)
            connection = _CONNECTION_TYPES[parts.scheme](parts.hostname, parts.port, timeout=_CONNECT_TIMEOUT_SECONDS)
            connection.connect()
        except (KeyError, ValueError, HTTPException):
            raise self.create_error("bad-url", "--url: expected http://HOST:PORT") from None
        except OSError as error:
            message = (
                f"cannot connect to Anki: {error.strerror or error}; start Anki, with the AnkiConnect add-on installed"
            )
            raise self.create_error("anki-unreachable", message) from None
        return connection

    def _parse_response(self, value: object) -> Response:
        if not isinstance(value, dict) or not value.keys() >= {"result", "error"}:
            raise self._create_protocol_error()
        error = _ISOLATE_CHARACTER.sub("", str(value["error"] or ""))
        for message_part, code, message in _SESSION_ERRORS:
            if message_part in error:
                raise self.create_error(code, message)
        return Response(result=value["result"], error=error)

    def _create_protocol_error(self) -> InputError:
        return self.create_error("anki-unreachable", "the response is not AnkiConnect's; check --url")
