// Lets the decision table grow, and takes cells that are pasted from a spreadsheet.

export function followGrid(grid) {
  const body = grid.querySelector("tbody");
  const cellsOf = (row) => [...row.querySelectorAll("td input")];

  function rowAt(number) {
    while (body.rows.length <= number) {
      const row = body.lastElementChild.cloneNode(true);
      for (const input of row.querySelectorAll("input")) {
        input.name = input.name.replace(/\.\d+\./, `.${body.rows.length}.`);
        input.value = "";
      }
      row.querySelector("span").textContent = body.rows.length + 1;
      body.append(row);
    }
    return body.rows[number];
  }

  grid.addEventListener("input", ({ target }) => rowAt(target.closest("tr").sectionRowIndex + 1));
  grid.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain").replace(/[\r\n]+$/, "");
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    const rows = text.split(/\r?\n/).map((line) => line.split("\t"));
    const first = event.target.closest("tr");
    const column = cellsOf(first).indexOf(event.target);
    // A first row with no figure is most likely one of headings, which the server reads.
    const fits = rows.every((cells) => cells.length <= cellsOf(first).length - column);
    if (!fits || (rows.length > 1 && rows[0].length > 1 && !/\d/.test(rows[0].join("")))) {
      const whole = event.target.form.elements.pasted;
      whole.value = text;
      return whole.focus();
    }
    rows.forEach((cells, down) => {
      const inputs = cellsOf(rowAt(first.sectionRowIndex + down));
      cells.forEach((cell, across) => (inputs[column + across].value = cell));
    });
    rowAt(first.sectionRowIndex + rows.length);
  });
}
