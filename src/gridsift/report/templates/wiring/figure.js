// A level's deviations and diagram, in figure.html. `words` has the reasons for deviations.
gridsift.levelFigure = (words) => {
  const { t, element, singleLine } = gridsift;
  const $ = (id) => document.getElementById(id);
  const viewer = singleLine.viewer($("diagram"), $("strips"));
  const MOST_NAMES = 12;
  let redraw = () => {};

  // Most names begin with the station or the voltage, which the heading already gives.
  function short(name, station) {
    const own = name.replace(/^.*?\d+(\.\d+)?kV[./]/i, "");
    return ((own.startsWith(`${station} `) && own.slice(station.length)) || own || name).replace(/\s+/g, " ").trim();
  }

  function deviation(level, [reason, devices]) {
    const names = devices.slice(0, MOST_NAMES).map((j) => level.names[j]).join(", ");
    const more = devices.length - MOST_NAMES;
    const button = element("button", "", words[reason]);
    button.onclick = () => viewer.reveal($("diagram").querySelector(`[data-devices~="${devices[0]}"]`));
    const listed = more > 0 ? t("{items}, ... ({more} more)", { items: names, more }) : names;
    return element("li", "", button, element("span", "muted", ` ${listed}`));
  }

  function show(level, drawing, sought) {
    $("deviations").replaceChildren(...level.deviations.map((one) => deviation(level, one)));
    const odd = new Set(level.deviations.flatMap(([, devices]) => devices));
    const shown = level.names.map((whole) => short(whole, level.station));
    redraw = () => {
      const svg = singleLine.draw(drawing, level.names, shown, odd, $("switch-names").checked);
      for (const device of sought ? svg.querySelectorAll(".device") : []) {
        device.classList.toggle("found", device.firstChild.textContent.toLowerCase().replace(/\s+/g, " ").includes(sought));
      }
      viewer.show(svg);
    };
    redraw();
    $("no-devices").hidden = level.names.length > 0;
    const inferred = drawing.busbars.some((busbar) => busbar.length === 3);
    $("symbols").replaceChildren(...gridsift.symbols.legend(drawing.symbols.map((one) => one[4]), inferred));
  }

  $("switch-names").onchange = () => redraw();
  $("zoom-in").onclick = () => viewer.by(1.25);
  $("zoom-out").onclick = () => viewer.by(0.8);
  $("zoom-fit").onclick = viewer.fit;
  return { show, strips: viewer.strips };
};
