"""Downloads, from a server of the tests' own that answers as Hugging Face does."""

import hashlib
import os
import resource
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import treewise
from conftest import CHECKPOINTS, SAMPLE, command

FIRST, SECOND = "1" * 40, "2" * 40
WEIGHTS = "model.safetensors"
SURPRISAL = ["surprisal", "--lm", "tiny/gpt2"]
TEXT = "The horse fell.\n"


def files_of(architecture):
    return {path.name: path.read_bytes() for path in (CHECKPOINTS / architecture).iterdir()}


class Handler(BaseHTTPRequestHandler):
    def content(self):
        hub = self.server
        name, _, rest = self.path[1:].partition("/resolve/")
        revision, _, file = rest.partition("/")
        revision = hub.main if revision == "main" else revision
        hub.asked.append(file)
        content = hub.revisions.get(revision, {}).get(file)
        if hub.token and self.headers["Authorization"] != f"Bearer {hub.token}":
            self.answer(401, {})
        elif name == "old-name":
            self.answer(307, {"Location": f"/tiny/gpt2/resolve/{rest}"})
        elif name != "tiny/gpt2" or content is None:
            self.answer(404, {})
        else:
            return revision, file, content

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": 0} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_HEAD(self):
        if found := self.content():
            revision, file, content = found
            etag, commit = f'"{hashlib.sha256(content).hexdigest()}"', {"X-Repo-Commit": revision}
            if file == WEIGHTS:
                store = f"http://127.0.0.1:{self.server.server_port}/store"
                self.answer(
                    302, commit | {"Location": store, "X-Linked-Etag": etag, "X-Linked-Size": len(content)}
                )
            else:
                self.answer(200, commit | {"ETag": etag, "Content-Length": len(content)})

    def do_GET(self):
        if found := self.content():
            _, file, content = found
            start = (
                int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-")) * self.server.resumes
            )
            self.answer(206 if start else 200, {"Content-Length": len(content) - start})
            self.wfile.write(self.server.spoil(content[start:]) if file == WEIGHTS else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.revisions, server.main = {FIRST: files_of("gpt2")}, FIRST
        server.asked, server.token, server.spoil, server.resumes = [], None, bytes, True
        server.snapshot = tmp_path / "home/hub/models--tiny--gpt2/snapshots" / FIRST
        for name in [
            name for name in os.environ if name.startswith("HF_") or name.lower().endswith("_proxy")
        ]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def attempt(*arguments, **options):
    line = [sys.executable, "-m", "treewise", *map(str, arguments)]
    return subprocess.run(line, input=TEXT, capture_output=True, text=True, check=False, **options)


def refusal(*arguments, **options):
    result = attempt(*arguments, **options)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    return result.stderr


def assert_works():
    assert command(*SURPRISAL, input=TEXT) == command("surprisal", "--lm", CHECKPOINTS / "gpt2", input=TEXT)


def test_a_download_is_announced_and_made_once(hub, monkeypatch):
    command("surprisal", input=TEXT)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE forbids a download" in refusal(*SURPRISAL)
    assert hub.asked == []

    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    assert f"downloading {WEIGHTS} of tiny/gpt2 (1 MB)" in attempt(*SURPRISAL).stderr
    assert (hub.snapshot / WEIGHTS).read_bytes() == files_of("gpt2")[WEIGHTS]
    hub.asked.clear()
    assert_works()
    assert hub.asked == []


def test_python_announces_it_too_and_follows_a_renamed_model(hub, capsys):
    assert treewise.Encoder("old-name").revision == FIRST
    assert f"downloading {WEIGHTS} of old-name (1 MB)" in capsys.readouterr().err


def test_a_token_is_sent_and_never_shown(hub, monkeypatch):
    hub.token = "secret"
    assert "needs your HF_TOKEN" in refusal(*SURPRISAL)
    monkeypatch.setenv("HF_TOKEN", "secret\n\x01more")
    assert "secret" not in refusal(*SURPRISAL)
    monkeypatch.setenv("HF_TOKEN", "secret\n")
    assert_works()


@pytest.mark.parametrize(
    ("spoil", "cause"), [(lambda part: part[:9000], "was cut"), (lambda part: part[::-1], "arrived damaged")]
)
@pytest.mark.parametrize("resumes", [True, False])
def test_a_spoilt_download_leaves_the_cache_sound(hub, spoil, cause, resumes):
    hub.spoil, hub.resumes = spoil, resumes
    assert cause in refusal(*SURPRISAL)
    assert not (hub.snapshot / WEIGHTS).is_symlink()
    hub.spoil = bytes
    assert_works()


def test_a_full_disk_leaves_the_cache_sound(hub):
    limit = resource.RLIMIT_FSIZE, (20_000, 20_000)
    assert "HF_HOME sets another folder" in refusal(*SURPRISAL, preexec_fn=lambda: resource.setrlimit(*limit))
    assert not (hub.snapshot / WEIGHTS).is_symlink()
    assert_works()


def test_what_cannot_be_run_is_refused_before_its_weights_are_fetched(hub):
    assert "no such model" in refusal("surprisal", "--lm", "tiny/none")
    hub.revisions[FIRST]["config.json"] = b'{"model_type": "t5"}'
    assert 'the architecture "t5" is not supported' in refusal(*SURPRISAL)
    assert set(hub.asked) == {"config.json"}


def test_without_a_network_the_cause_is_named(hub):
    hub.shutdown()
    hub.server_close()
    assert "there is no connection" in refusal(*SURPRISAL)


def test_a_model_fetches_the_revision_that_it_was_trained_on(hub, tmp_path):
    small = ["--encoder-epochs", 1, "--encoder-hidden", 64]
    command("kde", "train", SAMPLE, "--encoder", "tiny/gpt2", *small, "-o", tmp_path / "m")
    parse = ["parse", "--model", tmp_path / "m", "--scores"]
    before = command(*parse, input=TEXT)
    hub.revisions[SECOND], hub.main = files_of("gpt_neox"), SECOND
    shutil.rmtree(tmp_path / "home")
    assert command(*parse, input=TEXT) == before

    weights = (hub.snapshot / WEIGHTS).resolve()
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    assert "refuses other weights" in refusal(*parse)
