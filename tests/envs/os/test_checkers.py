import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs.envs.os.checkers import Checker

NAMES = ("integer-match", "string-match", "size-match", "containing", "in")


@pytest.mark.parametrize(
    ("name", "answer", "key", "paper", "corrected"),
    [
        *(("integer-match", answer, "5\n", True, True) for answer in (" 5 ", "05", "+5")),
        *(("integer-match", answer, "5\n", False, False) for answer in ("5.0", '"5"', "5 files", "6", "")),
        ("string-match", " a\r\nb ", "a\nb\n", True, True),
        ("string-match", "Yes", "yes", False, False),
        ("containing", "it is /usr", "/usr\n", True, True),
        ("containing", "/us", "/usr", False, False),
        ("in", "usr", "/usr\n", True, True),
        ("in", "", "/usr", True, False),
        ("size-match", "2048", "2K\n", True, True),
        ("size-match", "1024K", "1M", True, True),
        ("size-match", "7Byte", "7B", True, True),
        ("size-match", "4.0K", "4.0K", False, True),
        ("size-match", "551MB", "551M", False, True),
        ("size-match", "1.5 GiB", "1536M", False, True),
        ("size-match", "4", "4K", False, False),
    ],
)
def test_verdicts(name, answer, key, paper, corrected):
    assert Checker(name, paper=True).accepts(answer, key) is paper
    assert Checker(name).accepts(answer, key) is corrected


@given(st.sampled_from(NAMES), st.booleans(), st.text(), st.text())
def test_any_text_gets_a_verdict(name, paper, answer, key):
    assert Checker(name, paper).accepts(answer, key) in (True, False)


@pytest.mark.parametrize("paper", [True, False])
@pytest.mark.parametrize("name", ["integer-match", "size-match"])
def test_a_huge_number_fails(name, paper):
    assert not Checker(name, paper).accepts("9" * 2_000_000, "9")
