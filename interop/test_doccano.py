"""doccano imports Postil's files, and Postil reads doccano's exports."""

import io
import os
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from conftest import EXAMPLES, Environment, Postil
from servers import Client, Record, free_port, places, read_lines, running, wait_for, write_lines


class Doccano(Client):
    def finish(self, task: str) -> Record:
        def status() -> Record | None:
            state: Record = self.call("GET", f"/v1/tasks/status/{task}").json()
            return state if state["ready"] else None

        state = wait_for(status, "doccano's task queue")
        assert state["error"] is None, state
        return state

    def new_project(self, kind: str, file: Path) -> str:
        """Imports a file into a new project, and returns the project's path."""
        settings = {"name": "p", "description": "p", "project_type": kind, "resourcetype": kind + "Project"}
        if kind == "DocumentClassification":
            settings["resourcetype"] = "TextClassificationProject"
        created = self.call("POST", "/v1/projects", settings | {"allow_overlapping": True})
        project = f"/v1/projects/{created.json()['id']}"
        upload = self.session.post(self.url + "/v1/fp/process/", files={"filepond": (file.name, file.read_bytes())})
        request = {"format": "JSONL", "task": kind, "uploadIds": [upload.text]}
        state = self.finish(self.call("POST", project + "/upload", request).json()["task_id"])
        assert state["result"] == {"error": []}
        return project

    def export(self, project: str, file: Path) -> None:
        task = self.call("POST", project + "/download", {"format": "JSONL"}).json()["task_id"]
        self.finish(task)
        archive = zipfile.ZipFile(io.BytesIO(self.call("GET", f"{project}/download?taskId={task}").content))
        file.write_bytes(archive.read("admin.jsonl"))


@pytest.fixture(scope="module")
def doccano(environment: Environment, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Doccano]:
    programs, home, port = environment("doccano"), tmp_path_factory.mktemp("doccano"), free_port()
    variables = {
        "DOCCANO_HOME": str(home),
        "DATABASE_URL": f"sqlite:///{home}/db.sqlite3",
        "MEDIA_ROOT": str(home / "media"),
        "DJANGO_SETTINGS_MODULE": "config.settings.production",
    }
    for command in "init", "createuser":
        subprocess.run([programs / "doccano", command], env=os.environ | variables, check=True, capture_output=True)
    # `doccano webserver` listens on every interface, so this starts the same application on loopback.
    backend = next(programs.parent.glob("lib/*/site-packages/backend"))
    server: list[str | Path] = [programs / "gunicorn", f"--bind=127.0.0.1:{port}", f"--chdir={backend}", "config.wsgi"]
    client = Doccano(f"http://127.0.0.1:{port}")
    with (
        running([programs / "doccano", "task", "--concurrency=1"], variables, home / "queue.log"),
        running([*server, "--timeout=300"], variables, home / "server.log", client.url + "/api-auth/login/"),
    ):
        login = client.call("POST", "/v1/auth/login/", {"username": "admin", "password": "password"})
        client.session.cookies.clear()
        client.session.headers["Authorization"] = "Token " + login.json()["key"]
        yield client


def test_two_rounds(doccano: Doccano, postil: Postil, tmp_path: Path) -> None:
    # Only some records have a suggestion, an emoji or a given key, which doccano cannot import as it is.
    target = read_lines(EXAMPLES / "target.jsonl")
    target[0] |= {"text": "🙂 " + target[0]["text"], "spans": [], "deck": 4}
    target.append({"id": "empty", "text": "Zzz", "deck": None, "data": "kept"})
    write_lines(tmp_path / "target.jsonl", target)
    source = EXAMPLES / "source.jsonl"
    postil("transfer", source, "target.jsonl", "--fresh", "-o", "round1.jsonl", "--output-format", "doccano")
    project = doccano.new_project("SequenceLabeling", tmp_path / "round1.jsonl")

    examples = doccano.call("GET", project + "/examples?limit=100").json()["results"]
    assert len(examples) == len(target)
    spans = f"{project}/examples/{next(e['id'] for e in examples if e['meta']['id'] == target[0]['id'])}/spans"
    deleted = min(doccano.call("GET", spans).json(), key=lambda span: span["start_offset"])
    doccano.call("DELETE", f"{spans}/{deleted['id']}")
    doccano.export(project, tmp_path / "export.jsonl")

    postil("convert", "round1.jsonl", "sent.jsonl")
    postil("convert", "export.jsonl", "read.jsonl")
    sent, read = read_lines(tmp_path / "sent.jsonl"), read_lines(tmp_path / "read.jsonl")
    rejected = places(sent[0]["spans"])[0]
    assert rejected[0] == deleted["start_offset"] - 1  # doccano counts the emoji as two.
    assert [(d["id"], d["text"], d.get("deck"), d.get("data")) for d in read] == [
        (d["id"], d["text"], d.get("deck"), d.get("data")) for d in target
    ]
    assert places(read[0]["rejected"]) == [rejected]
    assert [places(d["spans"]) for d in read[1:]] == [places(d["spans"]) for d in sent[1:]]
    assert all(span["suggested"] for d in read for span in d["spans"])

    postil("transfer", source, "export.jsonl", "-o", "round2.jsonl", "--output-format", "doccano")
    doccano.export(doccano.new_project("SequenceLabeling", tmp_path / "round2.jsonl"), tmp_path / "export2.jsonl")
    postil("convert", "export2.jsonl", "read2.jsonl")
    first = read_lines(tmp_path / "read2.jsonl")[0]
    assert places(first["rejected"]) == [rejected]
    assert rejected not in places(first["spans"])


@pytest.mark.parametrize("kind", ["DocumentClassification", "IntentDetectionAndSlotFilling"])
def test_document_labels(doccano: Doccano, postil: Postil, tmp_path: Path, kind: str) -> None:
    spans = [{"start": 3, "end": 7, "label": "place"}] if kind == "IntentDetectionAndSlotFilling" else []
    labels = [{"label": "rail", "score": 0.5, "suggested": True}, {"label": "travel"}]
    documents: list[Record] = [
        {"id": "a", "text": "To Rome", "spans": spans, "document_labels": labels},
        {"id": "b", "text": "No"},
    ]
    write_lines(tmp_path / "in.jsonl", documents)
    postil("convert", "in.jsonl", "out.jsonl", "--output-format", "doccano")
    doccano.export(doccano.new_project(kind, tmp_path / "out.jsonl"), tmp_path / "export.jsonl")
    postil("convert", "export.jsonl", "read.jsonl")
    read = read_lines(tmp_path / "read.jsonl")
    assert [(d["spans"], d.get("document_labels")) for d in read] == [(spans, labels), ([], None)]
