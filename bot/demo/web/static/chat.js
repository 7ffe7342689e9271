// One conversation. Only a message that has changed is drawn again.

import { drawCard } from "./card.js";
import { Composer } from "./composer.js";
import { drawContent, drawMessage, words } from "./drawing.js";
import { drawModal } from "./modal.js";
import { act, recall, remember, search } from "./server.js";

const NEAR_THE_END = 40;
const TOAST_MILLISECONDS = 5000;

export class Chat {
  #versions = [];
  #received = 0;
  #following = true;
  #scrolledTo = 0;
  #modal = null;
  #opener = null;
  #toasts = null;
  #toastTimer = null;

  constructor(root, pane) {
    this.root = root;
    this.pane = pane;
    this.id = root.dataset.chat;
    this.isGroup = "group" in root.dataset;
    this.log = root.querySelector(".log");
    this.picker = pane.root.querySelector(`[data-pick="${this.id}"]`);
    const form = root.querySelector(".composer");
    this.composer = form && new Composer(form, this.id, (text, files) => this.#say(text, files));
    this.log.onscroll = () => {
      // Only scrolling up stops the following: a picture that loads also moves the end away.
      const { scrollHeight, scrollTop, clientHeight } = this.log;
      const atTheEnd = scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
      this.#following = atTheEnd || (this.#following && scrollTop >= this.#scrolledTo);
      this.#scrolledTo = scrollTop;
    };
    this.log.addEventListener("load", () => this.#keepUp(), true);
    new ResizeObserver(() => this.#keepUp()).observe(this.log);
  }

  show(shown) {
    this.root.hidden = !shown;
    this.picker.ariaPressed = shown;
    if (this.isGroup && this.composer) {
      const { box } = this.composer;
      box.placeholder = box.ariaLabel = words.mention.replace("{name}", this.pane.person.root.dataset.name);
    }
    this.#keepUp();
    this.#markUnread();
  }

  update({ messages, modal, toasts }) {
    messages.forEach((message, position) => {
      if (this.#versions[position] !== message.version) this.#draw(message, position);
    });
    this.#received = messages.filter((message) => !message.own).length;
    this.#updateModal(modal);
    this.#updateToast(toasts);
    this.#keepUp();
    this.#markUnread();
  }

  #draw(message, position) {
    const press = (label, button, answers) => this.#click({ message: position, label, button, answers });
    const content = message.layout ? drawCard(message.layout, press) : drawContent(message, press);
    const drawn = drawMessage(message, this.root.dataset, content);
    const old = this.log.children[position];
    const hadFocus = old?.contains(document.activeElement);
    if (old) old.replaceWith(drawn);
    else this.log.append(drawn);
    if (hadFocus) drawn.focus({ preventScroll: true });
    // A form may open on a card far above the end, or be taller than the chat.
    if (old && drawn.querySelector("form")) {
      this.#following = false;
      const isTall = drawn.offsetHeight > this.log.clientHeight;
      this.log.scrollTop = drawn.offsetTop + (isTall ? 0 : drawn.offsetHeight - this.log.clientHeight);
    }
    this.#versions[position] = message.version;
  }

  // Those from before the page was loaded have had their time.
  #updateToast(toasts) {
    if (this.#toasts !== null && toasts.length > this.#toasts) {
      const toast = this.root.querySelector(".toast");
      toast.textContent = toasts.at(-1);
      clearTimeout(this.#toastTimer);
      this.#toastTimer = setTimeout(() => (toast.textContent = ""), TOAST_MILLISECONDS);
    }
    this.#toasts = toasts.length;
  }

  #updateModal(modal) {
    if (this.#modal?.id !== modal?.id) {
      const hadFocus = this.#modal?.node.contains(document.activeElement);
      this.#modal?.node.remove();
      this.#modal = null;
      for (const behind of this.root.children) behind.inert = Boolean(modal);
      if (modal) this.#openModal(modal);
      else if (hadFocus) (this.#opener?.isConnected ? this.#opener : this.log).focus({ preventScroll: true });
    }
    if (modal && modal.version !== this.#modal.version) this.#redrawModal(modal);
  }

  #openModal(modal) {
    const node = this.#drawModal(modal);
    this.root.append(node);
    // It may have been opened by a button in a group.
    if (this.pane.person === this) this.pane.pick(this);
    node.querySelector("textarea, input, select, button").focus();
  }

  #redrawModal(modal) {
    const old = this.#modal.node;
    const [{ scrollTop }, hadFocus] = [old.querySelector(".parts"), old.contains(document.activeElement)];
    const node = this.#drawModal(modal);
    old.replaceWith(node);
    node.querySelector(".parts").scrollTop = scrollTop;
    node.querySelector(".error")?.parentElement.scrollIntoView({ block: "nearest" });
    if (hadFocus) node.querySelector("form > .buttons button:last-child").focus({ preventScroll: true });
  }

  #drawModal(modal) {
    const node = drawModal(modal, {
      send: (data) => this.#act(this.id, "submit", data),
      search: (block, words) => search(this.id, { modal: modal.id, block, words }),
      dismiss: () => this.#act(this.id, "dismiss"),
    });
    this.#modal = { id: modal.id, version: modal.version, node };
    return node;
  }

  #say(text, files) {
    const form = new FormData();
    form.append("chat", this.id);
    form.append("text", text);
    for (const file of files) form.append("files", file);
    this.#following = true;
    return this.#act(this.isGroup ? this.pane.person.id : this.id, "say", form);
  }

  #click(details) {
    this.#opener = document.activeElement;
    this.#following = true;
    return this.#act(this.pane.person.id, "click", { chat: this.id, ...details });
  }

  async #act(person, action, details) {
    const problem = await act(person, action, details);
    (this.#modal?.node ?? this.root).querySelector(".problem").textContent = problem;
    return !problem;
  }

  #keepUp() {
    if (this.#following) this.log.scrollTop = this.log.scrollHeight;
  }

  #markUnread() {
    const key = `read ${this.id}`;
    if (!this.root.hidden && this.#received) remember(key, this.#received);
    const unread = this.#received - Number(recall(key));
    const badge = this.picker.querySelector(".badge");
    badge.hidden = unread <= 0;
    badge.firstElementChild.textContent = unread;
  }
}
