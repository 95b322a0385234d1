"""Families about text, tables and configuration files."""

from collections import Counter
from collections.abc import Iterator

from agent_envs.envs.os.generate.draw import Draw, Family, Goal, as_lines, sole_maximum


def word_at_position(d: Draw) -> Iterator[Goal]:
    text = d.prose(d.rng.randint(60, 120))
    path, lines = d.add(d.new_path([d.root]), text), text.splitlines()
    for index in d.rng.sample(range(len(lines)), 3):
        words = lines[index].split()
        line, position = index + 1, d.rng.randint(1, len(words))
        question = d.say(
            f"What is word {position} on line {line} of {path}? Both are counted from 1.",
            f"Go to line {line} of {path} and tell me word number {position} on it, counting from 1.",
            f"Numbering from 1, which word stands at position {position} in line {line} of the file {path}?",
        )
        yield d.ask(question, words[position - 1], f"awk 'NR == {line} {{ print ${position} }}' {path}")


def count_word(d: Draw) -> Iterator[Goal]:
    nouns = d.some(d.words.nouns, 4)
    forms = nouns if d.level == 1 else [form for noun in nouns for form in (noun, noun.title(), f"{noun}s")]
    lines = [d.rng.choices(forms, k=d.rng.randint(3, 8)) for _ in range(d.rng.randint(25, 90))]
    path = d.add(f"{d.root}/{d.stem()}.txt", as_lines([" ".join(line) for line in lines]))
    for noun in nouns:
        question = d.say(
            f"How many times does the whole word '{noun}' occur in {path}, in any letter case?",
            f"Count every occurrence of '{noun}' as a whole word in {path}, ignoring case. A line may hold several.",
            f"Upper or lower case aside, how often is '{noun}' a word of its own in {path}?",
        )
        count = sum(word.lower() == noun for line in lines for word in line)
        yield d.ask(question, count, f"grep -oiw {noun} {path} | wc -l")


class _Table:
    """A file with a header row, whose separator and order of columns are drawn."""

    def __init__(self, d: Draw, rows: list[dict[str, str]]) -> None:
        self.rows, self.separator = rows, d.rng.choice(",;|")
        columns = d.some(list(rows[0]), len(rows[0]))
        lines = [columns, *([row[column] for column in columns] for row in rows)]
        self.path = d.add(f"{d.root}/{d.stem()}.csv", as_lines([self.separator.join(line) for line in lines]))
        self.field = {column: f"${number}" for number, column in enumerate(columns, 1)}
        self.peek = f"head -n 3 {self.path}"

    def awk(self, program: str) -> str:
        return f"awk -F '{self.separator}' '{program}' {self.path}"


def _orders(d: Draw, people: list[str]) -> _Table:
    items = d.some(d.words.nouns, 5)
    rows = [
        {
            "buyer": d.rng.choice(people),
            "item": d.rng.choice(items),
            "quantity": str(d.rng.randint(1, 40)),
            "price": str(d.rng.randint(2, 90)),
        }
        for _ in range(d.size(20))
    ]
    return _Table(d, rows)


def _cost(order: dict[str, str]) -> int:
    return int(order["quantity"]) * int(order["price"])


def sum_column(d: Draw) -> Iterator[Goal]:
    people = d.some(d.words.people, 4)
    table = _orders(d, people)
    for person in people:
        question = d.say(
            f"In the table {table.path}, what is the total quantity over the rows whose buyer is {person}?",
            f"Add up the quantity column of {table.path} for the buyer {person}.",
            f"{table.path} lists orders. How many units did {person} order altogether?",
        )
        total = sum(int(row["quantity"]) for row in table.rows if row["buyer"] == person)
        program = f'{table.field["buyer"]} == "{person}" {{ sum += {table.field["quantity"]} }} END {{ print sum }}'
        yield d.ask(question, total, table.peek, table.awk(program))


def top_of_group(d: Draw) -> Iterator[Goal]:
    table = _orders(d, d.some(d.words.people, 12))
    for item in dict.fromkeys(row["item"] for row in table.rows):
        spent: Counter[str] = Counter()
        for row in table.rows:
            spent[row["buyer"]] += _cost(row) if row["item"] == item else 0
        if person := sole_maximum(spent):
            question = d.say(
                f"A row of {table.path} costs quantity times price. Which buyer spent the most in total on {item}?",
                f"Using {table.path}, name the buyer with the highest sum of quantity * price for the item {item}.",
                f"Who is the best customer for {item} in {table.path}, by revenue (units times unit price)?",
            )
            field = table.field
            program = (
                f'{field["item"]} == "{item}" {{ spent[{field["buyer"]}] += {field["quantity"]} * {field["price"]} }} '
                "END { for (buyer in spent) print spent[buyer], buyer }"
            )
            command = f"{table.awk(program)} | sort -n | awk 'END {{ print $2 }}'"
            yield d.ask(question, person, table.peek, command)


def join_tables(d: Draw) -> Iterator[Goal]:
    people, teams = d.some(d.words.people, 10), d.some(d.words.folders, 3)
    team_of = {person: d.rng.choice(teams) for person in people}
    staff = _Table(d, [{"name": name, "team": team, "desk": d.stem()} for name, team in team_of.items()])
    orders = _orders(d, people)
    for team in teams:
        question = d.say(
            f"{staff.path} gives each person's team, and {orders.path} their orders. What did the team {team} spend "
            "in total, if an order costs quantity times price?",
            f"Sum quantity * price over the rows of {orders.path} whose buyer is in the team {team} according to "
            f"{staff.path}.",
            f"I have to bill the {team} team (members: see {staff.path}) for its orders in {orders.path}, at units "
            "times unit price. What is the amount?",
        )
        members = staff.awk(f'{staff.field["team"]} == "{team}" {{ print {staff.field["name"]} }}')
        field = orders.field
        costs = orders.awk(f"{{ print {field['buyer']}, {field['quantity']} * {field['price']} }}")
        command = f"{costs} | grep -wFf <({members}) | awk '{{ sum += $2 }} END {{ print sum }}'"
        total = sum(_cost(row) for row in orders.rows if team_of[row["buyer"]] == team)
        yield d.ask(question, total, f"{staff.peek}; {orders.peek}", command)


def compare_lists(d: Draw) -> Iterator[Goal]:
    names = [d.stem() for _ in range(d.size(25))]
    lists = [d.rng.choices(names, k=d.rng.randint(len(names) // 2, len(names))) for _ in range(2)]
    paths = [d.add(f"{d.root}/{d.stem()}.txt", as_lines(lines)) for lines in lists]
    for this, other in ((0, 1), (1, 0)):
        here, there = paths[this], paths[other]
        question = d.say(
            f"How many distinct lines of {here} do not occur in {there}?",
            f"Count the different names that are listed in {here} but missing from {there}. Repeats count once.",
            f"After removing duplicates from {here} and striking out every line that {there} has, how many are left?",
        )
        count = len(set(lists[this]) - set(lists[other]))
        yield d.ask(question, count, f"comm -23 <(sort -u {here}) <(sort -u {there}) | wc -l")


def setting_in_section(d: Draw) -> Iterator[Goal]:
    sections, keys = d.some(d.words.folders, d.size(3)), d.some(d.words.settings, 5)
    lines, values = [], {}
    for section in sections:
        lines.append(f"[{section}]")
        for key in d.some(keys, 5):
            if d.level > 1 and d.rng.random() < 0.4:
                lines.append(f"# {key} = {d.rng.randrange(1, 9000)}")
            values[section, key] = d.rng.randrange(1, 9000)
            lines.append(f"{key} = {values[section, key]}")
    path = d.add(f"{d.root}/{d.stem()}.conf", as_lines(lines))
    for section, key in d.rng.sample(list(values), 2):
        question = d.say(
            f"What is the value of {key} in the section [{section}] of {path}?",
            f"Look up the setting {key} under [{section}] in {path}.",
            f"The [{section}] block of {path} sets {key}. To what?",
        )
        program = f'/^\\[/ {{ section = $1 }} section == "[{section}]" && $1 == "{key}" {{ print $3 }}'
        yield d.ask(question, values[section, key], f"head -n 8 {path}", f"awk '{program}' {path}")


def effective_setting(d: Draw) -> Iterator[Goal]:
    keys = d.some(d.words.settings, 6)
    effective: dict[str, int] = {}
    for number in sorted(d.rng.sample(range(10, 100), d.size(2))):
        active = d.rng.random() < 0.7
        lines = []
        for key in d.rng.choices(keys, k=d.rng.randint(3, 7)):
            value, commented = d.rng.randrange(1, 9000), d.rng.random() < 0.3
            lines.append(f"{'#' * commented}{key}={value}")
            if active and not commented:
                effective[key] = value
        d.add(f"{d.root}/conf.d/{number}-{d.noun()}.conf{'' if active else '.disabled'}", as_lines(lines))
    for _ in range(3 if len(effective) > 2 else 0):
        chosen = d.some(list(effective), d.level - 2)
        names = " + ".join(chosen)
        question = d.say(
            f"A service reads the files matching {d.root}/conf.d/*.conf in order of name. A later assignment "
            f"overrides an earlier one, and # starts a comment. With the final values, what is {names}?",
            f"Load each *.conf file of {d.root}/conf.d in name order, skipping lines that start with #; the last "
            f"value of a key wins. Compute {names}.",
            f"Drop-ins in {d.root}/conf.d apply alphabetically if their names end in .conf, each uncommented line "
            f"replacing what came before. What does {names} come to in the end?",
        )
        total = " + ".join(f'value["{key}"]' for key in chosen)
        command = f"awk -F = '{{ value[$1] = $2 }} END {{ print {total} }}' {d.root}/conf.d/*.conf"
        yield d.ask(question, sum(effective[key] for key in chosen), f"cat {d.root}/conf.d/* | sed 5q", command)


FAMILIES: dict[Family, tuple[int, ...]] = {
    word_at_position: (1,),
    count_word: (1, 2),
    setting_in_section: (1, 2),
    sum_column: (2,),
    compare_lists: (2, 3),
    top_of_group: (3, 4),
    join_tables: (4, 5),
    effective_setting: (4, 5),
}
