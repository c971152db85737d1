"""Label Studio imports Postil's predictions, connects to its server and shows its suggestions."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page, Route, expect, sync_playwright

from conftest import BINARY, EXAMPLES, ROOT, Environment, Postil
from servers import Client, Record, free_port, places, read_lines, running, wait_for, write_lines

SOURCE, TARGET = EXAMPLES / "source.jsonl", EXAMPLES / "target.jsonl"
SCREENSHOTS = ROOT / "runs" / "interop"
USER, PASSWORD, TOKEN = "tester@example.org", "only-for-this-test", "0123456789abcdef"

# It has an alias, two tags for spans and two for documents, and lacks most of the source's labels.
RICH_CONFIG = """<View>
  <Labels name="good" toName="body"><Label value="food" alias="F"/><Label value="cleanliness"/></Labels>
  <Labels name="bad" toName="body"><Label value="noise" alias="N"/></Labels>
  <Text name="body" value="$review"/>
  <Choices name="tone" toName="body"><Choice value="glad" alias="plus"/><Choice value="cross"/></Choices>
  <Taxonomy name="topic" toName="body"><Choice value="trip"><Choice value="ship"/></Choice></Taxonomy>
</View>"""


class LabelStudio(Client):
    def new_project(self, config: str, tasks: list[Record]) -> int:
        """Imports tasks into a new project. Label Studio validates their predictions against the config."""
        project = int(self.call("POST", "/api/projects", {"title": "Reviews", "label_config": config}).json()["id"])
        counts = self.call("POST", f"/api/projects/{project}/import", tasks).json()
        assert counts["task_count"] == len(tasks)
        assert counts["prediction_count"] == sum(len(task.get("predictions", [])) for task in tasks)
        return project

    def task_ids(self, project: int) -> list[int]:
        return sorted(task["id"] for task in self.call("GET", f"/api/tasks?project={project}").json()["tasks"])

    def export(self, project: int, file: Path, kind: str = "JSON") -> None:
        path = f"/api/projects/{project}/export?exportType={kind}&download_all_tasks=true"
        file.write_bytes(self.call("GET", path).content)


@pytest.fixture(scope="module")
def studio(environment: Environment, tmp_path_factory: pytest.TempPathFactory) -> Iterator[LabelStudio]:
    programs, home, port = environment("label-studio"), tmp_path_factory.mktemp("label-studio"), free_port()
    variables = {
        # These turn off its telemetry, its error reports and its check for a newer version.
        "COLLECT_ANALYTICS": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "LATEST_VERSION_CHECK": "false",
        # These let it call a backend on loopback, as docs/guides/server.md says.
        "ML_BLOCK_LOCAL_IP": "false",
        "SSRF_PROTECTION_ENABLED": "false",
        "LABEL_STUDIO_BASE_DATA_DIR": str(home),
        "XDG_CONFIG_HOME": str(home),
        "XDG_CACHE_HOME": str(home),
    }
    command: list[str | Path] = [programs / "label-studio", "start", "--no-browser", "--internal-host=127.0.0.1"]
    command += [f"--port={port}", f"--username={USER}", f"--password={PASSWORD}", f"--user-token={TOKEN}"]
    client = LabelStudio(f"http://127.0.0.1:{port}")
    client.session.headers["Authorization"] = "Token " + TOKEN
    with running([*command, "--enable-legacy-api-token"], variables, home / "log", client.url + "/health"):
        yield client


@pytest.fixture(scope="module")
def page(studio: LabelStudio) -> Iterator[Page]:
    def keep_local(route: Route) -> None:
        # Label Studio would fetch its tips from GitHub.
        if route.request.url.startswith(studio.url + "/") and "/heidi-tips" not in route.request.url:
            route.continue_()
        else:
            route.abort()

    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "install Chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        resolve_nothing = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium, args=[resolve_nothing])
        tab = browser.new_page(viewport={"width": 1400, "height": 800}, service_workers="block")
        tab.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        tab.route("**/*", keep_local)
        tab.goto(studio.url + "/user/login/")
        tab.fill("#email", USER)
        tab.fill("#password", PASSWORD)
        with tab.expect_navigation():
            tab.press("#password", "Enter")
        yield tab
        browser.close()


def open_first_task(page: Page, studio: LabelStudio, project: int) -> None:
    # A link straight to the task races with the list of tasks, and may show it without its predictions.
    page.goto(f"{studio.url}/projects/{project}/data")
    page.get_by_test_id("table-row").first.click(position={"x": 70, "y": 30})


def submit(page: Page) -> None:
    with page.expect_response(lambda r: r.request.method == "POST" and "/annotations" in r.url) as answer:
        page.get_by_role("button", name="Submit", exact=False).first.click()
    assert answer.value.ok


def by_id(postil: Postil, file: Path) -> dict[str, Record]:
    postil("convert", file, file.with_suffix(".jsonl"))
    return {str(document["id"]): document for document in read_lines(file.with_suffix(".jsonl"))}


def test_two_rounds_through_files(studio: LabelStudio, page: Page, postil: Postil, tmp_path: Path) -> None:
    postil("transfer", SOURCE, TARGET, "--fresh", "-o", "round1.json")
    postil("convert", SOURCE, "config.xml", "--output-format", "labelconfig")
    config, sent = (tmp_path / "config.xml").read_text(), by_id(postil, tmp_path / "round1.json")
    project = studio.new_project(config, json.loads((tmp_path / "round1.json").read_text()))

    # The person deletes the first suggestion of the first task, and submits the rest.
    first = sent["cruise-01"]
    open_first_task(page, studio, project)
    expect(page.locator(".htx-highlight")).to_have_count(len(first["spans"]))
    page.screenshot(path=SCREENSHOTS / "label-studio-file.png")
    page.locator(".htx-highlight").first.click()
    page.keyboard.press("Backspace")
    expect(page.locator(".htx-highlight")).to_have_count(len(first["spans"]) - 1)
    submit(page)

    studio.export(project, tmp_path / "export.json")
    log = postil("transfer", SOURCE, "export.json", "--reviewed", "export.json", "-o", "round2.json")
    assert "checked_documents=1 single_decisions=0" in log
    second = studio.new_project(config, json.loads((tmp_path / "round2.json").read_text()))
    studio.export(second, tmp_path / "export2.json")
    read = by_id(postil, tmp_path / "export2.json")
    assert {key: d["text"] for key, d in read.items()} == {key: d["text"] for key, d in sent.items()}
    checked = read.pop("cruise-01")
    assert checked["checked"] and not any(span.get("suggested") for span in checked["spans"])
    assert places(checked["rejected"]) + places(checked["spans"]) == places(first["spans"])
    assert not any(d.get("checked") or d.get("rejected") for d in read.values())
    assert sum(span["suggested"] for d in read.values() for span in d["spans"]) > len(read)

    for kind, name in ("JSON_MIN", "minimal.json"), ("CONLL2003", "tokens.conll"):
        studio.export(project, tmp_path / name, kind)
        documents = by_id(postil, tmp_path / name).values()
        assert len(documents) == len(sent)
        accepted = [span["label"] for d in documents for span in d["spans"] if not span.get("suggested")]
        assert sorted(accepted) == sorted(span["label"] for span in checked["spans"])


def test_tags_aliases_and_choices(studio: LabelStudio, page: Page, postil: Postil, tmp_path: Path) -> None:
    spans = [(2, 6, "food"), (11, 17, "noise"), (0, 1, "price")]
    document = {
        "id": "d",
        "text": "🙂 Soup and drills",
        "spans": [{"start": s, "end": e, "label": label, "score": 0.5, "suggested": True} for s, e, label in spans],
        "document_labels": [{"label": label, "score": 0.5, "suggested": True} for label in ("glad", "trip::ship")],
    }
    write_lines(tmp_path / "in.jsonl", [document])
    (tmp_path / "config.xml").write_text(RICH_CONFIG)
    assert "left_out=1" in postil("convert", "in.jsonl", "tasks.json", "--label-config", "config.xml")
    project = studio.new_project(RICH_CONFIG, json.loads((tmp_path / "tasks.json").read_text()))
    open_first_task(page, studio, project)
    expect(page.locator(".htx-highlight")).to_have_text(["Soup", "drills"])
    page.screenshot(path=SCREENSHOTS / "label-studio-choices.png")
    submit(page)
    for kind in "JSON", "JSON_MIN":
        studio.export(project, tmp_path / f"{kind}.json", kind)
        (read,) = by_id(postil, tmp_path / f"{kind}.json").values()
        assert read["checked"] and "rejected" not in read
        assert places(read["spans"]) == spans[:2]
        assert sorted(label["label"] for label in read["document_labels"]) == ["glad", "trip::ship"]


@pytest.fixture
def backend(postil: Postil, tmp_path: Path) -> Iterator[str]:
    postil("train", SOURCE, "-o", "reviews.model")
    address = f"127.0.0.1:{free_port()}"
    command: list[str | Path] = [BINARY, "serve", tmp_path / "reviews.model", "--listen", address]
    with running(command, {}, tmp_path / "serve.log", f"http://{address}/health"):
        yield "http://" + address


def connect(studio: LabelStudio, project: int, backend: str) -> int:
    """Connects the server, and has it predict for all tasks."""
    model = int(studio.call("POST", "/api/ml", {"project": project, "url": backend, "title": "Postil"}).json()["id"])
    everything = {"selectedItems": {"all": True, "excluded": []}}
    studio.call("POST", f"/api/dm/actions?id=retrieve_tasks_predictions&project={project}", everything)
    return model


def test_server(studio: LabelStudio, page: Page, backend: str, postil: Postil, tmp_path: Path) -> None:
    target = read_lines(TARGET)
    project = studio.new_project(RICH_CONFIG, [{"data": {"review": document["text"]}} for document in target])
    model = connect(studio, project, backend)
    assert len(studio.call("GET", f"/api/predictions?project={project}").json()) == len(target)
    studio.call("POST", f"/api/ml/{model}/train", {})
    assert studio.call("GET", f"/api/ml/{model}").json()["state"] == "CO"  # That is, connected.

    open_first_task(page, studio, project)
    expect(page.locator(".htx-highlight", has_text="The engines droned")).to_be_visible()
    page.screenshot(path=SCREENSHOTS / "label-studio-server.png")
    submit(page)
    studio.export(project, tmp_path / "export.json")
    (tmp_path / "config.xml").write_text(RICH_CONFIG)
    log = postil("transfer", SOURCE, "export.json", "--label-config", "config.xml", "-o", "round2.json")
    assert "checked_documents=1" in log
    studio.new_project(RICH_CONFIG, json.loads((tmp_path / "round2.json").read_text()))
    assert (119, 181, "noise") in places(
        by_id(postil, tmp_path / "round2.json")[str(studio.task_ids(project)[0])]["spans"]
    )
    assert "refused" not in (tmp_path / "serve.log").read_text()


def test_server_on_hypertext(studio: LabelStudio, page: Page, backend: str, postil: Postil, tmp_path: Path) -> None:
    config = """<View><HyperText name="page" value="$html" inline="true"/>
        <HyperTextLabels name="l" toName="page"><Label value="noise"/></HyperTextLabels></View>"""
    sentence = "The engines droned and the noise kept us awake."
    html = "<h1>Day 🙂 one.</h1><p>🙂 We sailed. The engines <b>droned</b> and the noise kept us awake.</p>"
    project = studio.new_project(config, [{"data": {"html": html}}])
    connect(studio, project, backend)
    open_first_task(page, studio, project)
    expect(page.locator(".htx-highlight").first).to_be_visible()
    assert "".join(page.locator(".htx-highlight").all_text_contents()) == sentence
    submit(page)
    studio.export(project, tmp_path / "export.json")
    (read,) = by_id(postil, tmp_path / "export.json").values()
    assert [read["text"][span["start"] : span["end"]] for span in read["spans"]] == [sentence]


def test_server_refuses_a_project_of_images(studio: LabelStudio, backend: str) -> None:
    config = '<View><Image name="i" value="$i"/><Choices name="c" toName="i"><Choice value="cat"/></Choices></View>'
    project = studio.call("POST", "/api/projects", {"title": "Images", "label_config": config}).json()["id"]
    answer = studio.session.post(studio.url + "/api/ml", json={"project": project, "url": backend})
    assert answer.status_code == 400 and "/setup" in answer.text


def test_project_learns_from_the_webhook(studio: LabelStudio, postil: Postil, tmp_path: Path) -> None:
    config = '<View><Labels name="l" toName="t"><Label value="Drug" alias="D"/></Labels><Text name="t" value="$text"/></View>'
    texts = ["🙂 She took aspirin for the pain.", "He was given aspirin at night."]
    project = studio.new_project(config, [{"data": {"text": text}} for text in texts])
    first, second = studio.task_ids(project)
    address, file = f"127.0.0.1:{free_port()}", tmp_path / "learned.postil"
    command: list[str | Path] = [BINARY, "serve", file, "--listen", address, "--encoder", "none"]

    def stored() -> list[list[tuple[int, int, str]]]:
        postil("convert", file, "stored.jsonl", "--force")
        return [places(d.get("spans", [])) for d in read_lines(tmp_path / "stored.jsonl") if d.get("checked")]

    def result(start: int) -> Record:
        value = {"start": start, "end": 18, "text": texts[0][start:18], "labels": ["D"]}
        return {"result": [{"type": "labels", "from_name": "l", "to_name": "t", "value": value}]}

    def predicted() -> list[str] | None:
        everything = {"selectedItems": {"all": True, "excluded": []}}
        studio.call("POST", f"/api/dm/actions?id=retrieve_tasks_predictions&project={project}", everything)
        predictions = studio.call("GET", f"/api/predictions?task={second}").json()
        return [region["value"]["text"] for p in predictions for region in p["result"]] or None

    with running(command, {}, tmp_path / "serve.log", f"http://{address}/health"):
        connect(studio, project, "http://" + address)
        annotation = studio.call("POST", f"/api/tasks/{first}/annotations", result(11)).json()["id"]
        assert wait_for(lambda: stored() or None, "the annotation") == [[(11, 18, "Drug")]]
        assert wait_for(predicted, "a prediction of the new model") == ["aspirin"]
        studio.call("PATCH", f"/api/annotations/{annotation}", result(6))
        wait_for(lambda: stored() == [[(6, 18, "Drug")]] or None, "the update")
        studio.call("DELETE", f"/api/annotations/{annotation}")
        wait_for(lambda: not stored() or None, "the deletion")
    assert "refused" not in (tmp_path / "serve.log").read_text()
