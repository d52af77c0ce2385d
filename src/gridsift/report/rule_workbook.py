"""Rules as a workbook: paste a table, and formulas give each row's class and rule.

The formulas answer as the exported programs do. They use only the functions of Excel 2007, none of
them volatile, and reach the pasted cells by position, so that deleting or moving those breaks none.
"""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name as letter
from xlsxwriter.worksheet import Worksheet

from gridsift.core.errors import InputError
from gridsift.core.language import Language, Text
from gridsift.files.units import unit_name
from gridsift.model.conditions import OTHER, Condition, Sum, Wording
from gridsift.model.formulas import NEAR_ZERO, Quotient
from gridsift.model.rules import Rule, RuleBase
from gridsift.report.workbook import HEADING, add_table, new_workbook, write_text

_MOST_FORMULAS = 120_000  # a few seconds to write, and to recalculate
_MOST_ROWS, _FEWEST_ROWS = 2000, 100
_LONGEST_FORMULA = 8192
_ROW, _PASTED_ROW = "{row}", "{pasted row}"  # they stand for a formula's row, and that of its data
_TOP = 5  # the working sheet's first row of data, below the rows that describe its columns
_SHIFT = _TOP - 2  # from a pasted row to its working row
_OPEN = 0.5  # between 0, a test fails, and 1, it holds: a value is missing
# As in a table's file, "<0.1" is half that limit, and what was not detected is 0.
_BELOW, _NOT_DETECTED = '{"<","≤","＜"}', '{"ND","N.D.","BDL","not detected","未检出","未检测到"}'
_ANSWERS = Text("Class"), Text("Rule"), Text("Note (paste at D1, with headings)")
_NOTES = (
    Text("Row 1 lacks the heading"),
    Text("a value is missing, or cannot be read"),
    Text("no rule holds"),
)


class _PlainSheet(Worksheet):
    """Spares the library its search of each formula for functions newer than Excel 2007."""

    def _prepare_formula(self, formula: str, *_: Any) -> str:
        return formula


class _Formulas(Wording):
    """The columns of the working sheet: the inputs, each tested quantity, then each rule's state.

    A value that is missing is the empty text.
    """

    CHAINS = False

    def __init__(self, rules: RuleBase, pasted: str, values: str) -> None:
        super().__init__(rules.columns, rules.built)
        self._pasted, self._values, self._places = pasted, values, dict[Sum, int]()
        self.cells = [(column.name, self._input(j)) for j, column in enumerate(rules.columns)]
        self.cells += [(rules.wording.term(j), self._built(j)) for j in self._built_columns]
        for subject, name in rules.wording.names.items():
            self.cells.append((name, self._if_known(subject[0], self.weighted_sum(*subject))))
            self._places[subject] = len(self.cells) - 1
        self.first_rule = len(self.cells)
        self.cells += [(str(rule.id), self._state(rule)) for rule in rules]

    @property
    def _built_columns(self) -> range:
        return range(len(self.columns), len(self.columns) + len(self.built))

    def column(self, j: int) -> str:
        return f"{letter(j)}{_ROW}"

    def term(self, j: int) -> str:
        return self.column(j)

    def subject(self, subject: Sum) -> str:
        place = self._places.get(subject)
        return self.weighted_sum(*subject) if place is None else self.column(place)

    def joined(self, tests: Sequence[str]) -> str:
        return f"AND({','.join(tests)})"

    def any_of(self, choices: Sequence[str]) -> str:
        return choices[0] if len(choices) == 1 else f"OR({','.join(choices) or 'FALSE'})"

    def condition(self, condition: Condition) -> str:
        if condition.codes:
            codes = ",".join(map(str, condition.codes))
            return f"ISNUMBER(MATCH({self.column(condition.columns[0])},{{{codes}}},0))"
        return super().condition(condition)

    def _input(self, j: int) -> str:
        """A number; or a nominal value's code."""
        cell = f"INDEX({self._pasted},{_PASTED_ROW},{letter(j)}$2)"
        values = self.columns[j].values
        if values is None:
            typed = f'TRIM({cell}&"")'
            halved = f"VALUE(MID({typed},2,30))/IF(OR(LEFT({typed})={_BELOW}),2,0)"
            trace = f'IFERROR(IF(OR({typed}={_NOT_DETECTED}),0,{halved}),"")'
            return f"IF(ISNUMBER({cell}),{cell},IFERROR(VALUE({typed}),{trace}))"
        text = f'IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),TRIM({cell}&""))'
        known = f"{self._values}!{letter(j)}$2:{letter(j)}${len(values) + 1}"
        # Letter case matters only where the model itself tells values apart by it.
        cased = len({value.upper() for value in values}) < len(values)
        equal = f"EXACT({known},{text})" if cased else f"EXACT(UPPER({known}),UPPER({text}))"
        found = f"SUMPRODUCT({equal}*ROW({known}))"
        unseen = "0" if OTHER in values else '""'
        return f'IFERROR(IF({text}="","",IF({found}=0,{unseen},{found}-2)),"")'

    def _built(self, j: int) -> str:
        formula = self.built[j - len(self.columns)]
        if isinstance(formula, Quotient):
            total = "+".join(map(self.column, formula.denominator))
            value = f"{self.column(formula.numerator)}/IF({total}=0,{NEAR_ZERO},{total})"
        else:
            value = f"IF({self.all_of([Condition.of_branch(t, 1) for t in formula.tests])},1,0)"
        return self._if_known(formula.inputs, value)

    def _if_known(self, inputs: Sequence[int], value: str) -> str:
        return f'IF(COUNT({",".join(map(self.column, inputs))})={len(inputs)},{value},"")'

    def _state(self, rule: Rule) -> str:
        states = [
            f'IF({self.column(self._places.get(c.subject, c.columns[0]))}="",{_OPEN},'
            f"IF({self.condition(c)},1,0))"
            for c in rule.conditions
        ]
        return f"MIN({','.join(states)})" if states else "1"


def write_rule_workbook(rules: RuleBase, path: Path, lang: Language) -> None:
    titles = [Text("Paste here"), Text("Rules"), Text("Working"), Text("Known values")]
    front, listed, working, values = (title.say(lang) for title in titles)
    pasted = f"'{front}'!$D:$IV"
    formulas = _Formulas(rules, pasted, f"'{values}'")
    cells = [*formulas.cells, *_answers(rules, formulas, pasted, listed, lang)]
    n_rows = min(_MOST_FORMULAS // len(cells) // 100 * 100, _MOST_ROWS)
    if n_rows < _FEWEST_ROWS or max(len(f) for _, f in cells) > _LONGEST_FORMULA:
        raise InputError(
            "These {n:,} rules are too much for a workbook. Study again with --max-rules.",
            n=len(rules),
        )
    with new_workbook(path) as book:
        places = map(letter, range(len(formulas.cells), len(cells)))
        answers = [f"'{working}'!${place}:${place}" for place in places]
        _front(book, book.add_worksheet(front, _PlainSheet), answers, rules, n_rows, lang)
        add_table(book, listed, _listed(rules, lang))
        sheet = book.add_worksheet(working, _PlainSheet)
        _working(sheet, rules, cells, formulas.first_rule, n_rows)
        _find_columns(sheet, rules, pasted)
        if any(column.nominal for column in rules.columns):
            sheet = book.add_worksheet(values)
            for j, column in enumerate(rules.columns):
                for i, text in enumerate([column.name, *column.values] if column.values else []):
                    write_text(sheet, i, j, text)


def _listed(rules: RuleBase, lang: Language) -> list[list[Any]]:
    head = (
        Text("Rule"),
        Text("Conditions and class"),
        Text("Class"),
        Text("Rows"),
        Text("Probability"),
    )
    rows: list[list[Any]] = [[text.say(lang) for text in head]]
    for rule in rules:
        counted = (None, None) if math.isnan(rule.probability) else (rule.rows, rule.probability)
        numbers = (n and round(n, 3) for n in counted)
        rows.append([rule.id, rule.statement.say(lang), rule.label, *numbers])
    notes = [
        *(
            Text("Give {name} in {unit}.", name=c.name, unit=unit_name(c.unit)).say(lang)
            for c in rules.columns
            if c.unit
        ),
        Text("Editing this sheet's rules changes no answer. Edit the rules file instead.").say(
            lang
        ),
    ]
    return rows + [[None, text, None, None, None] for text in ("", *rules.definitions(), *notes)]


def _working(
    sheet: Worksheet, rules: RuleBase, cells: list[tuple[str, str]], first_rule: int, n_rows: int
) -> None:
    """Row 2 has an input's place among the pasted columns, or a rule's number; row 3 its class."""
    for j, (name, formula) in enumerate(cells):
        write_text(sheet, 0, j, name)
        for row in range(_TOP, _TOP + n_rows):
            own = formula.replace(_ROW, str(row)).replace(_PASTED_ROW, str(row - _SHIFT))
            _formula(sheet, row, j, own)
    classes = rules.classifier.rule_classes()
    for j, rule in enumerate(rules, start=first_rule):
        sheet.write_column(1, j, [rule.id, int(classes[rule.id - 1])])


def _find_columns(sheet: Worksheet, rules: RuleBase, pasted: str) -> None:
    for j, column in enumerate(rules.columns):
        write_text(sheet, 2, j, re.sub("[~*?]", r"~\g<0>", column.name))  # MATCH has wildcards
        _formula(sheet, 2, j, f"MATCH({letter(j)}3,INDEX({pasted},1,0),0)")


def _answers(
    rules: RuleBase, formulas: _Formulas, pasted: str, listed: str, lang: Language
) -> list[tuple[str, str]]:
    """The working sheet's last columns: the class, the rule and the note."""
    n_inputs, last = len(rules.columns), len(formulas.cells) - 1

    def span(start: int, end: int, row: str) -> str:
        return f"${letter(start)}{row}:${letter(end)}{row}"

    states, numbers, classes = (span(formulas.first_rule, last, r) for r in (_ROW, "$2", "$3"))
    names, places, inputs = (span(0, max(n_inputs - 1, 0), row) for row in ("$1", "$2", _ROW))
    first = f"MATCH(1,{states},0)"
    # An earlier rule that cannot be checked might have answered. A tree's rules exclude each other.
    doubts = f"({states}={_OPEN})*({numbers}<{first})" if rules.ordered else "0"
    disputed = f"SUMPRODUCT({doubts}*({classes}<>INDEX({classes},1,{first})))"
    blank, unfound = f"COUNTA(INDEX({pasted},{_PASTED_ROW},0))=0", f"COUNT({places})<{n_inputs}"
    label = f"INDEX('{listed}'!$C:$C,{first}+1)"
    lacking = f"INDEX({names},1,SUMPRODUCT(MAX(ISERROR({places})*COLUMN({places}))))"
    no_heading, no_value, no_rule = (f'"{note.say(lang)}"' for note in _NOTES)
    cells = [
        f'IF(OR({blank},{unfound}),"",IFERROR(IF({disputed}=0,{label},""),""))',
        f'IF(OR({blank},{unfound}),"",IFERROR(IF(SUMPRODUCT({doubts})=0,{first},""),""))',
        f'IF({blank},"",IF({unfound},{no_heading}&" "&{lacking},'
        f'IF(COUNT({inputs})<{n_inputs},{no_value},IF(MAX({states})=1,"",{no_rule}))))',
    ]
    return [(name.say(lang), cell) for name, cell in zip(_ANSWERS, cells, strict=True)]


def _front(
    book: Workbook,
    sheet: Worksheet,
    answers: list[str],
    rules: RuleBase,
    n_rows: int,
    lang: Language,
) -> None:
    """Its formulas are the same in every row, so sorting or deleting rows mixes up nothing."""
    heading = book.add_format(HEADING)
    shaded = book.add_format({"bg_color": "#F5F7F9", "align": "left"})
    for j, (column, width) in enumerate(zip(answers, [20, 7, 36], strict=True)):
        sheet.set_column(j, j, width)
        for row in range(2, n_rows + 2):
            _formula(sheet, row, j, f"INDEX({column},ROW()+{_SHIFT})", shaded)
    names = [*(name.say(lang) for name in _ANSWERS), *(column.name for column in rules.columns)]
    for j, name in enumerate(names):
        write_text(sheet, 0, j, name, heading)
    end = Text("The formulas end here. Paste any further rows in a second go.")
    write_text(sheet, n_rows + 1, 0, end.say(lang), heading)
    sheet.set_column("D:IV", 11)
    sheet.freeze_panes(1, len(answers))
    sheet.set_selection("D1")


def _formula(sheet: Worksheet, row: int, column: int, formula: str, style: Any = None) -> None:
    """The row counts from 1. The formula has no stored result, so every program computes it."""
    sheet.write_formula(row - 1, column, formula, style, "")
