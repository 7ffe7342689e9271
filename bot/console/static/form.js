// The form works without this. It adds totals and searches that follow the typing, and spares a useless upload.
"use strict";

const form = document.getElementById("form");
const newest = new Map();

// The page as the server would draw it now, or null if a later request for the same purpose has overtaken this one.
async function redrawn(purpose, extra = {}) {
  const entries = [...new FormData(form)].filter(([, value]) => typeof value === "string");
  const body = new URLSearchParams([...entries, ...Object.entries(extra)]);
  newest.set(purpose, body);
  const html = await fetch(location.href, { method: "POST", body }).then((answer) => answer.text(), () => "");
  return newest.get(purpose) === body ? new DOMParser().parseFromString(html, "text/html") : null;
}

async function workOut() {
  const outputs = form.querySelectorAll("output");
  const page = outputs.length ? await redrawn("totals") : null;
  for (const output of page ? outputs : []) {
    output.textContent = page.getElementById(output.id)?.textContent ?? "—";
  }
}

async function search(box) {
  const path = box.name.replace(/:words$/, "");
  const matches = document.getElementById(`matches-${path}`);
  const page = await redrawn(path, { ":search": path });
  if (!page) return;
  matches.replaceChildren(...((box.value.trim() && page.getElementById(matches.id)?.children) || []));
  for (const button of matches.querySelectorAll("button")) {
    button.hidden = false;
    button.addEventListener("click", () => {
      choose(path, button.value, button.textContent);
      box.value = "";
      matches.replaceChildren();
      workOut();
    });
  }
}

function choose(path, value, text) {
  const chooser = document.getElementById(`in-${path}`);
  const known = [...chooser.querySelectorAll("option, input")].find((one) => one.value === value);
  if (chooser.tagName === "SELECT") {
    if (!known) chooser.add(new Option(text, value));
    chooser.value = value;
  } else if (known) {
    known.checked = true;
  } else {
    const label = Object.assign(document.createElement("label"), { className: "tick" });
    label.append(Object.assign(document.createElement("input"), { type: "checkbox", name: path, value, checked: true }), text);
    chooser.prepend(label);
  }
}

function checkFiles(input) {
  const { files, bytes, limits } = input.dataset;
  const isTooMuch = input.files.length > files || [...input.files].some((file) => file.size > bytes);
  input.setCustomValidity(isTooMuch ? limits : "");
  input.reportValidity();
}

let pause;
form.addEventListener("input", ({ target }) => {
  if (target.type === "file") return checkFiles(target);
  // Words take the place of a picker, so a later pick must take the place of the words.
  const words = target.type !== "checkbox" && form.elements[`${target.name.replace(/:end$/, "")}:words`];
  if (words) words.value = "";
  clearTimeout(pause);
  pause = setTimeout(() => {
    if (target.type === "search") search(target);
    workOut();
  }, 300);
});

// On a phone, Enter is how people put the keyboard away.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing && event.target.tagName === "INPUT" && event.target.type !== "file") {
    event.preventDefault();
    event.target.blur();
  }
});

// An upload takes a while, and a second tap would begin it again. A post that was stopped can be made anew.
form.addEventListener("submit", (event) => {
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 10_000);
});
