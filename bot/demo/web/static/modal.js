// A Slack modal, with the browser's own pickers. The emulator keeps what is entered whenever a button is pressed.

import { drawField, element, part, words } from "./drawing.js";

const TYPES = { number_input: "number", datepicker: "date", timepicker: "time" };

// Each of these gives its nodes, and a function that reads its answer.

function box({ type, id, value, required, multiline }) {
  const node = multiline
    ? element("textarea", { id, value, required, rows: 3 })
    : element("input", { id, type: TYPES[type] ?? "text", step: type === "number_input" ? "any" : "", value, required });
  return [[node], () => node.value];
}

function ticks({ type, id, options, chosen, required }) {
  const kind = type === "radio_buttons" ? { type: "radio", required } : { type: "checkbox" };
  const boxes = options.map(({ value }) => element("input", { ...kind, name: id, value, checked: chosen.includes(value) }));
  const nodes = boxes.map((node, index) => element("label", { className: "tick" }, node, options[index].label));
  return [nodes, () => boxes.filter((node) => node.checked).map((node) => node.value)];
}

function menu({ type, id, label, options, chosen, required }, search) {
  const multiple = type.startsWith("multi_");
  const node = element("select", { id, multiple, required });
  const read = () => [...node.selectedOptions].map((option) => option.value).filter(Boolean);
  const offer = (offered, selected) => {
    const drawn = offered.map(({ value, label }) => new Option(label, value, false, selected.includes(value)));
    node.replaceChildren(...(multiple ? [] : [new Option("", "")]), ...drawn);
  };
  offer(options, chosen);
  if (!type.includes("external")) return [[node], read];
  const query = element("input", { type: "search", placeholder: words.search, ariaLabel: `${words.search}: ${label}` });
  query.onfocus = query.oninput = node.onfocus = async () => {
    const typed = query.value;
    const found = await search(id, typed);
    if (typed !== query.value) return;
    const kept = [...node.selectedOptions].filter((option) => option.value);
    offer([...kept, ...found.filter(({ value }) => !read().includes(value))], read());
  };
  return [[part("searched", query, node)], read];
}

function chooser({ id, files, endings, required }) {
  const accept = endings.map((ending) => `.${ending}`).join();
  const node = element("input", { id, type: "file", multiple: true, accept, required: required && !files.length });
  return [[node, ...files.map((name) => element("small", {}, name))], () => node.files];
}

function drawInput(input, search, readers) {
  const { type, id, label, hint, required, error } = input;
  const draw = { radio_buttons: ticks, checkboxes: ticks, file_input: chooser }[type] ?? (type.endsWith("select") ? menu : box);
  const [nodes, read] = draw(input, search);
  readers.set(id, read);
  return element(
    "div",
    { className: "input", ...(draw === ticks && { role: "group", ariaLabel: label }) },
    element("label", { htmlFor: id }, label, !required && element("small", {}, ` ${words.optional}`)),
    ...nodes,
    hint && element("small", {}, hint),
    error && element("p", { className: "error", role: "alert" }, error),
  );
}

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
    part("parts", ...parts.map((one) => (one.type ? drawInput(one, search, readers) : drawWords(one, press)))),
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
