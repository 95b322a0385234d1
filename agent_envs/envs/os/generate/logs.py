"""Families about log files. Their layouts vary, so the agent has to look before it counts."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from agent_envs.envs.os.generate.draw import Draw, Family, Goal, as_lines, gzipped, sole_maximum

_SEVERITIES = ("DEBUG", "INFO", "WARN", "ERROR")
_STATUSES = (200, 302, 404, 500)


class _Event(NamedTuple):
    second: int
    severity: str
    service: str
    line: str


def _clock(second: int) -> str:
    return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"


def _events(d: Draw, count: int) -> list[_Event]:
    """Lines of `time severity service message`. Some messages mention another severity."""
    services = d.some(d.words.folders, 3)
    layout = d.rng.choice(("{} {} {}: {}", "{} [{}] {} - {}", "{} level={} service={} {}"))
    events = []
    for second in sorted(d.rng.sample(range(86_400), count)):
        severity, service = d.rng.choice(_SEVERITIES), d.rng.choice(services)
        message = f"{d.noun()} {d.noun()}"
        if d.level > 1 and d.rng.random() < 0.2:
            message += f" after earlier {d.rng.choice(_SEVERITIES)}"
        events.append(_Event(second, severity, service, layout.format(_clock(second), severity, service, message)))
    return events


def _write_events(d: Draw, events: list[_Event]) -> str:
    return d.add(f"{d.root}/{d.stem()}.log", as_lines([event.line for event in events]))


def count_severity(d: Draw) -> Iterator[Goal]:
    events = _events(d, d.rng.randint(60, 260))
    log = _write_events(d, events)
    for severity in d.some(_SEVERITIES, 4):
        question = d.say(
            f"How many entries in {log} have the severity {severity}?",
            f"Count the lines of {log} whose severity field is {severity}.",
            f"The log {log} gives each entry a severity. How often is it {severity}?",
        )
        count = sum(event.severity == severity for event in events)
        yield d.ask(question, count, f"head -n 5 {log}", f"awk '$2 ~ /{severity}/' {log} | wc -l")


def count_in_window(d: Draw) -> Iterator[Goal]:
    events = _events(d, d.size(50))
    log = _write_events(d, events)
    for severity in d.some(_SEVERITIES, 3):
        seconds = [event.second for event in events if event.severity == severity]
        low, high = sorted(d.rng.sample(seconds, 2))
        start, end = _clock(low), _clock(high)
        question = d.say(
            f"How many entries of severity {severity} in {log} are stamped from {start} to {end}, both included?",
            f"In {log}, count the entries with severity {severity} that are no earlier than {start} and no later "
            f"than {end}.",
            f"An incident ran from {start} through {end} inclusive. How many entries did {log} record at severity "
            f"{severity} during it?",
        )
        command = f"""awk '$1 >= "{start}" && $1 <= "{end}" && $2 ~ /{severity}/' {log} | wc -l"""
        yield d.ask(question, sum(low <= second <= high for second in seconds), f"head -n 5 {log}", command)


def count_across_rotations(d: Draw) -> Iterator[Goal]:
    events, name = _events(d, d.size(50)), d.noun()
    parts = d.rng.randint(3, 6)
    for part in range(parts):
        start, end = len(events) * (parts - part - 1) // parts, len(events) * (parts - part) // parts
        data = as_lines([event.line for event in events[start:end]]).encode()
        suffix = ("", ".1")[part] if part < 2 else f".{part}.gz"
        d.add(f"{d.root}/{name}.log{suffix}", data if part < 2 else gzipped(data))
    _write_events(d, d.rng.sample(events, 40))
    for event in d.rng.sample(events, 3):
        severity, service = event.severity, event.service
        question = d.say(
            f"{d.root}/{name}.log is rotated, and the older parts are compressed. Over all its parts, how many "
            f"entries of severity {severity} come from the service {service}?",
            f"Count the entries with severity {severity} from the {service} service in {d.root}/{name}.log and all "
            "its rotated copies, the gzipped ones too.",
            f"Going through the whole history of {name}.log in {d.root}, archived generations included, how often "
            f"did {service} log at severity {severity}?",
        )
        count = sum(other.severity == severity and other.service == service for other in events)
        command = f"gzip -cdf {d.root}/{name}.log* | awk '$2 ~ /{severity}/ && $3 ~ /{service}/' | wc -l"
        yield d.ask(question, count, f"ls {d.root}; head -n 3 {d.root}/{name}.log", command)


class _AccessLog:
    """A web server's log, whose first line names its columns."""

    def __init__(self, d: Draw) -> None:
        clients = [f"10.{d.rng.randrange(256)}.{d.rng.randrange(256)}.{host}" for host in range(1, 13)]
        self.requests = [
            {
                "client": d.rng.choice(clients),
                "path": f"/{d.noun()}",
                "status": str(d.rng.choice(_STATUSES)),
                "bytes": str(d.rng.randrange(150, 900)),
            }
            for _ in range(d.size(30))
        ]
        columns = d.some(list(self.requests[0]), 4)
        lines = [" ".join(request[column] for column in columns) for request in self.requests]
        self.path = d.add(f"{d.root}/{d.stem()}.log", as_lines([f"#{' '.join(columns)}", *lines]))
        self.field = {column: f"${number}" for number, column in enumerate(columns, 1)}

    def with_status(self, status: int) -> list[dict[str, str]]:
        return [request for request in self.requests if request["status"] == str(status)]


def busiest_client(d: Draw) -> Iterator[Goal]:
    log = _AccessLog(d)
    for status in d.rng.sample(_STATUSES, 4):
        if client := sole_maximum(Counter(request["client"] for request in log.with_status(status))):
            question = d.say(
                f"Which client got the most responses with status {status} in {log.path}? Answer with its address.",
                f"In {log.path}, find the client address that occurs most often among requests with status {status}.",
                f"One address received status {status} more often than any other, according to {log.path}. Name it.",
            )
            clients = f"awk '{log.field['status']} == {status} {{ print {log.field['client']} }}' {log.path}"
            command = f"{clients} | sort | uniq -c | sort -n | awk 'END {{ print $2 }}'"
            yield d.ask(question, client, f"head -n 4 {log.path}", command)


def bytes_served(d: Draw) -> Iterator[Goal]:
    log = _AccessLog(d)
    for status in d.rng.sample(_STATUSES, 2):
        question = d.say(
            f"How many bytes in total were sent in responses with status {status}, according to {log.path}?",
            f"Add up the bytes column of {log.path} over the requests whose status is {status}.",
            f"What traffic, in bytes, did the status-{status} responses listed in {log.path} amount to?",
        )
        total = sum(int(request["bytes"]) for request in log.with_status(status))
        program = f"{log.field['status']} == {status} {{ sum += {log.field['bytes']} }} END {{ print sum }}"
        yield d.ask(question, total, f"head -n 4 {log.path}", f"awk '{program}' {log.path}")


def time_in_sessions(d: Draw) -> Iterator[Goal]:
    people = d.some(d.words.people, 4)
    opened, closed = d.rng.choice((("login", "logout"), ("open", "close"), ("connect", "disconnect")))
    events, totals = [], dict.fromkeys(people, 0)
    for number in d.rng.sample(range(1000, 10_000), d.size(8)):
        person, start, length = d.rng.choice(people), d.rng.randrange(80_000), d.rng.randrange(5, 6000)
        events.append(f"{_clock(start)} {opened} s{number} {person}")
        if d.rng.random() < 0.8:
            events.append(f"{_clock(start + length)} {closed} s{number}")
            totals[person] += length
    log = d.add(f"{d.root}/{d.stem()}.log", as_lines(sorted(events)))
    for person in people:
        question = d.say(
            f"{log} records the '{opened}' and '{closed}' of each session. How many seconds did the sessions of "
            f"{person} last in total? Ignore sessions that never ended.",
            f"Pair the '{opened}' and '{closed}' lines of {log} by session id, and add up the lengths in seconds of "
            f"the finished sessions that belong to {person}.",
            f"Sessions in {log} run from '{opened}' to '{closed}' and may overlap. Summing only the completed ones, "
            f"how many seconds does {person} account for?",
        )
        program = (
            '{ split($1, t, ":"); now = t[1] * 3600 + t[2] * 60 + t[3] }\n'
            f'$2 == "{opened}" && $4 == "{person}" {{ since[$3] = now }}\n'
            f'$2 == "{closed}" && ($3 in since) {{ sum += now - since[$3] }}\n'
            "END { print sum }"
        )
        yield d.ask(question, totals[person], f"head -n 15 {log}", f"awk '{program}' {log}")


FAMILIES: dict[Family, tuple[int, ...]] = {
    count_severity: (1, 2),
    bytes_served: (2, 3),
    busiest_client: (3,),
    count_in_window: (3, 4),
    count_across_rotations: (4, 5),
    time_in_sessions: (5,),
}
