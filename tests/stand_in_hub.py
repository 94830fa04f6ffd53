"""As much of the Hub as uploading and downloading need, on loopback."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

_REPO = r"([\w.-]+/[\w.-]+)"


def commit_of(files):
    return hashlib.sha1(
        repr(sorted((name, hashlib.sha1(data).digest()) for name, data in files.items())).encode()
    ).hexdigest()


def card_faults(card):
    """What the Hub refuses in a card's metadata."""
    data = (yaml.safe_load(card.split("---\n")[1]) if card.startswith("---\n") else None) or {}
    codes = data.get("language") or []
    for code in [codes] if isinstance(codes, str) else codes:
        if not isinstance(code, str) or not re.fullmatch("[a-z]{2,3}|code|multilingual", code):
            yield f'"language" with value "{code}" must be an ISO 639 code; use language_bcp47 for BCP-47 identifiers'
    for key in ("license", "license_name"):
        if not re.fullmatch(r"[a-z0-9.-]+", data.get(key, "other")):
            yield f'"{key}" is not valid'


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def do_PUT(self):
        self.server.blobs[self.path.rpartition("/")[2]] = self.body()
        self.reply({})

    def do_POST(self):
        hub, path, body = self.server, urlsplit(self.path).path, self.body()
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked.get('organization') or 'me'}/{asked['name']}"
            hub.repos.setdefault(name, {})
            hub.private[name] = asked.get("private") or asked.get("visibility") == "private"
            return self.reply({"url": f"{hub.url}/{'datasets/' * (asked.get('type') == 'dataset')}{name}"})
        if path == "/api/validate-yaml":
            errors = [{"message": fault} for fault in card_faults(json.loads(body)["content"])]
            return self.reply({"errors": errors}, 400 if errors else 200)
        if "/preupload/" in path:
            modes = [(f["path"], f["path"].endswith((".safetensors", ".parquet"))) for f in json.loads(body)["files"]]
            files = [{"path": p, "uploadMode": "lfs" if big else "regular", "shouldIgnore": False} for p, big in modes]
            return self.reply({"files": files})
        if path.endswith("/info/lfs/objects/batch"):
            objects = [
                o | {"actions": {"upload": {"href": f"{hub.url}/lfs/{o['oid']}"}}} for o in json.loads(body)["objects"]
            ]
            return self.reply({"objects": objects})
        if found := re.fullmatch(rf"/api/\w+/{_REPO}/commit/.*", path):
            for line in map(json.loads, body.splitlines()):
                value = line["value"]
                if line["key"] in ("file", "lfsFile"):
                    content = base64.b64decode(value["content"]) if line["key"] == "file" else hub.blobs[value["oid"]]
                    hub.repos[found[1]][value["path"]] = content
                elif line["key"] == "deletedFile":
                    del hub.repos[found[1]][value["path"]]
            commit = commit_of(hub.repos[found[1]])
            return self.reply({"commitUrl": f"{hub.url}/{found[1]}/commit/{commit}", "commitOid": commit})
        return self.reply([] if "/paths-info/" in path else {}, 200 if "/paths-info/" in path else 404)

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        found = re.fullmatch(rf"(?:/api/\w+|/datasets)?/{_REPO}(?:/(resolve|tree|revision)/([^/]+)/?(.*))?", path)
        if not found or not (branches := self.branches(found[1])):
            return self.reply({"error": "Repository not found"}, 404, X_Error_Code="RepoNotFound")
        name, route, revision, inner = found.groups()
        files = (branches | {commit_of(files): files for files in branches.values()}).get(revision or "main")
        if files is None:
            return self.reply({"error": "Revision not found"}, 404, X_Error_Code="RevisionNotFound")
        commit = commit_of(files)
        if route == "resolve" and inner in files:
            if self.command == "GET":
                self.server.downloads.append((name, inner))
            return self.reply(files[inner], ETag=f'"{hashlib.sha1(files[inner]).hexdigest()}"', X_Repo_Commit=commit)
        if route == "tree" and (entries := _tree(files, inner, recursive="recursive=true" in self.path.lower())):
            return self.reply(entries)
        if route == "tree" and not inner:
            return self.reply([])
        if route in ("resolve", "tree"):
            return self.reply({"error": "Entry not found"}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit)
        return self.reply({"id": name, "sha": commit, "siblings": [{"rfilename": file} for file in files]})

    def branches(self, name):
        keys = ((*key.partition("@"), files) for key, files in self.server.repos.items())
        return {branch or "main": files for repo, _, branch, files in keys if repo == name}

    do_HEAD = do_GET


def _tree(files, folder, *, recursive):
    entries, start = {}, len(folder.split("/")) if folder else 0
    for file, content in files.items():
        parts = file.split("/")
        if not folder or file.startswith(folder + "/"):
            for depth in range(start + 1, len(parts) + 1 if recursive else start + 2):
                kind, oid = "file" if depth == len(parts) else "directory", hashlib.sha1(content).hexdigest()
                entries["/".join(parts[:depth])] = {"type": kind, "size": len(content), "oid": oid}
    return [{"path": path, **entry} for path, entry in entries.items()]


@contextmanager
def stand_in_hub(folder):
    """The server. `repos` holds the files of each `name` or `name@branch`, and `env` points a new process to it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.url, hub.repos, hub.blobs, hub.private = f"http://127.0.0.1:{hub.server_port}", {}, {}, {}
        hub.downloads = []
        hub.env = {
            "HF_ENDPOINT": hub.url,
            "HF_HOME": str(folder / "hf"),
            "HF_HUB_CACHE": str(folder / "hf" / "hub"),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "HF_TOKEN": "hf_stand_in",
            "IWRKD_DATA": "",
            "NO_PROXY": "127.0.0.1",
        }
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
