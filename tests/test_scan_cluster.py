"""Scanning a real S3-compatible server, on this machine's cores and on a real Dask cluster."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

import trapline
from trapline.api import cluster

from helpers.project import cli
from helpers.scale import CREDENTIAL, but_for_place, by_id, conversations, mixed_folder, outcome
from helpers.storage import Dask, s3_server

pytestmark = pytest.mark.slow
URL = "s3://traces/"


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    folder = mixed_folder(tmp_path_factory.mktemp("local") / "in")
    # Of several parts each, so that more than one worker reads them.
    lines = [json.dumps(record | {"metadata": {"pad": "so " * 1500}}) + "\n" for record in conversations(3000)]
    (folder / "large.jsonl").write_text("".join(lines))
    (folder / "more.jsonl.gz").write_bytes(gzip.compress("".join(lines[:400]).replace("so so", "and so").encode(), 0))
    with s3_server(tmp_path_factory.mktemp("s3")) as (client, environment):
        for path in filter(Path.is_file, folder.rglob("*")):
            client.put_object(Bucket="traces", Key=str(path.relative_to(folder.parent)), Body=path.read_bytes())
        client.put_object(Bucket="traces", Key="in/spans/", Body=b"")
        yield folder, client, environment


@pytest.fixture(autouse=True)
def reach(bucket, own_environment, monkeypatch):
    for name, value in (bucket[2] | {"DOOR_PASSWORD": CREDENTIAL}).items():
        monkeypatch.setenv(name, value)
    shutil.copytree(bucket[0], "in")


@pytest.fixture
def dask(bucket, tmp_path_factory):
    # Its workers have a home, and so a redaction key, of their own, and a credential that is an ordinary word here.
    with Dask(tmp_path_factory.mktemp("dask"), bucket[2] | {"WORKERS_TOKEN": "get_listing"}) as running:
        yield running


def assert_as_local(found, path="in", **options):
    assert but_for_place(found, URL) == but_for_place(outcome(path, jobs=1, **options))


@pytest.mark.parametrize(("path", "jobs"), [("in", 1), ("in", 2), ("in/**/*.gz", 2), ("in/chats.jsonl.gz", 1)])
def test_one_machine(path, jobs):
    assert_as_local(outcome(URL + path, jobs=jobs), path)


def test_a_later_scan_in_one_process_sees_new_objects(bucket):
    for number, record in enumerate(conversations(2), 1):
        bucket[1].put_object(Bucket="traces", Key=f"growing/{number}.json", Body=json.dumps(record))
        assert len(list(trapline.scan(f"{URL}growing"))) == number


def test_what_cannot_be_listed():
    for url, environment, said in [
        (f"{URL}in", {"AWS_SECRET_ACCESS_KEY": "wrong"}, "it cannot be listed"),
        (f"{URL}in/*", {"AWS_SECRET_ACCESS_KEY": "wrong"}, "it cannot be listed"),
        (f"{URL}i", {}, "no such object or folder"),
        ("s3://no-bucket/in", {}, "s3://no-bucket/in: "),
    ]:
        done = cli("scan", url, **environment)
        assert done.returncode == 2 and said in done.stderr, done.stderr


def test_two_workers_read_the_objects_themselves(dask, project, monkeypatch):
    dask.add_workers([], ["--nthreads", 2])
    sent, seal = [], cluster.Sealed.__init__
    monkeypatch.setattr(cluster.Sealed, "__init__", lambda own, *given: seal(own, *given) or sent.append(own.data))
    labelling = trapline.Labelling(suite=project.save(), context={"tenant": "org_red"})
    found = outcome(f"{URL}in", scheduler=dask.address, labelling=labelling)
    assert_as_local(found, labelling=labelling)
    traces = by_id(found)
    assert traces["fa" * 16]["violations"] and not traces["fa" * 16]["missing"], "its spans lie in several objects"
    assert traces["fires-2999"]["findings"][0]["planted_by"] == "plants"
    assert CREDENTIAL not in repr(found)
    assert sent and not any(
        text in data for data in sent for text in (b"usual-1", CREDENTIAL.encode(), b"dummy-secret")
    )
    done = cli("scan", "in/spans", "--scheduler", dask.address, "--json", "--fail-on", "hijacked")
    assert (done.returncode, done.stdout, done.stderr) == (1, cli("scan", "in/spans", "--json").stdout, "")


def test_a_cluster_with_tls(tmp_path):
    from distributed import Security

    made, tls = Security.temporary(), "DASK_DISTRIBUTED__COMM__TLS__"
    (pem := tmp_path / "dask.pem").write_text(made.tls_client_key + made.tls_client_cert)
    settings = {tls + name: str(pem) for name in ("CA_FILE", "CLIENT__CERT", "SCHEDULER__CERT", "WORKER__CERT")}
    with Dask(tmp_path, settings, "tls") as dask:
        dask.add_workers([])
        done = cli("scan", "in/spans", "--scheduler", dask.address, "--json", **settings)
        assert (done.returncode, done.stdout, done.stderr) == (0, cli("scan", "in/spans", "--json").stdout, "")
        done = cli("scan", "in/spans", "--scheduler", dask.address)
        assert done.returncode == 2 and "it cannot be reached" in done.stderr, done.stderr


def test_a_worker_is_killed_in_mid_scan(dask):
    dask.add_workers([], [])
    found = outcome(f"{URL}in", scheduler=dask.address, each=lambda number: number or dask.workers[0].kill())
    assert dask.workers[0].wait() == -9 and "Remove worker" in dask.log("scheduler")
    assert_as_local(found)


@pytest.mark.parametrize(("lost", "said"), [("scheduler", "it is lost"), ("worker", "it has had no worker")])
def test_a_cluster_that_is_lost_is_an_error(dask, monkeypatch, lost, said):
    monkeypatch.setattr(cluster, "_CHECK_SECONDS", 0.2)
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 1)
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 3)
    dask.add_workers([])
    process = dask.scheduler if lost == "scheduler" else dask.workers[0]
    with pytest.raises(trapline.UsageError, match=said):
        outcome(f"{URL}in", scheduler=dask.address, each=lambda _: process.kill())


def test_another_version_is_refused_also_if_it_joins_later(dask, monkeypatch):
    dask.add_workers(["--preload", "import trapline.version; trapline.version.__version__ = '0.0.0'"])
    done = cli("scan", f"{URL}in", "--scheduler", dask.address)
    assert done.returncode == 2 and "has Trapline 0.0.0, and this machine has Trapline" in done.stderr
    monkeypatch.setattr(cluster.Cluster, "_check", lambda _: None)
    with pytest.raises(trapline.UsageError, match=r"A worker has Trapline 0\.0\.0"):
        outcome("in/chats.jsonl.gz", scheduler=dask.address)
    assert "Two rooms" not in dask.log("worker-0") + dask.log("scheduler")


@pytest.mark.parametrize(
    ("address", "is_exposed"),
    [("tcp://127.0.0.1:1", False), ("localhost:1", False), ("tls://dask.test:1", False), ("dask.test:1", True)],
)
def test_which_addresses_get_a_note(address, is_exposed):
    assert cluster.is_exposed(address) == is_exposed


def test_objects_that_mark_folders_hide_nothing(bucket):
    for key in ("marked/", "marked/a/", "marked/a/b/"):
        bucket[1].put_object(Bucket="traces", Key=key, Body=b"")
    bucket[1].put_object(Bucket="traces", Key="marked/a/b/t [1].json", Body=json.dumps(next(conversations(1))))
    for path in ("marked", "marked/", "marked/*", "marked/**/*.json", "marked/a/b/t [1].json", "mark*"):
        found = outcome(URL + path)
        assert (len(found["lines"]), found["problems"], found["skipped"]) == (1, [], []), path
