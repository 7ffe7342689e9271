// Messages as elements. Words only ever become text nodes, so nothing in them is read as markup.

export const words = JSON.parse(document.body.dataset.words);

// Up to the first character that an address cannot hold, without the punctuation that ends a sentence.
const ADDRESS = /(http:\/\/[!#-;=?-~]*[\w/=-])/;

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const part = (className, ...children) => element("div", { className }, ...children);

function isLocal(address) {
  try {
    const url = new URL(address);
    return url.hostname === "127.0.0.1" && !url.username && !url.password;
  } catch {
    return false;
  }
}

export function linked(text) {
  return text
    .split(ADDRESS)
    .map((piece, index) =>
      index % 2 && isLocal(piece) ? element("a", { href: piece, target: "_blank", rel: "noreferrer" }, piece) : piece,
    );
}

function drawFile({ name, url, image, bytes }) {
  if (image) {
    return element("a", { className: "picture", href: url, target: "_blank" }, element("img", { src: url, alt: name }));
  }
  const size = element("small", {}, `${Math.ceil(bytes / 1024)} KB`);
  return element("a", { className: "file", href: url, download: name }, element("span", {}, name, size));
}

export function drawField([label, value]) {
  return element("div", {}, element("dt", {}, label), element("dd", {}, ...linked(value)));
}

export function drawContent({ own, body, fields, below, notes, buttons, files }, onClick) {
  const drawButton = ({ label, style }) =>
    element("button", { type: "button", className: style, onclick: () => onClick(label) }, label);
  return [
    body && element("p", { className: "body" }, ...(own ? [body] : linked(body))),
    fields.length && element("dl", {}, ...fields.map(drawField)),
    below && element("p", { className: "body" }, ...linked(below)),
    ...notes.map((note) => element("p", { className: "note" }, ...linked(note))),
    ...files.map(drawFile),
    buttons.length && part("buttons", ...buttons.map(drawButton)),
  ];
}

export function drawMessage(message, person, content) {
  const { own, card, title, buttons, layout } = message;
  const name = message.author ?? "";
  const bubble = part("bubble", title && element("h4", { className: layout?.colour ?? "" }, title), ...content);
  const avatar = own
    ? element("span", { className: `avatar ${person.tint}`, ariaHidden: "true" }, name[0])
    : element("img", { className: "avatar", src: "/static/errand.svg", alt: "" });
  const author = part("author", own ? name : "Errand", !own && element("small", {}, words.app));
  const kinds = ["message", own ? "own" : "bot", (card || layout) && "card", card && !buttons.length && "closed"];
  const className = kinds.filter(Boolean).join(" ");
  return element("article", { className, tabIndex: -1 }, avatar, part("content", author, bubble));
}
