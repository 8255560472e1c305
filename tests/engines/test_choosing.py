import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidclue.engines.choosing import shared_length, weigh

LETTERS = {"a": 0.5, "b": 0.25, "c": 0.125}


def odds(_, following):
    return [LETTERS[letter] for letter in following]


def test_replies_that_differ_at_once_take_one_call():
    calls = []
    shares = weigh(["cabac", "cb", "cc"], lambda start, following: calls.append(start) or odds(start, following))
    assert calls == ["c"]
    assert shares == pytest.approx([4 / 7, 2 / 7, 1 / 7])


def test_replies_that_start_alike_share_that_start():
    assert weigh(["aa", "ab", "b"], odds) == pytest.approx([4 / 9, 2 / 9, 3 / 9])


def test_a_reply_inside_another_gets_what_is_left():
    assert weigh(["a", "ab"], odds) == pytest.approx([0.75, 0.25])


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text("abc", max_size=4), min_size=1, max_size=6))
def test_shares_sum_to_one_in_any_order(replies):
    shares = weigh(replies, odds)
    assert sum(shares) == pytest.approx(1)
    assert weigh(replies[::-1], odds)[::-1] == pytest.approx(shares)
    assert len({reply[: shared_length(*replies)] for reply in replies}) == 1
