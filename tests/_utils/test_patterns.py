import pickle
import re

import pytest

from jpnb._utils.patterns import lazy_pattern


def test_a_pattern_is_not_compiled_until_it_is_used():
    broken = lazy_pattern("(")
    assert broken.pattern == "("
    with pytest.raises(re.error):
        broken.search("")


def test_it_answers_as_the_compiled_pattern_does():
    pattern = pickle.loads(pickle.dumps(lazy_pattern(rb"(a)b", re.IGNORECASE)))
    assert pattern.sub(rb"\1", b"AB ab ac") == b"A a ac"
    assert (pattern.groups, pattern.flags) == (1, re.IGNORECASE)
