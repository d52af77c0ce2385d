// The slider shows one row of the study's table of thresholds.
{
  const { percent, whole } = gridsift;
  const rows = gridsift.data("threshold-data");
  const slider = document.querySelector("#threshold input");
  const sum = (numbers) => numbers.reduce((a, b) => a + b);

  slider.oninput = () => {
    const row = rows.filter(({ threshold }) => threshold <= slider.valueAsNumber + 1e-9).pop();
    document.querySelector("#threshold output").value = row.threshold.toFixed(2);
    const tiles = {
      answered: percent(row.answered),
      accuracy: percent(row.accuracy),
      wrong: whole(sum(row.misses)),
      withheld: whole(sum(row.withheld)),
    };
    for (const [id, text] of Object.entries(tiles)) document.getElementById(id).textContent = text;
    document.querySelectorAll("#errors tbody tr").forEach(({ cells }, k) => {
      [row.misses, row.false_alarms, row.withheld].forEach((counts, place) => {
        cells[place + 1].textContent = whole(counts[k]);
      });
    });
  };
  slider.oninput();
}
