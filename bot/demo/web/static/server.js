// Talking to the demo, and what a tab remembers when it is reloaded.

import { words } from "./drawing.js";

const POLL_MILLISECONDS = 300;
const { demo } = document.body.dataset;
let wake = () => {};

export const recall = (key) => sessionStorage.getItem(`${demo} ${key}`) ?? "";
export const remember = (key, value) => sessionStorage.setItem(`${demo} ${key}`, value);

// Gives what went wrong, or "" if nothing did.
export async function act(person, action, details = {}) {
  const body = details instanceof FormData ? details : JSON.stringify(details);
  try {
    const address = `/people/${person}/${action}?lang=${document.documentElement.lang}`;
    const response = await fetch(address, { method: "POST", body });
    return response.ok ? "" : await response.text();
  } catch {
    return words.failed;
  } finally {
    wake();
  }
}

// The options that the bot offers for what was typed into a modal's menu.
export async function search(person, details) {
  try {
    return await (await fetch(`/people/${person}/search`, { method: "POST", body: JSON.stringify(details) })).json();
  } catch {
    return [];
  }
}

// One request at a time, so that an older state never overtakes a newer one.
export async function follow(onState, onReachable) {
  for (let known = ""; ; ) {
    let state = null;
    try {
      const response = await fetch(`/state?known=${known}`);
      if (response.status !== 204) state = await response.json();
      onReachable(true);
    } catch {
      onReachable(false);
    }
    if (state && state.demo !== demo) return location.reload();
    if (state) {
      known = state.revision;
      onState(state);
    }
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, POLL_MILLISECONDS);
    });
  }
}
