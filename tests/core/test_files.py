import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import InputError
from agent_envs.core.files import read_csv, read_records
from agent_envs.core.secrets import redact, redact_settings

RECORDS = [{"a": "海\u2028"}, {"a": 2}]


def table(path):
    header, rows = read_csv(path, lambda cells: "a" in cells, "the column a")
    return header, [row for _, row in rows]


@pytest.mark.parametrize("separator", ",;\t|")
def test_csv_as_spreadsheets_save_it(tmp_path, separator):
    path = tmp_path / "table.csv"
    path.write_bytes('\ufeffTitle\r\n\r\na, b\r\n1,"x\r\ny"\r\n,\r\n'.replace(",", separator).encode())
    assert table(path) == (["a", "b"], [["1", "x\ny"]])


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=1),
        "\ufeff\r\n" + "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS),
    ],
)
def test_records_in_any_layout(tmp_path, text):
    path = tmp_path / "tasks.json"
    path.write_bytes(text.encode())
    assert [record for _, record in read_records(path)] == RECORDS


@pytest.mark.parametrize(
    ("content", "cause"), [(b'{"a": 1}\n{"a"\n', "line 2"), (b"[1]", "item 1"), ("{}".encode("utf-16"), "UTF-8")]
)
def test_errors_name_the_cause(tmp_path, content, cause):
    path = tmp_path / "tasks.jsonl"
    path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(read_records(path))


@given(st.binary(max_size=40) | st.text('a,;"{}[]:1\r\n\0', max_size=40).map(str.encode))
def test_any_bytes_are_read_or_refused(tmp_path, content):
    path = tmp_path / "file"
    path.write_bytes(content)
    for read in (table, lambda path: list(read_records(path))):
        try:
            read(path)
        except InputError as error:
            assert str(path) in str(error)


def test_secrets_are_hidden(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "abcdefgh123")
    monkeypatch.setenv("PWD", "/my/working/folder")
    assert redact("https://token@h/v1") == "https://***@h/v1"
    assert redact("/my/working/folder") == "/my/working/folder"
    assert redact("mysql://u:p@ss@h/d abcdefgh123 http://h:1/?a=1&api_key=x") == (
        "mysql://u:***@h/d *** http://h:1/?a=1&api_key=***"
    )
    assert redact_settings({"body": {"api_key": "x", "max_tokens": 3}}) == {"body": {"api_key": "***", "max_tokens": 3}}
