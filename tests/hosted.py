"""Hosted runs over plain HTTP: entrants who hand in programs, and a runner that a test plays by hand."""

import base64
import hashlib
import io
import zipfile

from tests.wire import Hosted, bearer

HAND_IN = {"hand_in": True, "seconds_per_drop": 60}


def archive_of(text, command="python solve.py {dir}"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("agent.toml"), f"command = {command!r}")
        archive.writestr(zipfile.ZipInfo("solve.py"), text)
    return buffer.getvalue()


def hash_of(text):
    return hashlib.sha256(archive_of(text)).hexdigest()


def trimming(run):
    """Edits that earn something on customer_contacts."""
    table = run["tables"][0]
    at = table["columns"].index("name") + 1
    names = [(row[0], row[at]) for row in table["rows"] if row[at]]
    cells = [[row, "name", " ".join(name.split()).title()] for row, name in names]
    return [{"op": "set_cells", "table": table["name"], "cells": cells}]


class HandedIn(Hosted):
    """A tournament whose rounds have `hand_in` unless they say otherwise."""

    def __init__(self, server, *rounds, **settings):
        rounds = [each if each.get("hand_in") is False else HAND_IN | each for each in rounds or [{}]]
        super().__init__(server, *rounds, **settings)

    def send(self, name, archive):
        body = {"archive": base64.b64encode(archive).decode()}
        return self.http.post(f"/tournaments/{self.id}/program", json=body, headers=bearer(self.tokens[name]))

    def hand_in(self, name, text=""):
        response = self.send(name, archive_of(text))
        assert response.is_success, response.text
        return response.json()

    def own(self, name):
        return self.http.get(f"/tournaments/{self.id}/program", headers=bearer(self.tokens[name])).json()

    def take(self, runner="one"):
        return self.http.post("/runs/take", json={"name": runner}).raise_for_status().json()["run"]

    def report(self, run, edits=(), failure=None, **told):
        record = {"program": run["program"], "seconds": 1.5, "memory_mib": 30, "failure": failure}
        body = {"id": run["id"], "record": record, "edits": list(edits)} | told
        response = self.http.post("/runs/report", json=body)
        assert response.is_success, response.text
        return response.json()["counted"]

    def run_all(self):
        while run := self.take():
            self.report(run, trimming(run))
