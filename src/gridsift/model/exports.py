"""A rule base as a program in Python, SQL or C.

The model blends several rules for a row that lacks a tested value, which a program cannot say. So a
tree's program gives no answer for such a row, and a short list's only if all those rules agree.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from gridsift.core.types import Label
from gridsift.data.columns import as_text
from gridsift.model.conditions import OTHER, Condition, Sum, Wording
from gridsift.model.formulas import NEAR_ZERO, Conjunction
from gridsift.model.rule_list import RuleList
from gridsift.model.rules import Rule, RuleBase

_TRUTH_DIGITS = {"FALSE": "0", "TRUE": "1"}  # a database may hold truth values in either way
_MOST_WEIGHED = 100  # rules of a list: weighing each against the later ones takes their square


class _Step(NamedTuple):
    """If ``when`` holds, or is empty: answer as a rule does, take further steps, or give up."""

    when: str
    then: "Rule | list[_Step] | None"
    remark: str = ""


class _Program(Wording):
    """In all three languages, every comparison with a missing value fails."""

    CHAINS = False

    def __init__(self, rules: RuleBase, sums: Sequence[Sum] | None = None) -> None:
        sums = list(rules.wording.names) if sums is None else sums
        super().__init__(rules.columns, rules.built, sums=sums)
        self.rules = rules

    def steps(self) -> Iterator[_Step]:
        """The whole program. Its last step always applies."""
        for rule in self.rules:
            yield self._answer(rule)
            if not rule.conditions:
                return
            if self.rules.ordered:
                remark = f"rule {rule.id} cannot be checked"
                yield _Step(self._may_hold(rule), self._in_doubt(rule), remark)
        yield _Step("", None, "a value that the answer depends on is missing, or new")

    def _answer(self, rule: Rule) -> _Step:
        return _Step(
            self.all_of(rule.conditions) if rule.conditions else "", rule, f"rule {rule.id}"
        )

    def _in_doubt(self, doubted: Rule) -> list[_Step] | None:
        """Its class still stands if a later rule gives it, before one of another class might."""
        later = self.rules[doubted.id :] if len(self.rules) <= _MOST_WEIGHED else []
        while later and later[-1].label != doubted.label:
            later.pop()
        steps = [
            self._answer(rule) if rule.label == doubted.label else _Step(self._may_hold(rule), None)
            for rule in later
        ]
        return [*steps, _Step("", None)] if steps and steps[-1].when else steps or None

    def _may_hold(self, rule: Rule) -> str:
        assert isinstance(self.rules.classifier, RuleList)
        tests = self.rules.classifier.rules[rule.id - 1].tests
        return self.none_of([self.condition(Condition.of_branch(test, 0)) for test in tests])

    def none_of(self, choices: Sequence[str]) -> str:
        """True also where a choice cannot be judged."""
        any_of = self.any_of(choices)
        return self.NOT + (any_of if len(choices) > 1 else f"({any_of})")

    def limit(self, cut: float) -> tuple[str, bool]:
        """A program has the model's own cuts, to the last digit."""
        return self.number(cut), False

    def truth(self, j: int, codes: Sequence[int]) -> str:
        """Spell "false" as one test failing while all can be judged; NOT would pass a gap."""
        formula = self.built[j - len(self.columns)]
        assert isinstance(formula, Conjunction)
        sides = [[self.condition(Condition.of_branch(t, b)) for b in (0, 1)] for t in formula.tests]
        fails = [self.any_of([no for no, _ in sides])]
        judged = [self.any_of(side) for side in sides] if len(sides) > 1 else []
        cases = f" {self.AND} ".join(fails + judged), self.term(j)
        return self.any_of([cases[code] for code in codes])


class _Python(_Program):
    AND, OR, NOT, FALSE = "and", "or", "not ", "False"

    def column(self, j: int) -> str:
        return f"x{j}"

    def one_of(self, j: int, codes: Sequence[int]) -> str:
        return f"x{j} in {self.values(j, codes)!r}"

    def other_than(self, j: int, codes: Sequence[int]) -> str:
        return f"x{j} not in {[*self.values(j, codes), None, '', 'nan', '<NA>']!r}"

    def quotient(self, numerator: str, denominator: Sequence[str]) -> str:
        return f"{numerator} / ({' + '.join(denominator)} or {NEAR_ZERO})"


class _Sql(_Program):
    FALSE = "1 = 0"

    def none_of(self, choices: Sequence[str]) -> str:
        return f"CASE WHEN {' OR '.join(choices)} THEN 1 END IS NULL"

    def column(self, j: int) -> str:
        return '"' + self.columns[j].name.replace('"', '""') + '"'

    def one_of(self, j: int, codes: Sequence[int]) -> str:
        column, values = self.column(j), self.values(j, codes)
        if _TRUTH_DIGITS.keys() >= set(self.columns[j].values or ()):
            column = f"UPPER(CAST({column} AS CHAR(5)))"
            values += [_TRUTH_DIGITS[value] for value in values]
        return f"{column} IN ({', '.join(map(_sql_literal, values))})"

    def quotient(self, numerator: str, denominator: Sequence[str]) -> str:
        total = " + ".join(denominator)  # 1e0 keeps whole numbers from dividing as integers
        return f"1e0 * {numerator} / (CASE WHEN {total} = 0 THEN {NEAR_ZERO} ELSE {total} END)"


class _C(_Program):
    AND, OR, NOT, FALSE = "&&", "||", "!", "0"

    def column(self, j: int) -> str:
        return f"x[{j}]"

    def any_of(self, choices: Sequence[str]) -> str:
        return super().any_of([f"({choice})" if "&&" in choice else choice for choice in choices])

    def one_of(self, j: int, codes: Sequence[int]) -> str:
        return self.any_of([f"x[{j}] == {code}" for code in codes])

    def other_than(self, j: int, codes: Sequence[int]) -> str:
        return self.one_of(j, sorted({*range(len(self.columns[j].values or ()))} - {*codes}))

    def quotient(self, numerator: str, denominator: Sequence[str]) -> str:
        total = " + ".join(denominator)
        return f"{numerator} / ({total} == 0 ? {NEAR_ZERO} : {total})"

    def number(self, number: float) -> str:
        return repr(float(number))


_PYTHON_HEAD = '''\
"""Rules exported by gridsift."""


def _number(value):
    return float("nan" if value is None or str(value).strip() in ("", "<NA>") else value)


def _text(value):
    if type(value).__name__ in ("bool", "bool_"):
        return str(value).upper()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def classify(row):
    """Return the class of a row, given as a dict by column name.

    Return None if a value that the answer depends on is missing, or was not seen in training.
    """
    row = {" ".join(str(name).split()): cell for name, cell in dict(row).items()} | dict(row)
'''


def as_python(rules: RuleBase) -> str:
    wording = _Python(rules)
    lines = []
    for j, column in enumerate(rules.columns):
        cell = f"row[{column.name!r}]"
        value = (
            f"None if {cell} is None else _text({cell})" if column.nominal else f"_number({cell})"
        )
        lines.append(f"x{j} = {value}")
    lines += [f"{name} = {total}" for name, total in wording.definitions().items()]
    return _PYTHON_HEAD + _block([*lines, *_python_lines(list(wording.steps()))], 4)


def _python_lines(steps: list[_Step]) -> Iterator[str]:
    for when, then, remark in steps:
        remark = remark and f"  # {remark}"
        if isinstance(then, list):
            yield f"if {when}:{remark}"
            yield from (f"    {line}" for line in _python_lines(then))
        else:
            answer = f"return {then.label if then else None!r}{remark}"
            yield from [f"if {when}:", f"    {answer}"] if when else [answer]


def as_sql(rules: RuleBase, name_sums: bool = True) -> str:
    """One expression. Only a subquery can name sums, and some databases do not take it."""
    wording = _Sql(rules, None if name_sums else ())
    case = list(_sql_lines(list(wording.steps())))
    if not wording.names:
        return _block(case, 0)
    sums = ",\n".join(f"  {total} AS {name}" for name, total in wording.definitions().items())
    return f"(SELECT {_block(case, 0)}FROM (SELECT\n{sums}\n) AS sums)\n"


def _sql_lines(steps: list[_Step]) -> Iterator[str]:
    yield "CASE"
    for when, then, remark in steps:
        remark = remark and f" /* {remark} */"
        start = f"WHEN {when or '1 = 1'} THEN" if when or len(steps) == 1 else "ELSE"
        if isinstance(then, list):
            yield f"  {start}{remark}"
            yield from (f"    {line}" for line in _sql_lines(then))
        else:
            yield f"  {start} {_sql_literal(then.label) if then else 'NULL'}{remark}"
    yield "END"


def as_c(rules: RuleBase) -> str:
    wording = _C(rules)
    lines = ["/* Rules exported by gridsift. Compile as UTF-8, and without fast math.", " *"]
    for j, column in enumerate(rules.columns):
        codes = ", ".join(
            f"{n} for {'any other value' if value == OTHER else _c_literal(value)}"
            for n, value in enumerate(column.values or ())
        )
        lines.append(f" * x[{j}] is {_c_literal(column.name)}{': ' if codes else ''}{codes}")
    lines += [
        " *",
        " * Pass NAN for a missing or new value. If the answer depends on it, the result is NULL.",
        " */",
        "const char *classify(const double x[])",
        "{",
        *([] if rules[0].conditions else ["    (void)x;"]),
    ]
    sums = [f"const double {name} = {total};" for name, total in wording.definitions().items()]
    return _block(lines, 0) + _block([*sums, *_c_lines(list(wording.steps()))], 4) + "}\n"


def _c_lines(steps: list[_Step]) -> Iterator[str]:
    for when, then, remark in steps:
        remark = remark and f" /* {remark} */"
        if isinstance(then, list):
            yield f"if ({when}) {{{remark}"
            yield from (f"    {line}" for line in _c_lines(then))
            yield "}"
        else:
            answer = f"return {_c_literal(as_text(then.label)) if then else 0};{remark}"
            yield from [f"if ({when})", f"    {answer}"] if when else [answer]


def _block(lines: Sequence[str], indent: int) -> str:
    return "".join(f"{' ' * indent}{line}\n" for line in lines)


def _sql_literal(value: Label) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return as_text(value)
    return "'" + as_text(value).replace("'", "''") + "'"


def _c_literal(text: str) -> str:
    """Escape what could end a string or a comment, or begin a trigraph."""
    escaped = (
        "".join(f"\\{byte:03o}" for byte in char.encode())
        if char in '"\\?*' or not char.isprintable()
        else char
        for char in text
    )
    return '"' + "".join(escaped) + '"'


PROGRAMS: dict[str, Callable[[RuleBase], str]] = {
    "python": as_python,
    "sql": as_sql,
    "sql-case": partial(as_sql, name_sums=False),
    "c": as_c,
}
