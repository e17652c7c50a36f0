"""What the tests of the HTTP API and of the page share."""

import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

TOKEN = "made-up-token"
ORIGIN = "http://127.0.0.1:24680"
PATIENCE = 60


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    url: str

    @property
    def port(self):
        return urlsplit(self.url).port

    @property
    def token(self):
        return parse_qs(urlsplit(self.url).query)["token"][0]

    @contextmanager
    def asked(self, method, path):
        """A connection on which a request has been sent."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, headers={"Authorization": f"Bearer {self.token}"})
            yield connection
        finally:
            connection.close()

    def get(self, path):
        with self.asked("GET", path) as connection:
            return json.load(connection.getresponse())

    @contextmanager
    def stream(self, query=""):
        """The (name, data) of each event after `ready`."""
        with self.asked("GET", f"/stream?{query}") as connection:
            events = parse_events(line.decode() for line in connection.getresponse())
            assert next(events) == ("ready", {})
            yield events


@contextmanager
def serving(folder, *options, env=None):
    """The real `git mem serve`, started in a folder."""
    command = ["git-mem", "serve", "--port", "0", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=env, text=True, **pipes) as process:
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            yield Server(process, url)
        finally:
            process.kill()


def parse_events(lines):
    fields = (line.strip().partition(": ")[2] for line in lines if line.strip())
    return ((name, json.loads(next(fields))) for name in fields)


def titles(response):
    assert response.status_code == 200, response.text
    return [memory["title"] for memory in response.json()["items"]]
