// The chosen level: its answer, its figure and its rule.
gridsift.levelView = ({ schemes, rules, values, drawings, words }, { UNKNOWN, chipOf, row, sureness }) => {
  const { t, element } = gridsift;
  const $ = (id) => document.getElementById(id);
  const figure = gridsift.levelFigure(words);

  function why(level, scheme) {
    const { rule } = level;
    if (level.reason !== null) {
      return t("{reason}. Rule {rule}, which it meets, is not used:", { reason: words[level.reason], rule });
    }
    if (scheme !== UNKNOWN) return t("Rule {rule} gives this answer:", { rule });
    return t("Rule {rule} says {name}, but is below the threshold:", { rule, name: schemes[level.scheme].name });
  }

  function show(level, scheme, sought) {
    $("chosen-name").textContent = level.kv ? `${level.station} · ${level.kv} kV` : level.station;
    const { label, name } = schemes[scheme];
    const nearest = t("nearest: {name}", { name: schemes[level.nearest].name });
    const remarks = [label === name ? "" : label, scheme === UNKNOWN && nearest, level.probability && sureness(level)];
    $("chosen-answer").replaceChildren(
      element("b", "", chipOf(scheme)),
      element("span", "muted", ["", ...remarks.filter(Boolean)].join(" · ")),
    );
    figure.show(level, JSON.parse(drawings[level.drawing]), sought);

    $("chosen-why").textContent = why(level, scheme);
    const conditions = rules[level.rule - 1].map(([condition, tested]) => (
      row("td", [condition, tested.map((j) => values[level.value][j]).join(", ")])
    ));
    $("chosen-rule").replaceChildren(
      element("thead", "", row("th", [t("Condition"), t("This level")])),
      element("tbody", "", ...conditions),
    );
    gridsift.trees.tree.markRule(level.rule);
  }

  return { show, strips: figure.strips };
};
