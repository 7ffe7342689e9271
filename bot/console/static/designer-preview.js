// Shows a report's preview beside the editor, so that a slow source holds up no page.

export function showPreview(aside) {
  const address = new URL(aside.dataset.preview, location);
  const key = `period ${address.pathname}`;

  async function load(period) {
    aside.ariaBusy = "true";
    try {
      const response = await fetch(`${address}&${period}`);
      const preview = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".preview");
      if (preview) aside.replaceChildren(preview);
      // The chosen days hold for the next page too, so that an edit is seen on the same data.
      sessionStorage.setItem(key, response.ok ? period : "");
    } finally {
      aside.ariaBusy = null;
    }
  }

  aside.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (aside.ariaBusy) return;
    await load(new URLSearchParams(new FormData(event.target)).toString());
    aside.querySelector("button")?.focus({ preventScroll: true });
  });
  load(sessionStorage.getItem(key) ?? "");
}
