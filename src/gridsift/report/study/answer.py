"""A study's answer in plain sentences. The report's first screen and the terminal share them."""

from dataclasses import dataclass
from typing import NamedTuple

from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text, sentences
from gridsift.data.columns import as_text
from gridsift.learners.models import LEARNERS, TREES
from gridsift.model.model import Model
from gridsift.model.rule_list import Readable
from gridsift.report.classes import ClassScore, class_scores, comparison, verdicts
from gridsift.report.words import percent, series
from gridsift.study.dependence.findings import KINDS
from gridsift.study.result import Result
from gridsift.study.scores import Score

MODEL_NAMES = {
    **{name: learner.title for name, learner in LEARNERS.items()},
    "forest_all_columns": Text("random forest, all columns"),
    "majority": Text("Guessing the commonest class"),
}
SELECTOR_NAMES = {
    "l1": Text("L1 path"),
    "sequential": Text("sequential search"),
    "forest": Text("forest importance"),
}
_NO_MEASUREMENT = ("group", "bookkeeping", "ignored", "compared")
_WORTH_SAYING = 0.02  # a gap in accuracy
_WEAK_CLASS = 0.1  # a recall this far below the accuracy


class ScoreRow(NamedTuple):
    name: Text
    score: Score
    saved: bool

    def title(self, lang: Language) -> str:
        name = self.name.say(lang)
        return name[0].upper() + name[1:]


class Questions(NamedTuple):
    """What the headline score answers, and what the second figure does."""

    headline: Text
    other: Text | None


@dataclass(frozen=True)
class Answer:
    """The sentences, each as a `Text`, and the numbers that they rest on."""

    result: Result
    model: Model

    @property
    def score(self) -> Score:
        return self.result.scores[self.result.model]

    @property
    def score_rows(self) -> list[ScoreRow]:
        """A row for each model. The saved one has its own if the folds chose different kinds."""
        result, scores = self.result, self.result.scores
        same = scores[result.method].accuracy == self.score.accuracy
        rows = [
            ScoreRow(title, self.score, True)
            if same and name == result.method
            else ScoreRow(title, scores[name], False)
            for name, title in MODEL_NAMES.items()
            if name == "majority" or (self.n_usable and (result.selected or name not in LEARNERS))
        ]
        return (
            rows
            if same
            else [ScoreRow(Text("The kind that each fold chose"), self.score, True), *rows]
        )

    @property
    def questions(self) -> Questions:
        how, other = self.result.validation, self.result.validation.other
        if other and self.grouping and other.column:
            return Questions(
                Text("For these values of {name}", name=other.column),
                Text("For a new value of {name}", name=other.column),
            )
        if other and other.split == "blocks":
            return Questions(Text("Between these settings"), Text("On a new stretch"))
        if other and self.grouping and other.split == "clumps":
            return Questions(Text("On these same groups"), Text("Accuracy on new groups"))
        if how.split == "blocks":
            return Questions(Text("On a new stretch"), Text("Between rows already seen"))
        if how.split != "shuffled" and other:
            return Questions(Text("Accuracy on new groups"), Text("On these same groups"))
        return Questions(Text("Accuracy on new rows"), None)

    @property
    def n_offered(self) -> int:
        """The columns that might have mattered."""
        return sum(column.left_out not in _NO_MEASUREMENT for column in self.result.columns)

    @property
    def n_usable(self) -> int:
        return sum(column.left_out is None for column in self.result.columns)

    @property
    def n_rules(self) -> int | None:
        classifier = self.model.classifier
        return classifier.n_rules if isinstance(classifier, Readable) else None

    @property
    def beats_guessing(self) -> bool:
        doubted = any(finding.kind == "no_signal" for finding in self.result.findings)
        return bool(self.result.selected) and not doubted

    @property
    def grouping(self) -> list[Finding]:
        return [finding for finding in self.result.findings if finding.kind in KINDS]

    @property
    def doubts(self) -> list[Finding]:
        """The reasons to doubt the result, less one that would only repeat the headline."""
        return [f for f in self.result.findings if f.serious and f.kind != "no_signal"]

    @property
    def remarks(self) -> list[Finding]:
        """The other findings that bear on the saved model."""
        on_components = self.result.method in ("discretized", "network")
        return [
            finding
            for finding in self.result.findings
            if not finding.serious and finding.kind not in KINDS
            if on_components or not finding.kind.startswith("pca_")
        ]

    @property
    def headline(self) -> Text:
        target, k, n = self.result.target, len(self.result.selected), self.n_offered
        if not k and not self._clearly_better():
            return Text("No column predicts “{target}” better than guessing", target=target)
        if not self.beats_guessing:
            return Text(
                "The model does not predict “{target}” clearly better than guessing", target=target
            )
        said = {"target": target, "accuracy": percent(self.score.accuracy)}
        if k == n:
            return Text.plural(
                "One column predicts “{target}” with {accuracy} accuracy",
                "All {n} columns together predict “{target}” with {accuracy} accuracy",
                n,
                **said,
            )
        return Text.plural(
            "{n} of {all:,} columns predicts “{target}” with {accuracy} accuracy",
            "{n} of {all:,} columns predict “{target}” with {accuracy} accuracy",
            k,
            all=n,
            **said,
        )

    @property
    def columns(self) -> Text:
        if not (selected := self.result.selected):
            return Text("No column is selected.")
        return Text.plural(
            "The selected column is {names}.",
            "The selected columns, most important first, are {names}.",
            len(selected),
            names=series(selected, 20),
        )

    @property
    def classifier(self) -> Text:
        if self.n_rules == 1:
            label = as_text(self.model.rules()[0].label)
            return Text("The model has one rule: it always answers “{label}”.", label=label)
        kind = LEARNERS[self.result.method].title
        if isinstance(classifier := self.model.classifier, Readable):
            return Text.plural(
                "The model is a {kind} of {rules:,} rules, with {n} term to read.",
                "The model is a {kind} of {rules:,} rules, with {n:,} terms to read.",
                classifier.count_terms(len(self.model.columns), self.model.built),
                kind=kind,
                rules=classifier.n_rules,
            )
        return Text("The model is a {kind}.", kind=kind)

    @property
    def accuracy(self) -> Text:
        accuracy, low, high = map(percent, (self.score.accuracy, *self.score.interval))
        guess, forest = (
            percent(self.result.scores[name].accuracy)
            for name in ("majority", "forest_all_columns")
        )
        right = Text(
            "It is right on {accuracy} of rows that it has not seen "
            "(95% interval {low} to {high}).",
            accuracy=accuracy,
            low=low,
            high=high,
        )
        if not self.result.selected:
            return right
        yardsticks = Text(
            "Always guessing the commonest class gets {guess}, and a random forest on all usable "
            "columns gets {forest}.",
            guess=guess,
            forest=forest,
        )
        return sentences(right, yardsticks)

    @property
    def verdict(self) -> Text:
        return sentences(self.classifier, self.accuracy)

    @property
    def validation(self) -> Text:
        how = self.result.validation
        if how.method == "holdout":
            source = Text(
                "The scores come from {held:,} of the {rows:,} rows, held out once.",
                held=how.tested_rows,
                rows=self.result.rows,
            )
        elif how.repeats > 1:
            source = Text(
                "The scores come from {folds}-fold cross-validation: the median of {n} runs.",
                folds=how.folds,
                n=how.repeats,
            )
        else:
            source = Text("The scores come from {folds}-fold cross-validation.", folds=how.folds)
        return sentences(
            source, Text("Test rows had no part in choosing the columns or fitting the model.")
        )

    @property
    def qualifications(self) -> list[Text]:
        """What the one accuracy would hide."""
        asked = [*map(comparison, self.result.compared)]
        if not self.result.selected:
            return [*asked, *filter(None, [self._clearly_better()])]
        said = (
            *asked,
            self._weights(),
            verdicts(self.result.group, self.score.verdict_accuracy),
            self._balance(),
            self._weakest_class(),
            self._unstable(),
        )
        return [text for text in (*said, self._longer_model(), self._clearly_better()) if text]

    @property
    def classes(self) -> list[ClassScore]:
        return class_scores(list(self.result.classes), self.result.confusion, self.result.agreement)

    @property
    def weakest_first(self) -> list[ClassScore]:
        return sorted(self.classes, key=lambda c: (c.recall is None, c.recall, -c.rows))

    def _weights(self) -> Text | None:
        """What the weights buy and cost for the classes that weigh more than the lightest."""
        if not (weighting := self.result.weighting):
            return None
        weights, now, before = weighting.weights, weighting.weighted, weighting.unweighted
        if not (heavy := [k for k, weight in enumerate(weights) if weight > min(weights)]):
            return None
        return Text(
            "With the weights, the missed rows of {names} go from {plain_misses:,} to {misses:,}. "
            "False alarms go from {plain_alarms:,} to {alarms:,}, and accuracy from "
            "{plain} to {accuracy}.",
            names=series([list(self.result.classes)[k] for k in heavy], 4),
            misses=sum(now.misses[k] for k in heavy),
            plain_misses=sum(before.misses[k] for k in heavy),
            alarms=sum(now.false_alarms[k] for k in heavy),
            plain_alarms=sum(before.false_alarms[k] for k in heavy),
            plain=percent(before.accuracy),
            accuracy=percent(now.accuracy),
        )

    def _balance(self) -> Text | None:
        guess = self.result.scores["majority"]
        if self.score.interval[0] > guess.accuracy or not self.beats_guessing:
            return None
        return Text(
            "By accuracy alone it is not clearly ahead of guessing. With all classes counted "
            "alike, it scores {ours} against {theirs}.",
            ours=percent(self.score.balanced_accuracy),
            theirs=percent(guess.balanced_accuracy),
        )

    def _weakest_class(self) -> Text | None:
        weakest = self.weakest_first[0]
        found = weakest.recall or 0.0
        if found > self.score.accuracy - _WEAK_CLASS or self.n_rules == 1:
            return None
        return Text.plural(
            "It does worst on class “{name}”, where it finds {right:,} of {n:,} row ({share}).",
            "It does worst on class “{name}”, where it finds {right:,} of {n:,} rows ({share}).",
            weakest.rows,
            name=weakest.name,
            right=round(found * weakest.rows),
            share=percent(found),
        )

    def _unstable(self) -> Text | None:
        shaky = [c.name for c in self.result.candidates if c.selected and c.group_stability < 0.5]
        if not shaky or self.result.validation.folds < 2:
            return None
        return Text(
            "Most folds did without {names}, so that part of the selection is uncertain.",
            names=series(shaky, 4),
        )

    @property
    def _clearly_more(self) -> float:
        """The accuracy from which another model is clearly better than the saved one."""
        return max(self.score.interval[1], self.score.accuracy + _WORTH_SAYING)

    def _longer_model(self) -> Text | None:
        """Name the shortest readable model that does clearly better, and its price in terms."""
        result = self.result
        longer = [
            (row.terms, row.accuracy, "rules", f"--max-conditions {row.max_conditions}")
            for row in result.lengths
        ]
        for name in TREES:
            score = result.scores[name]
            longer.append((score.terms or 0, score.accuracy, name, f"--model {name}"))
        best = max(accuracy for _, accuracy, _, _ in longer)
        enough = max(self._clearly_more, best - _WORTH_SAYING / 2)
        if not (better := [each for each in longer if each[1] > enough]):
            return None
        terms, accuracy, name, option = min(better)
        return Text(
            "A {kind} of about {terms:,.0f} terms reaches {accuracy} ({option}).",
            kind=LEARNERS[name].title,
            terms=terms,
            accuracy=percent(accuracy),
            option=option,
        )

    def _clearly_better(self) -> Text | None:
        """Name the model that does clearly better, and the options that give it."""
        result, enough = self.result, self._clearly_more
        if any(finding.kind == "few_episodes" for finding in result.findings):
            return None
        scores = {
            # The best of several models beats a guess by luck, so it must then lead by more.
            name: score.accuracy if result.selected else score.interval[0]
            for name, score in result.scores.items()
        }
        same = {name: scores[name] for name in LEARNERS if name != result.method}
        every, options = {"forest": scores["forest_all_columns"]}, {"forest": "--all-columns"}
        if (
            result.selected
            and result.components
            and result.components[-1].components >= self.n_usable
        ):
            last = result.components[-1]
            every["network"], options["network"] = last.accuracy, f"--pca {last.components}"
        on_same, on_all = (max(each, key=each.__getitem__) for each in (same, every))
        if every[on_all] > max(enough, same[on_same] + _WORTH_SAYING):
            return Text(
                "With all usable columns, a {kind} reaches {accuracy} (--model {name}).",
                kind=LEARNERS[on_all].title,
                accuracy=percent(max(every[on_all], result.scores["forest_all_columns"].accuracy)),
                name=f"{on_all} {options[on_all]}",
            )
        if same[on_same] > enough and not result.selected:
            return Text(
                "A {kind} reaches {accuracy} (--model {name}).",
                kind=LEARNERS[on_same].title,
                accuracy=percent(result.scores[on_same].accuracy),
                name=on_same,
            )
        if same[on_same] > enough and not (LEARNERS[on_same].form and self._longer_model()):
            return Text(
                "On the same columns, a {kind} reaches {accuracy} (--model {name}).",
                kind=LEARNERS[on_same].title,
                accuracy=percent(result.scores[on_same].accuracy),
                name=on_same,
            )
        return None
