// Keeps the status page current. A page that is left open must not go on saying that all is well.

const EVERY_MILLISECONDS = 10_000;

async function fresh() {
  try {
    const response = await fetch(location.pathname, { signal: AbortSignal.timeout(EVERY_MILLISECONDS) });
    return new DOMParser().parseFromString(await response.text(), "text/html").getElementById("status");
  } catch {
    return null;
  }
}

async function update() {
  const next = await fresh();
  const shown = document.getElementById("status");
  document.getElementById("stale").hidden = next !== null;
  if (!next) return;
  const focused = shown.contains(document.activeElement) && document.activeElement.getAttribute("href");
  shown.replaceWith(next);
  if (focused) next.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

setInterval(() => document.hidden || update(), EVERY_MILLISECONDS);
document.addEventListener("visibilitychange", () => document.hidden || update());
