// Conveniences for the designer. Every page works without them.
import { showChat } from "./designer-chat.js";
import { followConditions } from "./designer-conditions.js";
import { followGrid } from "./designer-grid.js";
import { showPreview } from "./designer-preview.js";
import { followProbe, loadLater } from "./designer-probe.js";

document.querySelectorAll("[data-conditions]").forEach(followConditions);
document.querySelectorAll("[data-grid]").forEach(followGrid);
document.querySelectorAll("[data-probe]").forEach(followProbe);
document.querySelectorAll("[data-later]").forEach(loadLater);
document.querySelectorAll("aside[data-chat]").forEach(showChat);
document.querySelectorAll("aside[data-preview]").forEach(showPreview);
document.querySelector(".invalid :is(input:not([type=hidden]), select, textarea)")?.focus();

for (const control of document.querySelectorAll("[data-chooses]")) {
  control.addEventListener("input", () => (control.form.elements.when.value = control.dataset.chooses));
}

// On a phone the diagram is wider than the page, and its middle matters most.
for (const graph of document.querySelectorAll(".graph")) {
  graph.scrollLeft = (graph.scrollWidth - graph.clientWidth) / 2;
}

// Saving checks the whole workspace, which takes a moment. A second click would add the same thing twice.
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
});
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));
