"""Reference scripts for the pages that need typing."""

import operator
import re

from agent_envs.envs.web.dom import text_of
from agent_envs.envs.web.live.miniwob.viewer import Calls, Script, Viewer

_OPERATORS = {"+": operator.add, "-": operator.sub, "x": operator.mul}


def _quoted(page: Viewer) -> Calls:
    return page.fill(*page.quoted)


def _password_twice(page: Viewer) -> Calls:
    return page.fill(*page.quoted * 2)


def _in_a_case(page: Viewer) -> Calls:
    return page.fill(page.quoted[0].upper() if "upper case" in page.goal else page.quoted[0].lower())


def _date(page: Viewer) -> Calls:
    month, day, year = page.numbers
    return page.fill(f"{year}-{month:02}-{day:02}")


def _time(page: Viewer) -> Calls:
    hour, minute = page.numbers
    return page.fill(f"{hour % 12 + 12 * ('PM' in page.goal):02}:{minute:02}")


def _spinner(page: Viewer) -> Calls:
    return page.fill(page.numbers[0])


def _letters(page: Viewer) -> Calls:
    return page.fill(page.text("//*[#captcha]").replace(" ", ""))


def _arithmetic(page: Viewer) -> Calls:
    left, sign, right, *_ = page.text("//*[#area]").split()
    return page.fill(_OPERATORS[sign](int(left), int(right)))


def _algebra(page: Viewer) -> Calls:
    left, sign, right, _, result, *_ = page.text("//*[#area]").split()
    known = int(right if left == "x" else left)
    return page.fill(int(result) - known if sign == "+" else known + int(result) * (1 if left == "x" else -1))


def _word_in_paragraph(page: Viewer) -> Calls:
    words = re.findall(r"\w+", page.text("//p"))
    return page.fill(words[page.numbers[0] - 1 if page.numbers else -1])


def _last_word(page: Viewer) -> Calls:
    yield page.type(page.fields[1], re.findall(r"\w+", page.fields[0].get("input_value"))[-1])
    yield page.submit()


def _copy(page: Viewer) -> Calls:
    source = page.find("//textarea")[page.numbers[0] - 1 if page.numbers else 0]
    yield page.type(page.find("//input")[0], source.get("input_value"))
    yield page.submit()


def _table(page: Viewer) -> Calls:
    labels = [text_of(label).rstrip(":") for label in page.find("//label")] or page.words("value of (.*) into")
    return page.fill(*(page.text("//tr[td[1]/text=$label]/td[2]", label=label) for label in labels))


def _radio_and_field(page: Viewer) -> Calls:
    radio, number, field = page.numbers
    yield page.click(page.find("//input[@type='radio']")[radio - 1])
    yield page.type(page.fields[field - 1], number)
    yield page.submit()


def _guess(page: Viewer) -> Calls:
    low, high = 0, 9
    while low <= high:
        guess = (low + high) // 2
        yield from page.fill(guess)
        low, high = (guess + 1, high) if "higher" in page.text("//*[#feedback]") else (low, guess - 1)


def _movie_search(page: Viewer) -> Calls:
    values = page.words(r"for (.*) movies directed by (.*) from year (\d+)")
    wanted = dict(zip(("genre", "director", "year|date"), values, strict=True))
    for index in range(len(wanted)):
        field = page.fields[index]
        label = next(filter(None, map(text_of, field.iterancestors()))).lower()
        yield page.type(field, next(value for name, value in wanted.items() if re.search(name, label)))
    yield page.click(list(page.screen.numbers)[-1])


def _autocomplete(page: Viewer) -> Calls:
    start, *end = page.quoted
    yield page.type(page.fields[0], start)
    items = map(text_of, page.find("//li"))
    yield page.click(next(item for item in items if item.startswith(start) and item.endswith("".join(end))))
    yield page.submit()


def _search_result(page: Viewer) -> Calls:
    sheet, place = divmod(page.numbers[-1] - 1, 3)
    yield from page.fill(page.quoted[0])
    if sheet:
        yield page.click(str(sheet + 1))
    yield page.click(page.find("//*[~search-title]")[place])


def _inbox(page: Viewer) -> Calls:
    (sender,) = page.words(r"email by (.+?) and")
    thread = "//*[~email-thread][.//*[~email-sender]/text=$sender]"
    if icon := re.search("the (star|trash) icon", page.goal):
        yield page.click(page.find(f"{thread}//*[~{icon[1]}]", sender=sender)[0])
        return
    action, text = ("reply", page.quoted[0]) if page.quoted else ("forward", *page.words(r"email to (.*)\."))
    yield page.click(page.find(thread, sender=sender)[0])
    yield page.click(page.find(f"//*[~email-{action}]")[0])
    yield page.type(page.fields[0], text)
    yield page.click(page.find(f"//*[#send-{action}]")[0])


SCRIPTS: dict[str, Script] = {
    "copy-paste": _copy,
    "copy-paste-2": _copy,
    "email-inbox": _inbox,
    "email-inbox-delete": _inbox,
    "email-inbox-forward": _inbox,
    "email-inbox-important": _inbox,
    "email-inbox-reply": _inbox,
    "email-inbox-star-reply": _inbox,
    "enter-date": _date,
    "enter-password": _password_twice,
    "enter-text": _quoted,
    "enter-text-2": _in_a_case,
    "enter-text-dynamic": _quoted,
    "enter-time": _time,
    "find-word": _word_in_paragraph,
    "form-sequence-2": _radio_and_field,
    "guess-number": _guess,
    "login-user": _quoted,
    "multi-layouts": _movie_search,
    "multi-orderings": _movie_search,
    "read-table": _table,
    "read-table-2": _table,
    "scroll-text": _last_word,
    "search-engine": _search_result,
    "simple-algebra": _algebra,
    "simple-arithmetic": _arithmetic,
    "text-transform": _letters,
    "use-autocomplete": _autocomplete,
    "use-spinner": _spinner,
}
