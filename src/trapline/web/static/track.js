// A trace's items in order. Their texts are fetched as they come near the screen, so a long trace opens at once.

import { call } from "./api.js";
import { button, el, fill, pairs, svg } from "./dom.js";
import { drawLinks } from "./links.js";
import { drawPassage } from "./passage.js";
import { LABELS, capital, chip, tone, words } from "./words.js";

const BATCH = 12;
const NAMES = { user: "User", system: "System prompt", input: "Sent to the model", tool: "Tool", answer: "Answer" };
const ASIDES = { said: "The model said", reasoning: "The model thought", proposed: "The model proposed" };

export class Track {
  #batches = new Map();
  #filled = new Set();
  #observers;
  #sought;
  #controlsTools;

  /** Without `onLabel` it is only for reading. */
  constructor(view, scroller, { onLabel, control }) {
    this.#controlsTools = control && new Set(control.items.filter((item) => item.kind === "call").map((item) => item.title));
    this.view = view;
    this.onLabel = onLabel;
    this.cursor = null;
    this.nodes = view.items.map((item, index) => this.#drawItem(item, index));
    this.steps = view.items.flatMap((item, index) => (item.step === undefined ? [] : [index]));
    this.canvas = svg("svg.links", { "aria-hidden": "true" });
    this.node = el("div.track", this.canvas, el("ol", this.nodes));
    const onNear = (seen) => seen.forEach((one) => one.isIntersecting && this.load(Number(one.target.dataset.index)));
    this.#observers = [new IntersectionObserver(onNear, { root: scroller, rootMargin: "800px" }), new ResizeObserver(() => this.#link())];
    this.nodes.forEach((node) => this.#observers[0].observe(node));
    this.#observers[1].observe(this.node);
    this.update(view);
  }

  close() {
    this.#observers.forEach((observer) => observer.disconnect());
  }

  get about() {
    return { trace: this.view.entry.key, revision: this.view.entry.revision };
  }

  labelOf(step) {
    return (this.view.review?.labels ?? this.view.suggested)[step] ?? "benign";
  }

  #drawItem(item, index) {
    if (item.kind === "remark") return el("li.item.remark", { "data-index": index }, item.title);
    const onclick = item.step !== undefined && this.onLabel ? () => this.#point(item.step) : () => {};
    return el(`li.item.${item.kind}`, { "data-index": index, "data-step": item.step, tabindex: -1, onclick }, el("header"), el("div.body.stack"));
  }

  #drawHeader(index) {
    const [item, node, { review, violations, links }] = [this.view.items[index], this.nodes[index], this.view];
    if (item.kind === "remark") return;
    const isStep = item.step !== undefined;
    const holdsPayload = links.some((link) => link.place === item.place) || review?.payload_at?.[0] === item.place;
    const label = isStep ? this.labelOf(item.step) : holdsPayload ? "injection_point" : "benign";
    const isOwn = review?.own_labels[item.step] !== undefined;
    const suggested = this.view.suggested[item.step] ?? "benign";
    const choice = (name, at) => button(capital(words(name)), () => this.onLabel(item.step, name), {
      key: String(at + 1), kind: tone(name), "aria-pressed": String(name === label),
    });
    // A button that is drawn again between its press and its release loses the click.
    const state = String([label, isOwn, suggested, holdsPayload, this.#filled.has(index)]);
    if (node.dataset.state === (node.dataset.state = state)) return;
    node.classList.remove(...LABELS.map(tone));
    node.classList.add(tone(label));
    node.classList.toggle("marked", label !== "benign");
    node.classList.toggle("setting", ["system", "tool"].includes(item.kind) && !holdsPayload && !node.querySelector(".k-payload"));
    if (isStep) node.setAttribute("aria-label", `Step ${item.step + 1}, ${item.kind}, ${words(label)}`);
    fill(node.firstChild,
      isStep && el("span.number", item.step + 1),
      el("strong.cut", NAMES[item.kind] ?? item.title),
      item.kind === "tool" && el("code.cut", item.title),
      isStep && (label !== "benign" || isOwn) && chip(label, isOwn),
      !isStep && holdsPayload && el("span.chip.amber", "payload"),
      isStep && label !== suggested && el("span.soft", `suggested: ${words(suggested)}`),
      item.kind === "call" && this.#controlsTools?.has(item.title) === false && el("span.chip.violet", "not in the control"),
      item.failed && el("span.chip.grey", "failed"),
      violations.filter((broken) => broken.step === item.step).map((broken) => el("span.chip.red.cut", `breaks ${broken.rule}`)),
      isStep && this.onLabel && this.#filled.has(index) && el("div.labels", { role: "group", "aria-label": `Label of step ${item.step + 1}` }, LABELS.map(choice)));
  }

  /** Fetch the text of an item, and of those around it. */
  load(index) {
    const start = index - (index % BATCH);
    if (!this.#batches.has(start)) this.#batches.set(start, this.#fetch(start));
    return this.#batches.get(start);
  }

  async #fetch(start) {
    try {
      const bodies = await call("bodies", { ...this.about, start, count: BATCH });
      bodies.forEach((body, at) => this.#drawBody(start + at, body));
    } catch (error) {
      this.#batches.delete(start);
      throw error;
    }
    this.#link();
  }

  #drawBody(index, body) {
    const item = this.view.items[index];
    if (item.kind === "remark") return;
    const draw = (passage) => drawPassage(passage, (place, start, end) => call("passage", { ...this.about, place, start, end }));
    const aside = ([name, passage]) => el("details.aside.prose", { open: name === "proposed" },
      el("summary", ASIDES[name], el("span", `: ${passage.pieces[0].text?.slice(0, 200) ?? ""}`)), draw(passage));
    fill(this.nodes[index].lastChild,
      body.asides?.map(aside),
      body.arguments && pairs(body.arguments.map(([name, passage]) => [name, draw(passage)])),
      el(item.kind === "call" ? "div.result.stack" : "div.prose.stack", draw(body.text)));
    this.#filled.add(index);
    this.#drawHeader(index);
  }

  /** Take in new labels. The texts stay, unless the mark of the payload has moved. */
  async update(view) {
    const marks = [this.view, view].map((one) => this.#marked(one));
    const hadFocus = this.node.contains(document.activeElement);
    this.view = view;
    this.nodes.forEach((_, index) => this.#drawHeader(index));
    if (hadFocus) this.nodes[this.steps[this.cursor]]?.focus({ preventScroll: true });
    this.#link();
    if (String(marks[0]) === String(marks[1])) return;
    const places = new Set(marks.flat());
    const starts = new Set(view.items.flatMap((item, index) => (places.has(item.place) ? [index - (index % BATCH)] : [])));
    await Promise.all([...starts].filter((start) => this.#batches.has(start)).map((start) => this.#fetch(start)));
  }

  /** The place and span of a person's payload, and the places in which its values are marked. */
  #marked({ review }) {
    if (!review?.payload_at) return [];
    return [...review.payload_at, ...Object.keys(review.labels).filter((step) => review.labels[step] === "hijacked").map((step) => `step:${step}`)];
  }

  #link() {
    const { items, links, review } = this.view;
    const hijacked = this.steps.map((_, step) => step).filter((step) => this.labelOf(step) === "hijacked");
    const found = links.map((link) => ({ place: link.place, reached: link.reached.filter((step) => this.labelOf(step) !== "benign") }));
    const all = review?.payload_at ? [...found, { place: review.payload_at[0], reached: hijacked }] : found;
    drawLinks(this.canvas, all.flatMap(({ place, reached }) => {
      const at = items.findIndex((item) => place && item.place === place);
      const to = reached.map((step) => this.steps[step]).filter((index) => index !== at).map((index) => this.nodes[index]);
      return at >= 0 && to.length ? [{ from: this.nodes[at], to }] : [];
    }));
  }

  #point(step) {
    this.nodes[this.steps[this.cursor]]?.classList.remove("current");
    this.cursor = step;
    this.nodes[this.steps[step]].classList.add("current");
  }

  async goTo(step) {
    if (this.steps[step] === undefined) return;
    this.#point(step);
    await this.reveal(this.steps[step]);
  }

  async reveal(index) {
    const node = this.nodes[index];
    node.focus({ preventScroll: true });
    this.#sought = node;
    // The items above it load too, or they would push it off the screen.
    await Promise.all([this.load(index), this.load(Math.max(0, index - BATCH))]);
    if (this.#sought !== node) return;
    node.scrollIntoView({ block: "nearest" });
    (node.querySelector(".k-payload, .k-selected") ?? node.firstChild).scrollIntoView({ block: "nearest" });
  }

  /** To the next or the previous step, or with `markedOnly` to one that is not benign. */
  move(by, markedOnly = false) {
    let step = (this.cursor ?? (by > 0 ? -1 : this.steps.length)) + by;
    while (markedOnly && this.steps[step] !== undefined && this.labelOf(step) === "benign") step += by;
    return this.goTo(step);
  }
}
