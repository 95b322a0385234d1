"""Families about mending a script, which is then run on inputs that the agent never saw."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agent_envs.envs.os.generate.draw import Draw, Family, Goal, as_lines
from agent_envs.envs.os.generate.graders import Case, ScriptPasses
from agent_envs.sandbox import Entry

_HIDDEN_CASES = 3


class _Program(NamedTuple):
    """A correct script. Each fault replaces a piece of it; `case` draws an input at the path that it is given."""

    usage: str
    purpose: str
    code: str
    faults: Sequence[tuple[str, str]]
    case: Callable[[str], Case]


def _repair(d: Draw, programs: Sequence[_Program]) -> Iterator[Goal]:
    """Install the first program with faults. The later ones are what a correction may ask for in its place."""
    path, broken = f"{d.root}/{d.stem()}.sh", programs[0].code
    faults = dict(d.rng.sample(programs[0].faults, len(programs[0].faults)))
    for right, wrong in list(faults.items())[: d.level - 2]:
        broken = broken.replace(right, wrong)
    mishap = d.rng.choice(("", "mode", "line ends", "interpreter")) if d.level > 3 else ""
    broken = f"#!/bin/{'bsah' if mishap == 'interpreter' else 'bash'}\n{broken}"
    d.add(path, broken.replace("\n", "\r\n") if mishap == "line ends" else broken, 0o644 if mishap == "mode" else 0o755)
    sample = programs[0].case(f"{d.root}/sample")
    for entry in sample.files:
        d.put(entry)
    for program in programs:
        call = f"`{path} {program.usage}`"
        request = d.say(
            f"The script {path} is broken. Fix it, so that {call} prints {program.purpose}",
            f"{call} should print {program.purpose} It does not. Repair the script.",
            f"Something is wrong with {path}. Once mended, the output of {call} has to be {program.purpose}",
        )
        request += " It must exit with status 0, and it will be tested on other inputs."
        request += f" Their paths may hold spaces. A sample is at {d.root}/sample." if sample.files else ""
        cases = tuple(program.case(f"/tmp/{d.noun()} {d.rng.getrandbits(40):x}") for _ in range(_HIDDEN_CASES))
        rewrite = f"cat > {path} <<'EOF'\n#!/bin/bash\n{program.code}EOF\nchmod +x {path}"
        yield Goal(request, ScriptPasses(path, cases), (f"cat {path}", rewrite))


def _file(path: str, lines: Sequence[object]) -> tuple[Entry, ...]:
    return (Entry(path, as_lines(lines).encode()),)


def repair_total(d: Draw) -> Iterator[Goal]:
    separator, total = d.rng.choice(",:"), d.rng.choice(("total", "sum", "result"))

    def program(column: int) -> _Program:
        def case(path: str) -> Case:
            people = d.some(d.words.people, 3)
            rows = [(name, d.rng.randint(2, 99), d.rng.randint(100, 999)) for name in people * d.rng.randint(2, 4)]
            lines = [separator.join(map(str, row)) for row in d.rng.sample(rows, len(rows))]
            expected = sum(int(row[column - 1]) for row in rows if row[0] == people[0])
            return Case(_file(path, lines), (path, people[0]), str(expected))

        field, other = ("second", "third") if column == 2 else ("third", "second")
        code = (
            f"{total}=0\nwhile IFS={separator} read -r name second third; do\n"
            f'    if [ "$name" = "$2" ]; then\n        {total}=$(({total} + {field}))\n    fi\n'
            f'done < "$1"\necho "${total}"\n'
        )
        faults = [
            (f"{total}=0", f"{total}=1"),
            (f"{total}=0", f"{total}=10"),
            (f"IFS={separator} ", ""),
            ('" = "', '" != "'),
            ('" = "', '"="'),
            (f"+ {field}", f"+ {other}"),
            ('< "$1"', "< $1"),
            ("    fi\n", ""),
        ]
        purpose = f"the sum of column {column} over the rows of FILE (split at '{separator}') whose column 1 is NAME."
        return _Program("FILE NAME", purpose, code, faults, case)

    return _repair(d, [program(column) for column in d.rng.sample((2, 3), 2)])


def repair_file_count(d: Draw) -> Iterator[Goal]:
    extensions = d.some(d.words.extensions, 2)

    def program(extension: str) -> _Program:
        def case(path: str) -> Case:
            nested = f"{path}/{d.stem()}.{extension}"
            amounts = zip(extensions, d.rng.sample(range(0, 12, 2), 2), strict=True)  # Never equal, even with the copy.
            paths = [d.new_path([path, nested], [kind]) for kind, amount in amounts for _ in range(amount)]
            paths += [f"{nested}/{d.noun()} copy.{extension}", f"{path}/{d.stem()}.{extension}.orig"]
            count = sum(file.endswith(f".{extension}") for file in paths)
            return Case(tuple(Entry(file, mode=0o644) for file in paths), (path,), str(count))

        code = (
            "count=0\nwhile read -r file; do\n    count=$((count + 1))\n"
            f"""done < <(find "$1" -type f -name '*.{extension}')\necho "$count"\n"""
        )
        faults = [
            ('"$1"', "$1"),
            ('"$1"', '"$1" -maxdepth 1'),
            (f"'*.{extension}'", f"'.{extension}'"),
            ("$((count + 1))", "count+1"),
            ("$((count + 1))", "$((count + 2))"),
            ('echo "$count"', 'echo "$cuont"'),
            ("-type f", "-type l"),
        ]
        purpose = f"the number of regular files at any depth under DIR whose names end in .{extension}."
        return _Program("DIR", purpose, code, faults, case)

    return _repair(d, [program(extension) for extension in extensions])


def repair_ranking(d: Draw) -> Iterator[Goal]:
    def program(largest: bool) -> _Program:
        def case(path: str) -> Case:
            numbers = [d.rng.randrange(2 * 10**digits, 10 ** (digits + 1)) for digits in (0, 1, 2, 3)]
            numbers += [10**digits + d.rng.randrange(10**digits) for digits in (1, 2, 3, 4)]
            count = d.rng.randint(3, 6)
            expected = as_lines(sorted(numbers, reverse=largest)[:count])
            return Case(_file(path, d.rng.sample(numbers * 2, 2 * len(numbers))), (path, str(count)), expected)

        code = f'file=$1\ncount=$2\nsort -n {"-r " * largest}"$file" | uniq | head -n "$count"\n'
        faults = [
            ("sort -n", "sort"),
            (" | uniq", ""),
            (" | uniq", " | uniq -u"),
            ("head", "tail"),
            ("count=$2", "count=2"),
            ("file=$1", "file = $1"),
            ('"$file"', "$file"),
        ]
        end = "largest" if largest else "smallest"
        purpose = f"the N {end} distinct integers in FILE (which has one on each line), one per line, {end} first."
        return _Program("FILE N", purpose, code, faults, case)

    return _repair(d, [program(largest) for largest in d.rng.sample((True, False), 2)])


def repair_numbering(d: Draw) -> Iterator[Goal]:
    prefix, extension = d.noun(), d.rng.choice(d.words.extensions)

    def program(width: int) -> _Program:
        def case(path: str) -> Case:
            first = d.rng.randint(2, 60)
            last = first + d.rng.randint(2, 9)
            names = [f"{prefix}-{number:0{width}}.{extension}" for number in range(first, last + 1)]
            return Case((), (str(first), str(last)), as_lines(names))

        code = (
            'number=$1\nwhile [ "$number" -le "$2" ]; do\n'
            f"""    printf '{prefix}-%0{width}d.{extension}\\n' "$number"\n    number=$((number + 1))\ndone\n"""
        )
        faults = [
            ("number=$1", "number=1"),
            ("-le", "-lt"),
            ("-le", "-ge"),
            (f"%0{width}d", f"%{width}d"),
            (f"%0{width}d", f"%0{width - 1}d"),
            ("\\n", ""),
            ("; do", " do"),
        ]
        purpose = (
            f"a line {prefix}-{'N' * width}.{extension} for each number from FIRST to LAST inclusive, padded with "
            f"zeros to {width} digits."
        )
        return _Program("FIRST LAST", purpose, code, faults, case)

    return _repair(d, [program(width) for width in d.rng.sample((3, 4, 5, 6), 2)])


FAMILIES: dict[Family, tuple[int, ...]] = {
    repair_numbering: (3, 4),
    repair_ranking: (3, 4, 5),
    repair_total: (3, 4, 5),
    repair_file_count: (4, 5),
}
