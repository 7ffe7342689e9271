// Offers only the tests and values that fit what a row is about, and keeps one empty row at the end.

function fit(row) {
  const [operand, test] = row.querySelectorAll("select");
  const { tests = "", list = "", unit = "" } = operand.selectedOptions[0].dataset;
  const value = row.querySelector("input");
  for (const option of test.options) {
    option.hidden = option.disabled = Boolean(tests) && !tests.split(" ").includes(option.value);
  }
  if (test.selectedOptions[0].disabled) test.value = tests.split(" ")[0];
  value.setAttribute("list", list);
  row.querySelector(".unit").textContent = unit;
  test.hidden = value.hidden = row.querySelector("[data-clear]").hidden = !operand.value && !value.value;
}

function clear(row) {
  row.querySelector("select").value = row.querySelector("input").value = "";
  fit(row);
}

export function followConditions(holder) {
  const rows = () => [...holder.querySelectorAll(".condition")];
  rows().forEach(fit);
  holder.addEventListener("change", ({ target }) => {
    const row = target.closest(".condition");
    fit(row);
    if (row === rows().at(-1) && row.querySelector("select").value) {
      const next = row.cloneNode(true);
      row.after(next);
      next.querySelector("option").textContent = holder.dataset.conditions;
      clear(next);
    }
  });
  holder.addEventListener("click", ({ target }) => {
    const row = target.closest("[data-clear]")?.closest(".condition");
    if (!row) return;
    row === rows().at(-1) ? clear(row) : row.remove();
    rows().at(-1).querySelector("select").focus();
  });
}
