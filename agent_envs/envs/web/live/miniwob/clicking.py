"""Reference scripts for the pages that are solved by clicking."""

import re

from agent_envs.envs.web.dom import Element, text_of
from agent_envs.envs.web.live.miniwob.viewer import Calls, Script, Viewer


def _only_control(page: Viewer) -> Calls:
    yield page.click(page.find("//button | //input")[0])


def _quoted_control(page: Viewer) -> Calls:
    yield page.click(page.quoted[0])


def _named_buttons(page: Viewer) -> Calls:
    for name in re.findall("ONE|TWO", page.goal):
        yield page.click(name)


def _boxes(page: Viewer) -> Calls:
    (names,) = page.words("Select (.*) and click")
    for name in names.split(", ") if names != "nothing" else ():
        yield page.click(page.find("//label[text=$name]/input", name=name)[0])
    yield page.submit()


def _options(page: Viewer) -> Calls:
    (names,) = page.words("Select (.*) from the")
    # Some options have a comma of their own.
    for option in dict.fromkeys(map(text_of, page.find("//option"))):
        if f", {option}, " in f", {names}, ":
            yield page.select(option)
    yield page.submit()


def _collapsible(page: Viewer) -> Calls:
    yield page.click(page.find("//h3")[0])
    yield page.submit()


def _link_in_a_section(page: Viewer) -> Calls:
    link = page.quoted[0]
    for index in range(len(page.find("//*[@role='tab']"))):
        if page.named(link):
            break
        yield page.click(text_of(page.find("//*[@role='tab']")[index]))
    yield page.click(link)


def _tab(page: Viewer) -> Calls:
    yield page.click(f"Tab #{page.numbers[0]}")


def _dialog(page: Viewer) -> Calls:
    label = page.quoted[0]
    yield page.click("Close" if label == "x" else label)


def _widget(page: Viewer) -> Calls:
    kind = page.quoted[0]
    path = {"text": "//input[@type!='radio' and @type!='checkbox']", "textarea": "//textarea", "button": "//button"}
    yield page.click(page.find(path.get(kind, "//input[@type=$kind]"), kind=kind)[0])


def _nth_field(page: Viewer) -> Calls:
    yield page.click(page.fields[page.numbers[0] - 1])


def _greatest_card(page: Viewer) -> Calls:
    values = []
    for index in range(len(page.find("//*[~card]"))):
        yield page.click(page.find("//*[~card]")[index])
        values.append(int(text_of(page.find("//*[~card]")[index])))
    if (best := values.index(max(values))) != len(values) - 1:
        yield page.click(page.find("//*[~card]")[best])
    yield page.submit()


def _ticket(page: Viewer) -> Calls:
    def measure(button: Element) -> list[int]:
        shown = text_of(button) if "cost" in page.goal else text_of(button.xpath("preceding::div[text][1]")[0])
        return [int(number) for number in re.findall(r"\d+", shown)]

    pick = min if re.search("cheapest|shortest", page.goal) else max
    yield page.click(pick(page.find("//button"), key=measure))


def _odd_or_even(page: Viewer) -> Calls:
    for index, number in enumerate(re.findall(r"-?\d+", page.text("//*[#area]"))):
        yield page.click(page.named("Odd" if int(number) % 2 else "Even")[index])
    yield page.submit()


def _tree(page: Viewer) -> Calls:
    name, opened = page.quoted[0], 0
    while not page.find("//li/span[text=$name]", name=name):
        yield page.click(page.find("//*[~hitarea]")[opened])
        opened += 1
    yield page.click(page.find("//li/span[text=$name]", name=name)[0])


def _phone_book(page: Viewer) -> Calls:
    name, detail = page.words(r"Find (.*) in the contact book and click on their (\w+)")
    while page.text("//h2") != name:
        yield page.click(">")
    yield page.click(page.find("//span[text=$label]/following::a", label=f"{detail.title()}:")[0])


def _day(page: Viewer) -> Calls:
    month, day, _ = page.numbers
    yield page.click(page.fields[0])
    for _ in range(12 - month):
        yield page.click("Prev")
    yield page.click(str(day))
    yield page.submit()


def _post_menu(page: Viewer) -> Calls:
    (user,) = page.words(r"(@\w+)")
    action = page.quoted[0]
    post = "//*[~media][.//*[~username]/text=$user]"
    if action not in ("Reply", "Retweet", "Like"):
        yield page.click(page.find(f"{post}//*[~more]", user=user)[0])
        yield page.click(page.find(f"{post}//li[starts-with(text, $action)]", user=user, action=action)[0])
    else:
        yield page.click(page.find(f"{post}//*[~{action.lower()}]", user=user)[0])


def _posts(page: Viewer) -> Calls:
    count, user = page.words(r"on (all|\d+) posts? by (@\w+)")
    icons = f"//*[~media][.//*[~username]/text=$user]//*[~{page.quoted[0].lower()}]"
    for index in range(len(page.find(icons, user=user)) if count == "all" else int(count)):
        yield page.click(page.find(icons, user=user)[index])
    yield page.submit()


SCRIPTS: dict[str, Script] = {
    "buy-ticket": _ticket,
    "choose-date": _day,
    "choose-date-easy": _day,
    "choose-date-medium": _day,
    "choose-list": _options,
    "click-button": _quoted_control,
    "click-button-sequence": _named_buttons,
    "click-checkboxes": _boxes,
    "click-checkboxes-large": _boxes,
    "click-checkboxes-transfer": _boxes,
    "click-collapsible": _collapsible,
    "click-collapsible-2": _link_in_a_section,
    "click-dialog": _dialog,
    "click-dialog-2": _dialog,
    "click-link": _quoted_control,
    "click-option": _boxes,
    "click-scroll-list": _options,
    "click-tab": _tab,
    "click-tab-2": _link_in_a_section,
    "click-tab-2-easy": _link_in_a_section,
    "click-tab-2-hard": _link_in_a_section,
    "click-tab-2-medium": _link_in_a_section,
    "click-test": _only_control,
    "click-test-2": _named_buttons,
    "click-widget": _widget,
    "find-greatest": _greatest_card,
    "focus-text": _only_control,
    "focus-text-2": _nth_field,
    "navigate-tree": _tree,
    "odd-or-even": _odd_or_even,
    "phone-book": _phone_book,
    "social-media": _post_menu,
    "social-media-all": _posts,
    "social-media-some": _posts,
    "unicode-test": _quoted_control,
}
