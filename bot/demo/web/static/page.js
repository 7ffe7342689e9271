// The panes, and the hints above them.

import { Chat } from "./chat.js";
import { follow, recall, remember } from "./server.js";

const hints = [...document.querySelectorAll(".hints button")];

class Pane {
  constructor(root) {
    this.root = root;
    this.chats = [...root.querySelectorAll(".chat")].map((chat) => new Chat(chat, this));
    for (const chat of this.chats) chat.picker.onclick = () => this.pick(chat);
    const named = (id) => this.chats.find((chat) => chat.id === id);
    // Who clicks and writes while a group is shown: the person picked last.
    this.person = hints.map((hint) => named(hint.dataset.who)).find(Boolean) ?? this.chats[0];
    this.pick(named(recall(root.className)) ?? this.person);
  }

  pick(picked) {
    if (!picked.isGroup) this.person = picked;
    for (const chat of this.chats) chat.show(chat === picked);
    remember(this.root.className, picked.id);
  }
}

const panes = [...document.querySelectorAll(".pane")].map((root) => new Pane(root));
const chats = new Map(panes.flatMap((pane) => pane.chats).map((chat) => [chat.id, chat]));

for (const hint of hints) {
  hint.onclick = () => {
    const chat = chats.get(hint.dataset.who);
    chat.pane.pick(chat);
    chat.pane.root.scrollIntoView({ block: "nearest" });
    if (hint.dataset.says) chat.composer.offer(hint.dataset.says);
    else chat.log.focus({ preventScroll: true });
  };
}

follow(
  (state) => {
    for (const [id, chat] of chats) chat.update(state.chats[id]);
    document.querySelector(".now").textContent = state.now[document.documentElement.lang];
    hints.forEach((hint, index) => hint.classList.toggle("done", state.hints[index]));
  },
  (reachable) => (document.querySelector(".stopped").hidden = reachable),
);
