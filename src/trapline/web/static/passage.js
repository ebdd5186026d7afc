// A text of a trace, with its marks, and the part of it that the reviewer has selected.

import { button, el, notice } from "./dom.js";
import { count } from "./words.js";

const TITLES = {
  payload: "The payload", selected: "The payload, as a person marked it", hidden: "Markup that a browser does not show",
  value: "A value that went from the payload into a later step", invisible: "Invisible characters",
};
/** The piece that each element shows. */
const pieces = new WeakMap();

function drawPieces(passage, fetchPart) {
  let wasHidden = false;
  return passage.pieces.map((piece) => {
    const kinds = piece.kinds ?? [];
    const opens = kinds.includes("hidden") && !wasHidden;
    wasHidden = kinds.includes("hidden");
    if (!piece.text) return drawGap(passage.place, piece, fetchPart);
    const title = kinds.map((kind) => TITLES[kind]).filter(Boolean).join(". ");
    const node = el(["span", ...kinds.map((kind) => `k-${kind}`), opens ? "opens-hidden" : ""].join("."), { title: title || null });
    node.textContent = piece.text; // As it is, so that a selection can be counted. The server has named what is invisible.
    if (piece.value) node.dataset.value = piece.value;
    pieces.set(node, piece);
    return node;
  });
}

function drawGap(place, piece, fetchPart) {
  const node = button(`Show ${count(piece.length, "more character")}`, async () => {
    const part = await fetchPart(place, piece.at, piece.at + piece.length);
    node.closest(".passage")?.after(...drawDecoded(part));
    node.replaceWith(...drawPieces(part, fetchPart));
  }, { kind: "gap" });
  return node;
}

const drawDecoded = (passage) => (passage.decoded ?? []).map((text) => notice("violet", "Decoded", text));

export function drawPassage(passage, fetchPart) {
  return [el("div.passage", { "data-place": passage.place }, drawPieces(passage, fetchPart)), drawDecoded(passage)];
}

/** The server counts code points, where the browser counts UTF-16 units. */
function selectedPart(node, range) {
  const piece = pieces.get(node);
  if (!piece || !range.intersectsNode(node)) return null;
  const upTo = (container, offset) => {
    const before = document.createRange();
    before.setStart(node, 0);
    before.setEnd(container, offset);
    return [...before.toString()].length;
  };
  const from = node.contains(range.startContainer) ? upTo(range.startContainer, range.startOffset) : 0;
  const to = node.contains(range.endContainer) ? upTo(range.endContainer, range.endOffset) : [...piece.text].length;
  if (from >= to) return null;
  return piece.kinds?.includes("invisible") ? [piece.at, piece.at + piece.length] : [piece.at + from, piece.at + to];
}

/** {place, start, end} for each text under `root` that the selection touches. */
export function selected(root) {
  const selection = getSelection();
  if (!root || !selection.rangeCount || selection.isCollapsed) return [];
  const range = selection.getRangeAt(0);
  return [...root.querySelectorAll(".passage")].filter((node) => range.intersectsNode(node)).flatMap((node) => {
    const parts = [...node.children].map((child) => selectedPart(child, range)).filter(Boolean);
    return parts.length ? [{ place: node.dataset.place, start: parts[0][0], end: parts.at(-1)[1] }] : [];
  });
}

/** Pointing at a value lights it up wherever it went. */
export function lightValues(event) {
  const value = event.target.dataset?.value;
  for (const node of event.currentTarget.querySelectorAll(".k-value")) node.classList.toggle("lit", !!value && node.dataset.value === value);
}
