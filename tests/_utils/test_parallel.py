import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import jpnb
from jpnb._utils.parallel import map_in_order

# No `__main__` guard, on purpose.
SCRIPT = """
import multiprocessing, sys, threading, jpnb, jpnb.counting.pipeline
print("started")
way, corpus, model = sys.argv[1:]
jpnb.counting.pipeline.BATCH_CHARACTERS = 1500
corpus = jpnb.read_corpus(corpus)
classifier = jpnb.Classifier(workers=1 if way == "alone" else 3)
train = lambda: classifier.fit(corpus.texts, corpus.labels).save(model)
if way == "spawn":
    multiprocessing.set_start_method("spawn")
if way == "thread":
    thread = threading.Thread(target=train)
    thread.start()
    thread.join()
elif way == "daemon":
    child = multiprocessing.get_context("fork").Process(target=train, daemon=True)
    child.start()
    child.join()
else:
    train()
"""
ENDLESS = """
import itertools, multiprocessing, sys, jpnb
multiprocessing.set_start_method(sys.argv[1])
texts = (f"第{number}回の会議の資料です" for number in itertools.count())
answers = jpnb.Classifier.textbook(workers=2).fit(["会議", "当選"], [0, 1]).classify_all(texts)
print(next(answers).label, flush=True)
for answer in answers: pass
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and signals")


def test_the_model_is_the_same_however_it_is_made(tmp_path, request):
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    corpus = request.config.rootpath / "corpora" / "sample-mail.csv"
    models = set()
    for way in ("alone", "fork", "spawn", "thread", "daemon"):
        command = [sys.executable, tmp_path / "script.py", way, corpus, tmp_path / way]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert (result.stdout, result.stderr) == ("started\n", "")
        models.add((tmp_path / way).read_bytes())
    assert len(models) == 1


@pytest.mark.parametrize("forks", [True, False])
def test_workers_name_the_same_strongest_words(sample, monkeypatch, forks):
    monkeypatch.setattr("jpnb.counting.pipeline.BATCH_CHARACTERS", 1000)
    monkeypatch.setattr("jpnb._utils.parallel.can_fork", lambda: forks)
    classifier = jpnb.Classifier(tune=False, workers=1).fit(*sample)
    alone = [answer.why for answer in classifier.classify_all(sample[0], why=3)]
    classifier.workers = 2
    assert [answer.why for answer in classifier.classify_all(sample[0], why=3)] == alone
    assert all(alone)


def test_jobs_run_elsewhere_in_order_and_only_a_few_ahead():
    jobs = iter(range(1000))
    results = map_in_order(lambda job: (job, os.getpid()), jobs, workers=1)
    assert next(results) == (0, os.getpid())
    results = map_in_order(str, jobs, workers=2)
    first = int(next(results))
    assert [next(results) for _ in range(3)] == [str(first + step) for step in (1, 2, 3)]
    assert next(jobs) < first + 20
    results.close()


def test_forked_workers_get_their_function_without_pickling_it(monkeypatch):
    monkeypatch.setattr("jpnb._utils.parallel.can_fork", lambda: True)
    results = list(map_in_order(lambda job: (job, os.getpid()), range(4), workers=2))
    assert [job for job, _ in results] == [0, 1, 2, 3]
    assert os.getpid() not in {process for _, process in results}


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_no_worker_outlives_its_parent(method, how):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS, method],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        assert parent.stdout.readline() == b"0\n"
        workers = psutil.Process(parent.pid).children(recursive=True)
        assert len(workers) >= 2
        os.killpg(parent.pid, signal.SIGINT) if how == "Ctrl-C" else parent.kill()
        parent.wait(timeout=30)
    deadline = time.monotonic() + 30
    while any(map(is_alive, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_dask_cluster_gives_the_same_counts_though_a_worker_dies(
    sample, table_of, monkeypatch, run_jpnb, tmp_path, request
):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("jpnb.counting.pipeline.BATCH_CHARACTERS", 1000)
    texts, labels = sample
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))

        def killing_midway():
            yield from texts[:100]
            os.kill(victim, signal.SIGKILL)
            yield from texts[100:]

        remote = jpnb.Classifier(client=client).fit(killing_midway(), labels)
        assert victim not in client.run(os.getpid).values()
        assert any(client.run(lambda: "jpnb.counting.batch" in sys.modules).values())
        corpus = request.config.rootpath / "corpora" / "sample-mail.csv"
        run_jpnb("train", corpus, "-o", tmp_path / "far", "--scheduler", cluster.scheduler_address)
    assert table_of(remote) == table_of(jpnb.Classifier(workers=1).fit(texts, labels))
    run_jpnb("train", corpus, "-o", tmp_path / "near")
    assert (tmp_path / "far").read_bytes() == (tmp_path / "near").read_bytes()
