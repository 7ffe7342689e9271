// The pages work without this. It suggests colleagues while a name is typed.

for (const input of document.querySelectorAll("input[data-people]")) {
  let pause;
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(() => suggest(input), 200);
  });
}

async function suggest(input) {
  const words = input.value.trim();
  if (!words) return;
  const answer = await fetch(`/console/people?${new URLSearchParams({ q: words })}`).catch(() => null);
  const names = answer?.ok ? await answer.json() : null;
  if (names && input.value.trim() === words) input.list.replaceChildren(...names.map((name) => new Option(name)));
}
