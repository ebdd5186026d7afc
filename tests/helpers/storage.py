"""A real S3-compatible server and a real Dask cluster, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import pytest

from helpers.project import wait_until

HOST = "127.0.0.1"
_KEY, _SECRET = "dummy-access", "dummy-secret-0"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def running(command, log, environment):
    with open(log, "wb") as output:
        process = subprocess.Popen(
            list(map(str, command)), env=environment, stdout=output, stderr=output, cwd=log.parent
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _bare(folder):
    """Nothing of the developer's own: no keys, proxies or settings."""
    return {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}


@contextmanager
def s3_server(folder):
    """Gives a boto3 client, and the environment with which others reach it."""
    import boto3
    import botocore.config
    import botocore.exceptions

    if not shutil.which("weed"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs SeaweedFS: `weed` is not on the PATH")
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    user = {"name": "test", "credentials": [{"accessKey": _KEY, "secretKey": _SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    command = [
        "weed", "server", f"-dir={folder}", f"-ip={HOST}", f"-ip.bind={HOST}", "-master.telemetry=false", "-s3",
        f"-s3.ip.bind={HOST}", "-s3.port.iceberg=0", "-s3.config=s3.json", "-master.volumeSizeLimitMB=64",
        "-volume.max=100", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
        *(f"-{name}={port}" for name, port in ports.items()),
    ]  # fmt: skip
    endpoint = f"http://{HOST}:{ports['s3.port']}"
    client = boto3.client(
        "s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id=_KEY, aws_secret_access_key=_SECRET,
        config=botocore.config.Config(proxies={}, retries={"max_attempts": 0}),
    )  # fmt: skip

    def is_ready():
        assert process.poll() is None, (folder / "weed.log").read_text()
        with suppress(botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
            with suppress(client.exceptions.BucketAlreadyExists, client.exceptions.BucketAlreadyOwnedByYou):
                client.create_bucket(Bucket="traces")
            return client.put_object(Bucket="traces", Key="ready", Body=b"ready" * 1000)

    with running(command, folder / "weed.log", _bare(folder)) as process:
        wait_until(is_ready)
        yield client, {
            "AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": _KEY,
            "AWS_SECRET_ACCESS_KEY": _SECRET, "AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
        }  # fmt: skip


class Dask(ExitStack):
    def __init__(self, folder, environment, protocol="tcp"):
        super().__init__()
        port, http = free_ports(2)
        self.address, self.workers = f"{protocol}://{HOST}:{port}", []
        self._protocol = protocol
        self._folder, self._environment = folder, _bare(folder) | environment
        self.scheduler = self._start("scheduler", "--port", port, "--dashboard-address", f"{HOST}:{http}")
        wait_until(lambda: "Scheduler at" in self.log("scheduler"))

    def _start(self, role, *options, name=""):
        command = [
            sys.executable,
            "-m",
            "dask",
            role,
            "--host",
            HOST,
            "--protocol",
            self._protocol,
            "--no-dashboard",
            *options,
        ]
        return self.enter_context(running(command, self._folder / f"{name or role}.log", self._environment))

    def log(self, name):
        return (self._folder / f"{name}.log").read_text()

    def add_workers(self, *each):
        """Each is given as its further options. None has a nanny, so one that is killed stays dead."""
        names = [f"worker-{len(self.workers) + number}" for number in range(len(each))]
        for name, options in zip(names, each, strict=True):
            own = "--no-nanny", "--nthreads", 1, "--dashboard-address", f"{HOST}:0"
            self.workers.append(self._start("worker", self.address, *own, *options, name=name))
        wait_until(lambda: all("Registered to" in self.log(name) for name in names))
