// Shows the trial chat beside the editor, so that using it leaves a half-filled panel as it is.

export function showChat(aside) {
  async function load(request) {
    aside.ariaBusy = "true";
    try {
      const response = await fetch(aside.dataset.chat, request);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const chat = page.querySelector(".trial");
      if (!chat) return request && location.assign(aside.dataset.chat);
      const news = request && page.querySelector("main > .banner[role=status]");
      if (news) chat.querySelector(".talk").replaceChildren(news);
      aside.replaceChildren(chat);
      chat.querySelector(".talk").scrollTop = chat.querySelector(".talk").scrollHeight;
      if (!request) return;
      // Saving a scenario may have begun the draft.
      document.querySelector(".page-head .row").replaceWith(page.querySelector(".page-head .row"));
      chat.querySelector("[name=say]").focus({ preventScroll: true });
    } finally {
      aside.ariaBusy = null;
    }
  }

  aside.addEventListener("submit", (event) => {
    event.preventDefault();
    if (aside.ariaBusy) return;
    load({ method: "POST", body: new URLSearchParams(new FormData(event.target, event.submitter)) });
  });
  load();
}
