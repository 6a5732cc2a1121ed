"""A loopback server that answers as OpenML, UCI and GitHub do, and can be told to misbehave."""

import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.studies import planted

TABLE = planted(rows=60, noise=2).assign(id=range(60))[["id", "label", "n0", "n1", "strong", "weak"]]
CSV = TABLE.to_csv(index=False).replace(",c1,", ",c1\t,", 1).encode()
ARFF = (
    "@relation toy\n"
    + "".join(f"@attribute {name} {'{c0,c1}' if name == 'label' else 'real'}\n" for name in TABLE)
    + f"@data\n{TABLE.to_csv(index=False, header=False)}"
).encode()


def xml(root, body):
    return f'<oml:{root} xmlns:oml="http://openml.org/openml">{body}</oml:{root}>'.encode()


def tags(**values):
    return "".join(f"<oml:{name}>{value}</oml:{name}>" for name, value in values.items() if value is not None)


class Services(ThreadingHTTPServer):
    """`fault` applies to the paths that contain `faulty`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.requests = f"http://127.0.0.1:{self.server_port}", []
        self.arff, self.csv, self.description, self.uci = ARFF, CSV, {}, {}
        self.files = {}  # by path
        self.fault, self.faulty, self.released = None, "", threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.released.set()
        self.shutdown()
        self.server_close()

    def answer(self, path):
        if path in self.files:
            return 200, self.files[path]
        if path.endswith((".arff", ".csv")):
            return 200, self.arff if path.endswith(".arff") else self.csv
        if path.startswith("/api/dataset"):
            return 200, json.dumps(self.uci_record() if path.endswith("=9001") else {"status": 404}).encode()
        call = path.removeprefix("/api/v1/xml/")
        if call in ("data/7", "data/61", "data/1465"):
            fields = {
                "id": call[5:],
                "name": "toy",
                "version": 2,
                "format": "ARFF",
                "url": f"{self.url}/1007/toy.arff",
            }
            fields |= {
                "default_target_attribute": "label",
                "row_id_attribute": "id",
                "ignore_attribute": "n1",
            }
            fields |= {"status": "active", "md5_checksum": hashlib.md5(self.arff).hexdigest()}
            return 200, xml("data_set_description", tags(**fields | self.description))
        if "data_name/retired" in call and "status/all" in call:
            return 200, xml("data", tags(dataset=tags(did=7, version=2, status="deactivated")))
        if "data_name/toy" in call:
            return 200, xml(
                "data", tags(dataset=tags(did=7, name="toy", version=2, status="active", format="ARFF"))
            )
        if call == "study/99":
            fields = tags(
                id=99, main_entity_type="task", name="s", description="d", status="active", creator=1
            )
            fields += tags(creation_date="2020-01-01T00:00:00", data=tags(data_id=7), tasks=tags(task_id=30))
            return 200, xml("study", fields)
        code = {"data/8": 112, "data/9": 107}.get(
            call, 372 if "list" in call else 601 if "study" in call else 111
        )
        return 412, xml("error", tags(code=code, message="Database overloaded" if code == 107 else "No"))

    def uci_record(self):
        roles = {"id": "ID", "label": "Target", "n1": "Other"}
        variables = [
            {"name": f" {name}", "role": roles.get(name, "Feature"), "type": "Continuous"} for name in TABLE
        ]
        data = {
            "uci_id": 9001,
            "name": "Toy",
            "data_url": f"{self.url}/9001/data.csv",
            "variables": variables,
        }
        return {"status": 200, "data": data | self.uci}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body = self.server.answer(self.path)
        fault = self.server.fault if self.server.faulty in self.path else None
        if fault == "silence":
            self.server.released.wait()
            return
        if fault in ("html", "502", "404"):
            status, body = (
                200 if fault == "html" else int(fault),
                b"<html><body>Sorry,<br>later</body></html>",
            )
        elif fault == "well-formed html":
            body = b"<html><body>Sorry</body></html>"
        elif fault == "json 404":
            status, body = 404, b'{"status": 404}'
        body = gzip.compress(body.replace(b"c0", b"c1") if fault == "altered" else body)
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "half" else body)

    def log_message(self, *_):
        pass
