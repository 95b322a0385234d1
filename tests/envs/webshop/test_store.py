import json
import math
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent_envs import InputError
from agent_envs.envs.webshop import conversion, indexing, search, streaming
from agent_envs.envs.webshop.analysis import terms
from agent_envs.envs.webshop.store import open_store


def store_of(folder):
    return open_store(folder / "items_shuffle.json", None)


def test_batched_conversion_and_pruned_search_equal_plain_bm25(own_shop, monkeypatch):
    """The thresholds are lowered so that 1,500 products take the paths that a million do."""
    monkeypatch.setattr(indexing, "_BATCH_DOCUMENTS", 128)
    monkeypatch.setattr(indexing, "_SLAB_POSTINGS", 1000)
    monkeypatch.setattr(indexing, "_REMEMBERED_CHUNKS", 50)
    monkeypatch.setattr(streaming, "_WINDOW", 1000)
    monkeypatch.setattr(search, "_COMMON_ABOVE", 60)
    monkeypatch.setattr(search, "_LOOKUP_COST", 2)
    rng = random.Random(0)

    def words(most):
        return [f"w{int(300 ** rng.random())}" for _ in range(rng.randint(1, most))]

    documents = [words(23) for _ in range(1500)]
    index = store_of(own_shop(*[{"name": " ".join(document)} for document in documents])).catalogue.index
    spread = Counter(word for document in documents for word in set(document))
    mean_length = sum(map(len, documents)) / len(documents)

    def score(document, query):
        damping = 0.9 * (0.6 + 0.4 * len(document) / mean_length)
        counts = [(document.count(word), spread[word]) for word in query]
        return sum(math.log(1501 / (df + 0.5)) * tf / (tf + damping) for tf, df in counts)

    for query in (words(10) for _ in range(80)):
        scores = [score(document, query) for document in documents]
        best = sorted(filter(None, scores), reverse=True)[:50]
        assert [scores[number] for number in index.search(" ".join(query))] == pytest.approx(best, rel=1e-5)


def test_ties_go_to_the_smaller_asin_and_unusable_asins_are_skipped(own_shop):
    asins = ["B2", "nan", "B1", "B0123456789", "B2", "A9"]
    catalogue = store_of(own_shop(*[{"asin": asin} for asin in asins])).catalogue
    assert [catalogue.product(number).asin for number in catalogue.index.search("mugs")] == ["A9", "B1", "B2"]
    assert catalogue.index.search("the") == catalogue.index.search("") == []


def test_a_catalogue_is_converted_once_and_again_when_it_changes(own_shop, monkeypatch):
    folder = own_shop({})
    first = store_of(folder)
    with monkeypatch.context() as patch:
        patch.delattr(conversion, "convert")
        assert store_of(folder) is first
    (own_shop({"name": "Tall Ceramic Mug"}) / "items_shuffle.json").replace(folder / "items_shuffle.json")
    assert store_of(folder).catalogue.product(0).title == "Tall Ceramic Mug"


def test_threads_share_a_store(own_shop):
    store = store_of(own_shop(*[{}] * 300))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(store.number, [f"B{number}" for number in range(300)] * 5)) == list(range(300)) * 5


@pytest.mark.parametrize(
    ("pricing", "tag"), [("$1,299.90", "$1299.9"), ("$8.99 - $14.99$3", "$8.99 to $14.99"), (None, "$100.0")]
)
def test_prices(own_shop, pricing, tag):
    product = store_of(own_shop({"pricing": pricing, "average_rating": math.nan})).catalogue.product(0)
    assert product.price_tag == tag and product.prices[0] <= product.price <= product.prices[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[{"asin": "B0", "name": "Mug", "query": ""}, {"asin": "B1", "na', "item 2: .* may be incomplete"),
        (b"<!DOCTYPE html>", "Expecting '\\['"),
        (b"[] []", "the end of the file"),
        (b"[]", "holds no products"),
        (b'[{"asin": "B0", "query": ""}]', "item 1: the field 'name' is missing"),
        (b'[{"asin": "B0", "name": 5, "query": ""}]', "must be text"),
        (b'[{"asin": "B0", "name": "Mug", "query": "", "pricing": 5}]', "pricing must look like"),
        ('[{"asin": "B0"}]'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_catalogues_are_named_and_leave_nothing(tmp_path, webshop_cache, content, message):
    (tmp_path / "items_shuffle.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        store_of(tmp_path)
    assert not list(webshop_cache.glob("webshop/*.partial"))


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5), lambda inner: st.lists(inner, max_size=2), max_leaves=3
)


@settings(suppress_health_check=list(HealthCheck), deadline=None, max_examples=60)
@given(st.lists(JSON, max_size=60) | st.dictionaries(st.text(max_size=5), JSON), st.sampled_from([None, 1]))
def test_streaming_reads_what_json_does(tmp_path, monkeypatch, value, indent):
    monkeypatch.setattr(streaming, "_WINDOW", 600)
    path = tmp_path / "value.json"
    path.write_text(json.dumps(value, indent=indent), encoding="utf-8-sig", newline="\r\n")
    brackets = "[]" if isinstance(value, list) else "{}"
    assert type(value)(streaming.members(path, brackets, lambda position: None)) == value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Men's 6.76-oz l'eau", ["men", "6.76", "oz", "l'eau"]),
        ("1,000 a,b x_1 __ size:xl", ["1,000", "b", "x_1", "size:xl"]),
        ("possibly technologies hopping", ["possibl", "technolog", "hop"]),
        ("茶杯★★", ["茶", "杯", "★", "★"]),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected
