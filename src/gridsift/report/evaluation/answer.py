"""An evaluation's answer in plain sentences. The report and the terminal share them."""

from dataclasses import dataclass
from functools import cached_property

from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text
from gridsift.model.model import Model
from gridsift.model.rules import RuleBase
from gridsift.report.classes import ClassScore, class_scores, comparison, verdicts
from gridsift.report.terminal import paragraphs
from gridsift.report.words import number, percent, series
from gridsift.study.drift import Drift
from gridsift.study.evaluation import RuleCheck, Scored

_MOST_RULES, _MOST_MOVED, _MOST_REMARKS = 3, 3, 5  # for the first screen


@dataclass(frozen=True)
class EvaluationAnswer:
    result: Scored
    model: Model
    lang: Language

    @cached_property
    def rules(self) -> RuleBase:
        return self.model.rules(self.lang)

    def statement(self, rule: int) -> str:
        text: str = self.rules[rule - 1].statement.say(self.lang)
        return text

    @property
    def headline(self) -> Text:
        result, accuracy = self.result, percent(self.result.accuracy)
        if not result.standing or not result.promised:
            return Text("The model has {accuracy} of these rows right", accuracy=accuracy)
        scores = Text(
            "{accuracy} right, against the {promised} promised",
            accuracy=accuracy,
            promised=percent(result.promised.accuracy),
        )
        return {
            "holds": Text("The model still holds: {scores}", scores=scores),
            "fallen": Text("The model does not hold here: {scores}", scores=scores),
            "unclear": Text("Too few rows to tell if the model holds: {scores}", scores=scores),
        }[result.standing]

    @property
    def sentences(self) -> list[Text]:
        result = self.result
        low, high = map(percent, result.interval)
        tested = Text.plural(
            "That is on {n:,} row (95% interval {low} to {high}).",
            "That is on {n:,} rows (95% interval {low} to {high}).",
            result.rows,
            low=low,
            high=high,
        )
        by_group = verdicts(result.group, result.verdict_accuracy)
        said = tested, self._unpromised(), by_group, self._unanswered()
        return [*filter(None, [*said, *map(comparison, result.compared), self._moved()])]

    @property
    def doubts(self) -> list[Finding]:
        return [finding for finding in self.result.findings if finding.serious]

    @property
    def remarks(self) -> list[Finding]:
        return [finding for finding in self.result.findings if not finding.serious]

    @property
    def classes(self) -> list[ClassScore]:
        result = self.result
        names = list(result.classes)
        return class_scores(names, result.confusion, result.agreement, result.unanswered)

    @property
    def worst_rules(self) -> list[RuleCheck]:
        return [check for check in self.result.rules[:_MOST_RULES] if check.instead]

    def record(self, check: RuleCheck) -> Text:
        return Text(
            "Right on {right:,} of {rows:,}. Of the wrong rows, the most are “{label}” ({n:,}).",
            right=check.right,
            rows=check.rows,
            label=check.instead,
            n=check.instead_rows,
        )

    def summary(self) -> str:
        opening = [
            Text("{sentence}.", sentence=self.headline),
            *self.sentences,
            *(Text("Caution: {doubt}", doubt=finding.message) for finding in self.doubts),
        ]
        remarks = [Text("- {remark}", remark=f.message) for f in self.remarks[:_MOST_REMARKS]]
        return paragraphs([opening, self._rule_lines(), remarks], self.lang)

    def _rule_lines(self) -> list[Text | str]:
        if not (worst := self.worst_rules):
            return []
        lines = self.rules.definitions([self.rules[check.id - 1] for check in worst])
        for check in worst:
            lines.append(f"{check.id}. {self.statement(check.id)}")
            lines.append(f"   {self.record(check).say(self.lang)}")
        return [Text("The rules that do worst here:"), *(f"  {line}" for line in lines)]

    def _unpromised(self) -> Text | None:
        if self.result.promised:
            return None
        if self.model.method == "written":
            return Text(
                "Written rules promise no score. If they were corrected on these rows, expect "
                "less on others."
            )
        return Text("The model's file promises no score to hold this against.")

    def _unanswered(self) -> Text | None:
        if not (n := sum(self.result.unanswered)):
            return None
        return Text.plural(
            "{n:,} row has no answer, and counts as wrong.",
            "{n:,} rows have no answer, and count as wrong.",
            n,
        )

    def _moved(self) -> Text | None:
        moved = [_change(drift).say(self.lang) for drift in self.result.columns if drift.moved]
        if not moved:
            return None
        return Text(
            "Distributed otherwise than in training: {names}.", names=series(moved, _MOST_MOVED)
        )


def _change(drift: Drift) -> Text:
    if drift.value is None:
        before, now = number(drift.before), number(drift.now)
        return Text(
            "{name} (median {now}, was {before})", name=drift.column, now=now, before=before
        )
    return Text(
        "{name} ({value} in {now}, was {before})",
        name=drift.column,
        value=drift.value,
        now=percent(drift.now, 0),
        before=percent(drift.before, 0),
    )
