// The controls of a Slack modal or a Feishu card, with the browser's own pickers.

import { element, part, words } from "./drawing.js";

const TYPES = { number_input: "number", datepicker: "date", timepicker: "time" };
let drawn = 0;

// Each of these gives its nodes, and a function that reads its answer.

function box({ type, id, value, required, multiline, placeholder = "" }) {
  const node = multiline
    ? element("textarea", { id, value, required, placeholder, rows: 3 })
    : element("input", { id, type: TYPES[type] ?? "text", step: type === "number_input" ? "any" : "", value, required, placeholder });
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
    const choices = offered.map(({ value, label }) => new Option(label, value, false, selected.includes(value)));
    node.replaceChildren(...(multiple ? [] : [new Option("", "")]), ...choices);
  };
  offer(options, chosen);
  if (!type.includes("external")) return [[node], read];
  const query = element("input", { type: "search", placeholder: words.search, ariaLabel: `${words.search}: ${label}` });
  query.onfocus = query.oninput = node.onfocus = async () => {
    const typed = query.value;
    const found = await search(typed);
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

// Adds to `readers` the function that reads its answer.
export function drawInput(input, readers, search) {
  const { type, label, hint, required, error } = input;
  // Several forms may be open, with the same names in them.
  const id = `input${++drawn}`;
  const draw = { radio_buttons: ticks, checkboxes: ticks, file_input: chooser }[type] ?? (type.endsWith("select") ? menu : box);
  const [nodes, read] = draw({ ...input, id }, (typed) => search(input.id, typed));
  readers.set(input.id, read);
  return element(
    "div",
    { className: "input", ...(draw === ticks && { role: "group", ariaLabel: label }) },
    element("label", { htmlFor: id }, label, !required && element("small", {}, ` ${words.optional}`)),
    ...nodes,
    hint && element("small", {}, hint),
    error && element("p", { className: "error", role: "alert" }, error),
  );
}
