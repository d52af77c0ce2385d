// A model's answer for one row, step for step as gridsift.model gives it. A missing value is NaN.
// It returns the probabilities; and for a tree, `ends`: the nodes reached, with the share of each.
gridsift.predict = (model, tree, cells) => {
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

  function branch(split, x) {
    const value = sum(split.columns.map((j, term) => split.weights[term] * x[j]));
    if (Number.isNaN(value)) return -1;
    return split.branches[split.cuts.length ? split.cuts.filter((cut) => cut < value).length : value];
  }

  function built(formula) {
    if (formula.type === "quotient") {
      const total = sum(formula.denominator.map((j) => cells[j]));
      return cells[formula.numerator] / (total === 0 ? model.nearZero : total);
    }
    const branches = formula.tests.map((test) => branch(test, cells));
    return branches.includes(-1) ? NaN : Number(branches.every((taken) => taken === 1));
  }

  // A row that lacks a tested value goes down every branch, in the training rows' proportions.
  function walk(index, part, x) {
    const { children } = tree.nodes[index];
    if (!children) return [{ index, part }];
    const taken = branch(model.splits[index], x);
    if (taken >= 0) return walk(children[taken], part, x);
    const weights = children.map((child) => tree.weightOf(tree.nodes[child].counts));
    return children.flatMap((child, i) => (weights[i] ? walk(child, part * (weights[i] / sum(weights)), x) : []));
  }

  function rowsOf(node) {
    return node.counts.length ? node.rows : Math.min(rowsOf(tree.nodes[node.parent]), 1);
  }

  function byTree(x) {
    const ends = walk(0, 1, x);
    const probabilities = model.classes.map(() => 0);
    for (const { index, part } of ends) {
      const node = tree.nodes[index];
      if (!node.rule) return { ends, probabilities: null }; // a branch that the page had no room for
      const [counts, rows] = [tree.countsOf(node), rowsOf(node)];
      const [weights, total] = [new Map(counts), tree.weightOf(counts)];
      model.classes.forEach((_, k) => {
        const seen = ((weights.get(k) ?? 0) / total) * rows;
        probabilities[k] += part * ((seen + model.smoothing / model.classes.length) / (rows + model.smoothing));
      });
    }
    return { ends, probabilities };
  }

  function along({ knots, levels }, value) {
    const above = knots.findIndex((knot) => knot > value);
    if (above <= 0) return levels[above ? levels.length - 1 : 0];
    const slope = (levels[above] - levels[above - 1]) / (knots[above] - knots[above - 1]);
    return levels[above - 1] + slope * (value - knots[above - 1]);
  }

  function byNetwork(x) {
    const { scaler, layers } = model.network;
    let signal = scaler.sources.map((j, i) => {
      const value = scaler.codes[i] === null ? x[j] : Number(x[j] === scaler.codes[i]);
      return ((Number.isNaN(x[j]) ? scaler.fill[i] : value) - scaler.center[i]) / scaler.scale[i];
    });
    for (const curve of scaler.curves ?? []) signal[curve.output] = along(curve, signal[curve.output]);
    layers.forEach(({ weights, biases }, depth) => {
      const inputs = depth ? signal.map((value) => Math.max(value, 0)) : signal;
      signal = weights.map((row, i) => sum(row.map((weight, j) => weight * inputs[j])) + biases[i]);
    });
    const odds = signal.map((value) => Math.exp(value - Math.max(...signal)));
    return { ends: [], probabilities: odds.map((value) => value / sum(odds)) };
  }

  const x = [...cells, ...model.built.map(built)];
  return model.network ? byNetwork(x) : byTree(x);
};
