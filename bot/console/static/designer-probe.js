// Fills a part of the page from the server, so that a half-filled panel beside it stays as it is.

async function partOf(address, selector, request) {
  const response = await fetch(address, request);
  return new DOMParser().parseFromString(await response.text(), "text/html").querySelector(selector);
}

export async function loadLater(section) {
  const part = await partOf(section.dataset.later, `#${section.id}`);
  if (part) section.replaceWith(part);
}

export function followProbe(section) {
  const form = section.querySelector("form");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const request = { method: "POST", body: new URLSearchParams(new FormData(form)) };
    const part = await partOf(form.getAttribute("action"), "[data-probe]", request).catch(() => null);
    form.ariaBusy = null;
    if (!part) return form.submit();
    for (const selector of [".outcomes", "#tried-about"]) {
      section.querySelector(selector).replaceChildren(...part.querySelector(selector).childNodes);
    }
  });
}
