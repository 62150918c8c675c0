"""`dvc push` and `dvc pull`, against a real S3 server on loopback."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from projects import TINY, Project

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("weed"), reason="needs SeaweedFS's `weed` on the path"),
    pytest.mark.skipif(not find_spec("dvc_s3"), reason="needs the `s3` extra"),
]

KEY, SECRET = "test-key", "test-secret"
# Nothing may look for the user's own credentials, or for a cloud's metadata address.
ALONE = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "no_proxy": "127.0.0.1",
}


def free_ports(names):
    with ExitStack() as stack:
        held = {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for name in names}
        return {name: server.getsockname()[1] for name, server in held.items()}


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    """The address of a server with an empty bucket `lab`."""
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    (empty := tmp_path / "empty").touch()
    files = dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], str(empty))
    for name, value in (ALONE | files).items():
        monkeypatch.setenv(name, value)
    folder = tmp_path / "server"
    folder.mkdir()
    login = {"accessKey": KEY, "secretKey": SECRET}
    user = {"name": "test", "credentials": [login], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    parts = ("master", "volume", "filer", "s3")
    ports = free_ports(f"{part}.port{kind}" for part in parts for kind in ("", ".grpc"))
    options = ports | {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "dir": folder,
        "s3": "true",
        "s3.config": "users.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.socket",
        "filer.localSocket": "filer.socket",
    }
    command = ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]
    address = f"http://127.0.0.1:{ports['s3.port']}"
    with subprocess.Popen(command, cwd=folder) as server:
        try:
            client = Session().create_client("s3", "us-east-1", endpoint_url=address)
            deadline = time.monotonic() + 120
            while True:
                try:
                    client.create_bucket(Bucket="lab")
                    break
                except BotoCoreError, ClientError:
                    assert server.poll() is None and time.monotonic() < deadline
                    time.sleep(0.5)
            yield address
        finally:
            server.kill()


def test_a_study_reaches_a_clone_through_s3(endpoint, tmp_path):
    source = Project.tiny(tmp_path / "source")
    project = Project(tmp_path / "project")
    project.folder.mkdir()
    project.call("szfuse", "init", source.raw)
    project.write_params({"run": ["s"], "studies": {"s": TINY}})
    project.call("dvc", "repro")
    project.call("dvc", "remote", "add", "--default", "store", "s3://lab/szfuse")
    project.call("dvc", "remote", "modify", "store", "endpointurl", endpoint)
    project.call("dvc", "push")
    project.call("git", "add", "-A")
    project.call("git", "commit", "-qm", "Results")

    project.call("git", "clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert not clone.raw.exists()
    clone.call("dvc", "pull")
    clone.call("diff", "-r", source.raw, clone.raw)
    assert clone.published() == project.published() and "report.html" in clone.published()
    assert clone.computed("dvc", "repro") == {}
