import pytest
from hypothesis import given
from hypothesis import strategies as st

from caresnb._support.reasoning import split_reasoning


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("", ("", "", False)),
        ("  B, I think.\n", ("", "  B, I think.\n", False)),
        ("<think>Maybe A.</think>\n\nB", ("Maybe A.", "B", False)),
        ("<Thinking>\nMaybe A.\n</Thinking>B", ("Maybe A.", "B", False)),
        ("<think>\n\n</think>\n\nB", ("", "B", False)),
        ("<think>one</think>B<think>two</think>Done", ("one\ntwo", "B\nDone", False)),
        ("Maybe A.</think>B", ("Maybe A.", "B", False)),
        ("<think>The answer is A", ("The answer is A", "", True)),
        ("<think>", ("", "", True)),
        ("B<think>or is it", ("or is it", "B", True)),
        ("<think>one<think>two</think>three</think>B", ("one\ntwo\nthree", "B", False)),
        ("<think>Only thoughts.</think>", ("Only thoughts.", "", False)),
    ],
)
def test_split(reply, expected):
    assert split_reasoning(reply) == expected


@given(st.text().filter(lambda text: "<" not in text))
def test_a_reply_without_tags_is_unchanged(reply):
    assert split_reasoning(reply) == ("", reply, False)
