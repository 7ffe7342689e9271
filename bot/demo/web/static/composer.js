// Where a person writes. Updates never touch it, so a draft and its focus outlast them.

import { element, words } from "./drawing.js";
import { recall, remember } from "./server.js";

export class Composer {
  #files = [];

  constructor(form, person, send) {
    this.form = form;
    this.person = person;
    this.send = send;
    this.box = form.querySelector("textarea");
    this.box.value = recall(`draft ${person}`);
    this.box.oninput = () => remember(`draft ${person}`, this.box.value);
    this.box.onkeydown = (event) => {
      // Enter also picks a word in a Chinese input method, which Safari reports only by this key code.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      form.requestSubmit();
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    const chooser = form.querySelector("[type=file]");
    form.querySelector(".attach").onclick = () => chooser.click();
    chooser.onchange = () => {
      this.#attach([...this.#files, ...chooser.files]);
      chooser.value = "";
    };
    for (const suggestion of form.querySelectorAll(".suggestions button")) {
      suggestion.onclick = () => send(suggestion.textContent, []);
    }
  }

  offer(text) {
    if (!this.box.value) this.#write(text);
    this.box.focus();
  }

  async #submit() {
    const [text, files] = [this.box.value, this.#files];
    if (!text.trim() && !files.length) return;
    this.#write("");
    this.#attach([]);
    const sent = await this.send(text, files);
    if (!sent && !this.box.value && !this.#files.length) {
      this.#write(text);
      this.#attach(files);
    }
  }

  #write(text) {
    this.box.value = text;
    remember(`draft ${this.person}`, text);
  }

  #attach(files) {
    this.#files = files;
    const chip = (file) => {
      const onclick = () => {
        this.#attach(files.filter((other) => other !== file));
        this.box.focus();
      };
      const ariaLabel = `${words.remove} ${file.name}`;
      return element("button", { type: "button", ariaLabel, onclick }, `${file.name} ×`);
    };
    this.form.querySelector(".attached").replaceChildren(...files.map(chip));
  }
}
