"""`ankigen preview` in a process of its own, as an author runs it."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit


class PreviewProcess:
    def __init__(self, directory, *arguments):
        command = [sys.executable, "-m", "ankigen", "preview", "--no-browser", *map(str, arguments)]
        self.process = subprocess.Popen(
            command, cwd=directory, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
        )
        url_match = re.search(r"http://\S+", self.process.stdout.readline())
        assert url_match, self.stop()
        self.url = url_match[0]
        self.port = urlsplit(self.url).port

    def stop(self):
        """Returns what it wrote to stderr."""
        if self.process.returncode is not None:
            return ""
        self.process.terminate()
        return self.process.communicate(timeout=30)[1]

    def _open_connection(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30))

    def get(self, path, method="GET", **headers):
        """The response, with its `body`. The path is sent as it stands."""
        with self._open_connection() as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def iter_updates(self):
        """What a page that opens now is told."""
        with self._open_connection() as connection:
            connection.request("GET", "/events")
            for line in connection.getresponse():
                if line.startswith(b"data:"):
                    yield json.loads(line[5:])
