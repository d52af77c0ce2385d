"""What a study tells its reader beside the numbers. Each function gives its findings, or none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gridsift.common.errors import counted, listing
from gridsift.common.messages import Finding, Text
from gridsift.model.columns import Ints
from gridsift.study import screening
from gridsift.study.screening import Reason

_MOST_GROUPS = 12


def no_class(rows: pd.Index, target: str) -> list[Finding]:
    if rows.empty:
        return []
    places = listing(rows).replace("'", "")
    message = Text(
        f"No value in '{target}', so left out: {counted(len(rows), 'row')} ({places}).",
        f"有 {len(rows)} 行的“{target}”为空，未参与分析，行号：{places}。",
    )
    return [Finding("no_class", message, (target,))]


def left_out(reasons: Mapping[str, Reason]) -> list[Finding]:
    """One finding for each kind of reason, but none for what the user asked for."""
    by_kind: dict[str, dict[Text, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, reason in reasons.items():
        if reason not in (screening.IGNORED, screening.GROUP):
            by_kind[reason.kind][reason.words].append(name)
    found = []
    for kind, names_by_words in by_kind.items():
        en, zh = [], []
        for why, names in names_by_words.items():
            verb = "is left out:" if len(names) == 1 else "are left out, each because"
            en.append(f"{listing(names)} {verb} {why.en}.")
            zh.append(f"{_chinese(names)}未参与分析：{why.zh}。")
        columns = tuple(name for names in names_by_words.values() for name in names)
        found.append(Finding(kind, Text(" ".join(en), "".join(zh)), columns))
    return found


def repeated_rows(repeats: Ints, y: Ints) -> list[Finding]:
    n_repeats = len(y) - len(np.unique(repeats))
    classes_of = np.bincount(np.unique(repeats * (y.max() + 1) + y) // (y.max() + 1))
    en = f"The table has {counted(n_repeats, 'repeated row')}. Equal rows stay in one fold."
    zh = f"有 {n_repeats} 行的测量值与其他行完全相同，验证时相同的行放在同一折。"
    if mixed := np.count_nonzero(classes_of > 1):
        en += f" Their classes differ in {counted(int(mixed), 'case')}."
        zh += f"其中 {mixed} 组的类别不一致。"
    return [Finding("repeated_rows", Text(en, zh))]


def grouped(
    group: str, n_units: int, honest: float, shuffled: float | None, found: bool
) -> list[Finding]:
    en = f"Rows with the same '{group}' stay in one fold ({n_units} groups)"
    zh = f"“{group}”相同的行放在同一折（共 {n_units} 组）"
    en += ": it seems to name the unit that they were measured on." if found else "."
    zh += "：该列很可能标明被测单元。" if found else "。"
    if shuffled is not None:
        en += (
            f" A forest on all columns scores {honest:.1%} on new groups, and would seem to score "
            f"{shuffled:.1%} with the rows shuffled."
        )
        zh += f"使用全部列的随机森林对新的组准确率为 {honest:.1%}；"
        zh += f"若打乱各行，会显得有 {shuffled:.1%}。"
    if found:
        en += f" If new rows will come from these same groups, pass --use {group}."
        zh += f"如果今后的数据仍来自这些组，请加 --use {group}。"
    return [Finding("group", Text(en, zh), (group,))]


def small_classes(
    labels: Sequence[str], y: Ints, groups: Ints | None, group: str | None, n_folds: int
) -> list[Finding]:
    """Name the classes with too few rows, or too few groups, to be tested in every fold."""
    if groups is None:
        counts, what = np.bincount(y), Text("rows", "行数")
    else:
        counts = np.bincount(np.unique(groups * len(labels) + y) % len(labels))
        what = Text(f"groups by '{group}'", f"“{group}”组数")
    small = [f"{label} ({n})" for label, n in zip(labels, counts, strict=True) if n < n_folds]
    if not small:
        return []
    names = listing(small, 12).replace("'", "")
    en = f"Too few {what.en} to test these classes reliably: {names}."
    zh = f"以下类别的{what.zh}太少，不足以可靠地验证：{names}。"
    if counts.min() == 1:
        en += (
            " A class with only one is never in training when it is tested, so it counts as missed."
        )
        zh += "数量为 1 的类别在测试时不在训练集中，必然判错。"
    serious = groups is not None or np.isin(y, np.flatnonzero(counts < n_folds)).mean() > 0.05
    return [Finding("small_class", Text(en + " Add more.", zh + "请补充数据。"), (), bool(serious))]


def few_rows(n_rows: int) -> list[Finding]:
    message = Text(
        f"With only {n_rows} rows, the choice of columns and the scores are largely luck.",
        f"只有 {n_rows} 行，所选的列和各项得分都有很大偶然性。",
    )
    return [Finding("few_rows", message, serious=True)]


def no_signal(any_selected: bool) -> list[Finding]:
    nothing = Text(
        "No column tells the classes apart better than guessing, so none is selected.",
        "没有任何一列能比猜测更好地区分类别，因此未选出任何列。",
    )
    no_better = Text(
        "On test rows, the model is not clearly better than guessing.",
        "在测试行上，模型并不明显优于猜测。",
    )
    return [Finding("no_signal", no_better if any_selected else nothing, serious=True)]


def gives_away(names: Sequence[str]) -> list[Finding]:
    return [
        Finding(
            "gives_away",
            Text(
                f"'{name}' alone gives the class away. If it is known only after the diagnosis, "
                "leave it out with --ignore.",
                f"仅凭“{name}”一列就能确定类别。如果它在诊断之后才知道，请用 --ignore 排除。",
            ),
            (name,),
            serious=True,
        )
        for name in names
    ]


def interchangeable(groups: Sequence[Sequence[str]]) -> list[Finding]:
    return [
        Finding(
            "interchangeable",
            Text(
                f"{listing(names)} say nearly the same, so one can stand in for another.",
                f"{_chinese(names)}所含信息几乎相同，可以互相替代。",
            ),
            tuple(names),
        )
        for names in groups[:_MOST_GROUPS]
    ]


def seldom_predicted(
    labels: Sequence[str], y: Ints, predicted: Ints, balance_helps: bool
) -> list[Finding]:
    actual, given = (np.bincount(classes, minlength=len(labels)) for classes in (y, predicted))
    seldom = [labels[k] for k in np.flatnonzero(given < actual / 4).tolist()]
    if not seldom:
        return []
    cure = Text("Pass --balance to weigh all classes alike.", "可用 --balance 使各类别权重相同。")
    if not balance_helps:
        cure = Text("Allow more rules, or add rows of it.", "请放宽规则数或补充该类数据。")
    message = Text(
        f"The model never or seldom predicts {listing(seldom)}. {cure.en}",
        f"模型从不或很少判为{_chinese(seldom)}。{cure.zh}",
    )
    return [Finding("seldom_predicted", message, serious=True)]


def sampled(n_rows: int, n_sampled: int) -> list[Finding]:
    if n_rows <= n_sampled:
        return []
    message = Text(
        f"Columns were chosen on a sample of about {n_sampled:,} of the {n_rows:,} rows. C4.5, "
        "logistic regression and the network learned from all training rows, and the other "
        "models from samples.",
        f"选列使用了 {n_rows:,} 行中约 {n_sampled:,} 行的样本。C4.5、逻辑回归和神经网络使用"
        "全部训练行，其余模型使用样本。",
    )
    return [Finding("sampled", message)]


def _chinese(names: Sequence[str], most: int = 8) -> str:
    quoted = "、".join(f"“{name}”" for name in names[:most])
    return quoted + (f"等 {len(names)} 项" if len(names) > most else "")
