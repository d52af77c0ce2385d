// The level under review, drawn as in the report. In the list, arrows move and Enter opens.
(() => {
  const { level, drawing, words } = gridsift.data("figure");
  gridsift.levelFigure(words).show(level, JSON.parse(drawing), "");

  const list = document.getElementById("levels");
  const chosen = list.querySelector("[aria-current]");
  if (chosen) list.scrollTop = chosen.offsetTop - list.clientHeight / 2;
  list.onkeydown = (event) => {
    const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
    if (next) event.preventDefault(), next.focus();
  };
})();
