"""A model's tree as a figure for a paper: the root at the left, and a line for each end."""

from typing import Any

from gridsift.core.language import Language, Text
from gridsift.data.columns import as_text
from gridsift.model.conditions import Condition, Wording
from gridsift.model.model import Model
from gridsift.model.tree import Split, Tree
from gridsift.report.colors import INK, MUTED, class_color
from gridsift.report.plots.axis import Axis
from gridsift.report.plots.labels import LINE, text_width
from gridsift.report.plots.plot import MIDDLE, Label, Line, Mark, Plot
from gridsift.report.tree_diagram import largest_tests
from gridsift.report.words import ReaderWording, abridged

_MOST_NODES, _DEEPEST = 63, 8  # what a page holds; smaller branches are folded
_ROW, _PAD = 1.7 * LINE, 8.0


def tree_figure(model: Model, lang: Language) -> Plot | None:
    """Lengths are in points, and y runs down."""
    tree = model.classifier
    if not isinstance(tree, Tree) or tree.n_rules < 2:
        return None
    rules = model.rules(lang)
    wording = ReaderWording(model, lang, list(rules.wording.names))
    unfolded = largest_tests(tree, _MOST_NODES, _DEEPEST)
    rule_of = dict(zip(tree.leaves, rules, strict=True))
    marks: list[Mark] = []
    keys: list[Mark] = []  # they cover the ends of the branches
    ends: list[float] = []  # where each line's text ends
    tested: set[Any] = set()

    def write(x: float, y: float, text: str, color: str = INK) -> float:
        marks.append(Label(text, 0, 1, x, -y - MIDDLE, color=color))
        return x + text_width(text)

    def draw(index: int, x: float) -> float:
        """Draw a node and all below it, and return its height on the page."""
        node = tree.nodes[index]
        if index in unfolded and node.split:
            tested.add((node.split.columns, node.split.weights))
            labels = _branches(wording, node.split, len(node.children))
            right = x + max(map(text_width, labels)) + 2 * _PAD
            heights = [draw(child, right) for child in node.children]
            for label, y in zip(labels, heights, strict=True):
                write(x + _PAD, y - 0.55 * LINE, label)
                marks.append(Line([x, right], [y, y], MUTED, 0.9))
            marks.append(Line([x, x], [heights[0], heights[-1]], MUTED, 0.9))
            return (heights[0] + heights[-1]) / 2
        y = (len(ends) + 1) * _ROW
        if rule := rule_of.get(index):
            color = class_color(model.classes.index(rule.label))
            keys.append(Line([x], [y], color, 0, marker="s", size=8))
            x = write(x + _PAD, y, abridged([as_text(rule.label)])[0])
            ends.append(write(x + _PAD, y, rule.count.say(lang), MUTED))
        else:
            more = Text("more tests ({rows:,.0f} rows)", rows=node.rows)
            ends.append(write(x + _PAD, y, more.say(lang), MUTED))
        return y

    draw(0, _PAD)
    for subject, name in wording.names.items():
        if subject in tested:
            line = f"{name} = {wording.weighted_sum(*subject)}"
            ends.append(write(_PAD, (len(ends) + 1) * _ROW, line))
    width, height = max(ends) + _PAD, (len(ends) + 0.7) * _ROW
    across, down = Axis("", 0, width), Axis("", height, 0)
    return Plot(across, down, width, height, "none", 0, 0, 0, 0, marks + keys)


def _branches(wording: Wording, split: Split, n: int) -> list[str]:
    return abridged([wording.condition(Condition.of_branch(split, b)) for b in range(n)], 80)
