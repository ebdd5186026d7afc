// Building elements. A string only ever becomes a text node, with its invisible characters spelled out.

const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const RUN = new RegExp(`(?:${INVISIBLE.source}){5,}`, "gu");

export const byId = (id) => document.getElementById(id);

export function visible(text) {
  const named = (char) => `\u27e8U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}\u27e9`;
  const counted = (run) => `\u27e8${[...run].length} invisible characters\u27e9`;
  return String(text).replaceAll("\r\n", "\n").replace(RUN, counted).replace(INVISIBLE, named);
}

/** Children that are false, null, undefined or empty are left out. */
export function fill(node, ...children) {
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  node.replaceChildren(...kept.map((child) => (child instanceof Node ? child : visible(child))));
  return node;
}

function build(node, classes, children) {
  if (classes.length) node.setAttribute("class", classes.join(" "));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : visible(value));
  }
  return fill(node, children);
}

/** el("p.soft", {title: "..."}, "text", child). The attributes are optional. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElement(tag), classes.filter(Boolean), children);
}

export function svg(name, ...children) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

export function button(text, onclick, { key, kind = "", ...attributes } = {}) {
  const shortcut = key && (/[A-Z]/.test(key) ? `Shift+${key}` : key);
  const hint = key && el("kbd", { "aria-hidden": "true" }, key);
  return el(`button.${kind}`, { type: "button", onclick, "aria-keyshortcuts": shortcut, ...attributes }, text, hint);
}

export const notice = (tone, title, ...text) => el(`div.notice.${tone}`, title && el("strong", title), title && " ", text);
export const pairs = (list) => el("dl.pairs", list.map(([name, value]) => [el("dt", name), el("dd", [value])]));
export const empty = (title, text, ...more) => el("div.empty", el("h2", title), el("p", text), more);
