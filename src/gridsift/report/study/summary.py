"""The few lines that a study prints. They use no sign that a GBK console lacks."""

from dataclasses import replace

from rich.cells import cell_len

from gridsift.core.language import Language, Text
from gridsift.model.conditions import Wording
from gridsift.model.model import Model
from gridsift.model.rules import Rule
from gridsift.report.study.answer import Answer
from gridsift.report.terminal import aligned, paragraphs
from gridsift.report.words import percent
from gridsift.study.result import Result

_MOST_REMARKS = 5
_MOST_OF_A_TREE, _MOST_IN_A_LIST = 3, 31
_RULE_CELLS = 150


def summarize(result: Result, model: Model, lang: Language) -> str:
    answer = Answer(result, model)
    opening = [
        *(finding.message for finding in answer.grouping),
        Text("{sentence}.", sentence=answer.headline),
        *(Text("Caution: {doubt}", doubt=finding.message) for finding in answer.doubts),
        *([answer.columns] if result.selected else []),
        answer.verdict,
        *answer.qualifications,
        answer.validation,
    ]
    return paragraphs(
        [opening, _scores(answer, lang), _remarks(answer), _rules(answer, lang)], lang
    )


def _scores(answer: Answer, lang: Language) -> list[str]:
    if not answer.result.selected:
        return []
    verdicts = answer.score.verdict_accuracy is not None
    head = [
        Text("  Model (* saved)"),
        Text("Accuracy"),
        Text("Balanced"),
        *[Text("Verdicts")] * verdicts,
        Text("Terms"),
    ]
    rows = [[text.say(lang) for text in head]]
    for row in answer.score_rows:
        score, mark = row.score, "*" if row.saved else " "
        shares = [score.accuracy, score.balanced_accuracy, *[score.verdict_accuracy] * verdicts]
        terms = f"{score.terms:,.0f}" if score.terms else ""
        rows.append([f"{mark} {row.title(lang)}", *map(percent, shares), terms])
    return [line.rstrip() for line in aligned(rows)]


def _remarks(answer: Answer) -> list[Text]:
    texts = [finding.message for finding in answer.remarks]
    if (more := len(texts) - _MOST_REMARKS) > 1:
        texts = [*texts[:_MOST_REMARKS], Text("{n} more findings are in the report.", n=more)]
    return [Text("- {remark}", remark=text) for text in texts]


def _rules(answer: Answer, lang: Language) -> list[Text | str]:
    """A list that fits a page is given whole; of more rules, the biggest."""
    if not answer.n_rules or answer.n_rules == 1:
        return []
    rules = answer.model.rules(lang)
    if rules.ordered:
        title, shown = Text("The first rule that holds answers:"), list(rules[:_MOST_IN_A_LIST])
    else:
        biggest = sorted(rules, key=lambda rule: -rule.rows)[:_MOST_OF_A_TREE]
        title, shown = Text("The rules that cover most rows:"), biggest
    lines = [*rules.definitions(shown), *(_abridged(rule, rules.wording) for rule in shown)]
    rest = [Text("  ... (the others are in rules.txt)")] * (
        rules.ordered and len(rules) > len(shown)
    )
    return [title, *(f"  {line}" for line in lines), *rest]


def _abridged(rule: Rule, wording: Wording) -> Rule:
    """A long rule gives its first conditions whole, and counts the others."""
    shown = len(rule.conditions)
    while shown > 1 and cell_len(wording.all_of(rule.conditions[:shown])) > _RULE_CELLS:
        shown -= 1
    if not (more := len(rule.conditions) - shown):
        return rule
    rest = Text.plural(" AND ... ({n} more condition)", " AND ... ({n} more conditions)", more)
    return replace(rule, briefly=wording.all_of(rule.conditions[:shown]) + rest.say(rule.lang))
