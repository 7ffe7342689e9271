// The inside of a Feishu card. What is typed on it stays in the browser until one of its form's buttons is pressed.

import { element, linked, part } from "./drawing.js";
import { drawInput } from "./inputs.js";

// `press` takes a button's label and position, and the answers on its form.
export function drawCard({ parts }, press) {
  return parts.map((one) => drawPart(one, press));
}

function drawPart(one, press, readers) {
  if (one.kind === "form") return drawForm(one, press);
  if (one.kind === "control") return drawInput(one, readers);
  if (one.kind === "row") return part("buttons", ...one.parts.map((button) => drawButton(button, press)));
  if (one.kind === "button") return part("buttons", drawButton(one, press));
  return element("p", { className: one.kind === "note" ? "note" : "body" }, ...linked(one.text));
}

function drawButton({ label, style, position, submits }, press) {
  const action = submits ? { value: position } : { type: "button", onclick: () => press(label, position) };
  return element("button", { className: style, ...action }, label);
}

function drawForm({ parts }, press) {
  const readers = new Map();
  const form = element("form", {}, ...parts.map((one) => drawPart(one, press, readers)));
  form.onsubmit = (event) => {
    event.preventDefault();
    const answers = {};
    for (const { id, type } of parts.filter((one) => one.kind === "control")) {
      const answer = readers.get(id)();
      answers[id] = type === "static_select" ? (answer[0] ?? "") : answer;
    }
    press(event.submitter.textContent, Number(event.submitter.value), answers);
  };
  // Enter would press the form's first button, which may be the one that adds a row.
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "INPUT" || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit(form.querySelector("button.primary"));
  };
  return form;
}
