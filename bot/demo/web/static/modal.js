// A Slack modal. The emulator keeps what is entered whenever a button is pressed.

import { drawField, element, part, words } from "./drawing.js";
import { drawInput } from "./inputs.js";

function drawWords({ text, fields, notes, buttons }, press) {
  return part(
    "words",
    text && element("p", {}, text),
    fields.length && element("dl", {}, ...fields.map(drawField)),
    ...notes.map((note) => element("p", { className: "note" }, note)),
    buttons.length &&
      part("buttons", ...buttons.map(({ label, position }) => element("button", { type: "button", onclick: () => press(position) }, label))),
  );
}

// `send` takes the form's data, in which `button` is that of the modal's own buttons which was pressed, if any.
export function drawModal({ id, title, parts, submit, problem }, { send, search, dismiss }) {
  const readers = new Map();
  const press = (button) => {
    const [data, answers] = [new FormData(), {}];
    for (const [name, read] of readers) {
      const answer = read();
      if (answer instanceof FileList) for (const file of answer) data.append(name, file);
      else answers[name] = answer;
    }
    data.append("answers", JSON.stringify({ modal: id, answers, button }));
    send(data);
  };
  const form = element(
    "form",
    { role: "dialog", ariaLabel: title },
    element("h4", {}, title),
    part("parts", ...parts.map((one) => (one.type ? drawInput(one, readers, search) : drawWords(one, press)))),
    element("p", { className: "problem", role: "alert" }, problem),
    part(
      "buttons",
      element("button", { type: "button", className: "plain", onclick: dismiss }, words.cancel),
      submit && element("button", { className: "primary" }, submit),
    ),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    press(null);
  };
  form.onkeydown = (event) => event.key === "Escape" && !event.isComposing && dismiss();
  return part("modal", form);
}
