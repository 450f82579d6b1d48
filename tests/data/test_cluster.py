"""The passes on a real Dask scheduler with two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from samples import DATASETS, assert_says, load, refusal
from test_audit import visits

import reportgen
from reportgen.data import cluster
from reportgen.data.dataset import Dataset

OPTIONS = {"target": "species", "predictors": "bill_length_mm,body_mass_g,sex"}


@pytest.fixture
def scheduler():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(
        n_workers=0, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
    ) as it:
        yield it.scheduler_address


@pytest.fixture
def workers(scheduler, tmp_path):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler, "--no-nanny"]
    command += [
        "--nthreads=1",
        "--host=127.0.0.1",
        "--no-dashboard",
        f"--local-directory={tmp_path}",
    ]
    started = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
    try:
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield started
    finally:
        for worker in started:
            worker.kill()
            worker.wait()


@pytest.fixture
def folder(tmp_path):
    penguins = pd.read_csv(DATASETS / "penguins.csv")
    (folder := tmp_path / "parts").mkdir()
    for part in range(8):
        rows = penguins[43 * part : 43 * (part + 1)]
        if part % 2:
            rows.to_parquet(folder / f"{part}.parquet", index=False)
        else:
            rows.iloc[:, ::-1].to_csv(folder / f"{part}.csv", index=False)
    return folder


def numbers(source, **options):
    results = json.loads(reportgen.analyze(source, **OPTIONS, **options).to_json())
    blocks = ("manova", "canonical", "lda", "qda", "box_m")
    return dict(leaves({name: results[name] for name in blocks}))


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}.{key}")
    elif isinstance(value, int | float):
        yield path, float(value)


def test_a_cluster_gives_the_same_results_also_when_a_worker_is_killed(
    scheduler, workers, folder, monkeypatch
):
    expected = pytest.approx(numbers(DATASETS / "penguins.csv"), rel=1e-9, abs=1e-300)
    assert numbers(folder, scheduler=scheduler) == expected

    def map_and_kill(self, fn, label, original=Dataset.map):
        for result in original(self, fn, label):
            workers[0].kill()
            yield result

    monkeypatch.setattr(Dataset, "map", map_and_kill)
    assert numbers(folder, scheduler=scheduler) == expected
    assert workers[0].poll() is not None

    path = folder / "6.csv"
    path.write_text(path.read_text().replace(",5000.0,", ",heavy,"))
    assert_says(refusal(folder, scheduler=scheduler, **OPTIONS), "'heavy'", "6.csv")


def test_a_cluster_without_workers_is_reported(scheduler, folder, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_TIMEOUT", 0.5)
    with pytest.raises(reportgen.errors.ReportError, match="no workers"):
        numbers(folder, scheduler=scheduler)


def test_an_unreachable_scheduler_gets_one_line(cli, folder, here, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = cli("build", folder, "--target", "species", "--scheduler", address, expect=1)
    (line,) = result.stderr.splitlines()
    assert_says(line, address, "--scheduler")


def test_the_audit_finds_the_same_on_a_cluster(scheduler, workers, tmp_path):
    frame = visits(40)
    (folder := tmp_path / "visits").mkdir()
    for number, rows in enumerate([frame[:90], frame[90:], frame[:90]]):
        rows.to_csv(folder / f"{number}.csv", index=False)
    options = {"target": "kind", "drop_rows": 200}
    here, there = (load(folder, **options, scheduler=it) for it in (None, scheduler))
    assert (there.data.subject, there.data.copies) == ("who", 90)
    assert there.row.tolist() == list(range(199))
    assert there.subject.tolist() == here.subject.tolist()
