from hypothesis import given
from hypothesis import strategies as st

from jpnb.evaluation.source_names import short_names

PATHS = st.lists(st.sampled_from("ab"), min_size=1, max_size=5).map("/".join)


@given(st.sets(PATHS), st.sampled_from([0, 1]))
def test_different_paths_get_different_endings(paths, folders):
    names = short_names(paths, folders)
    assert len(set(names.values())) == len(paths)
    assert all(path.endswith(name) for path, name in names.items())


def test_rows_of_sources_that_end_alike_name_their_source():
    ids = ["/home/me/east/data/all.csv:2", "C:\\west\\data\\all.csv:9"]
    assert list(short_names(ids).values()) == ["east/data/all.csv:2", "west/data/all.csv:9"]
