import pickle

from jpnb._utils.deferred import DeferredDict


def test_it_is_made_once_and_only_when_read():
    calls = []
    deferred = DeferredDict(lambda: calls.append("made") or {"a": 1})
    values = map(str, deferred.values())
    assert calls == []
    assert (list(values), len(deferred), calls) == (["1"], 1, ["made"])


def test_it_reaches_another_process_as_a_dict():
    assert pickle.loads(pickle.dumps(DeferredDict(lambda: {"a": 1}))) == {"a": 1}
