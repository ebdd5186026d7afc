// Dialogs, and the line that says what has just happened.

import { Refusal } from "./api.js";
import { button, byId, el, fill, notice } from "./dom.js";

let timer;

export function toast(text, { failed = false, undo, promote } = {}) {
  const node = fill(byId("toast"),
    el("span", text),
    undo && button("Undo", undo, { key: "u", kind: "link" }),
    promote && button("Promote it", promote, { key: "P", kind: "link" }));
  node.classList.toggle("failed", failed);
  clearTimeout(timer);
  timer = setTimeout(() => fill(node), failed || promote ? 12000 : 5000);
}

export function dialog(title, ...content) {
  const heading = el("h2", { id: "dialog-title" }, title);
  const node = el("dialog", { "aria-labelledby": "dialog-title", onclose: () => node.remove() }, el("div.stack", heading, content));
  document.body.append(node);
  node.showModal();
  return node;
}

/** Gives the value of the choice that was taken, or null. A choice is [text, value]; the last is the main one. */
export function choose(title, content, choices) {
  return new Promise((resolve) => {
    const take = (value) => () => {
      resolve(value);
      node.close();
    };
    const buttons = choices.map(([text, value], at) => button(text, take(value), { kind: at === choices.length - 1 ? "primary" : "" }));
    const node = dialog(title, content, el("footer", button("Cancel", take(null)), buttons));
    node.addEventListener("close", () => resolve(null));
    (node.querySelector("textarea") ?? buttons.at(-1)).focus();
  });
}

/** Gives whether `save` took the text. Until it does, the text is offered again, with what went wrong. */
export async function askText(title, label, verb, save) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    field.closest("dialog").querySelector(".primary").click();
  };
  const field = el("textarea", { rows: 4, onkeydown });
  let problem;
  while ((await choose(title, [problem, el("label", el("span.soft", label), field)], [[verb, true]])) && field.value.trim()) {
    try {
      await save(field.value);
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem = el("div", { role: "alert" }, notice("red", "Not saved", error.message));
    }
  }
  return false;
}
