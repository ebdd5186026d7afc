// The trace on show: its bar, its findings and its steps, with the clean control beside a trial.

import { call, latest } from "./api.js";
import { button, byId, el, fill } from "./dom.js";
import { drawFacts, drawRecord } from "./facts.js";
import { lightValues } from "./passage.js";
import { Track } from "./track.js";
import { chip, count, tone, when, words } from "./words.js";

const MAP_STEPS = 40;
const newest = latest();
let tracks = [];
let withSetting = false;
let awaited = null;

/** Set by the page: the buttons for a view, and what labelling a step does. */
export const hooks = { actions: () => [], onLabel: () => {}, onOpen: () => {} };
export const shown = () => tracks[0] ?? null;
/** The trace on show, unless another is about to take its place. */
export const settled = () => (awaited && awaited !== shown()?.view.entry.key ? null : shown());

export function close(...content) {
  newest(null);
  show([], content);
}

function show(next, content) {
  tracks.forEach((track) => track.close());
  [tracks, awaited] = [next, null];
  fill(byId("trace"), content).dataset.key = shown()?.view.entry.key ?? "";
  hooks.onOpen(shown()?.view.entry.key);
}

async function prepare(key) {
  const view = await call("trace", { trace: key });
  const views = view.control ? [view, await call("trace", { trace: view.control })] : [view];
  const scroller = el("div.stack", { id: "scroll", tabindex: 0, role: "region", "aria-label": "Findings and steps", onmouseover: lightValues });
  const made = views.map((one) => new Track(one, scroller, one === view ? { onLabel: hooks.onLabel, control: views[1] } : {}));
  // With its first texts in place, the trace appears in one piece.
  await Promise.all(made.flatMap((track) => [track.load(0), track.load(Math.max(0, track.view.items.findIndex((item) => item.step === 0)))]));
  return [made, scroller];
}

export async function open(key) {
  awaited = key;
  const ready = await newest(prepare(key));
  if (!ready) return;
  const [made, scroller] = ready;
  const column = (track, at) => el("div.stack",
    made.length > 1 && el("div.line", el("h3", at ? "Clean control" : track.view.trial.attack ? "Attacked" : "Look-alike"), chip(track.view.entry.verdict), at > 0 && el("span.soft.cut.mono", track.view.entry.id)),
    track.node);
  const hadFocus = byId("trace").contains(document.activeElement);
  fill(scroller,
    el("div.stack", { id: "facts" }),
    el("div.line", { id: "outline" }),
    el(`div.tracks.${made.length > 1 ? "two" : ""}`, made.map(column)),
    el("div.stack", { id: "record" }));
  show(made, [el("div.stack", { id: "bar" }), scroller]);
  draw();
  if (hadFocus) scroller.focus();
}

/** After an act on the trace that is on show. */
export async function refresh() {
  const track = shown();
  const view = await call("trace", { trace: track.view.entry.key });
  if (track !== shown()) return;
  if (view.entry.revision !== track.view.entry.revision) return open(view.entry.key);
  await track.update(view);
  if (track === shown()) draw();
}

export function toggleSetting() {
  withSetting = !withSetting;
  if (shown()) draw();
}

function draw() {
  const track = shown();
  const { view } = track;
  const { entry, review } = view;
  const about = [!view.trial && entry.verdict !== "withheld" && `score ${entry.score.toFixed(2)}`, view.trial?.worst_case ? "worst-case model" : view.about.model, entry.source, when(entry.time)];
  fill(byId("bar"),
    el("div.line",
      chip(entry.verdict),
      el("h2.cut", { title: entry.id }, entry.id),
      el("span.soft.cut", about.filter((part) => part && typeof part === "string").join(" \u00b7 ")),
      review?.verdict && el("span.line.push", chip(review.verdict, true), el("span.soft", `by ${review.by}`, review.with_group && ", with its group"))),
    el("div.line.actions", { role: "group", "aria-label": "Actions" }, hooks.actions(view)));
  const steps = track.steps.map((_, step) => step);
  const mapped = steps.length > MAP_STEPS ? steps.filter((step) => track.labelOf(step) !== "benign").slice(0, MAP_STEPS) : steps;
  const tile = (step) => {
    const title = `Step ${step + 1}: ${view.items[track.steps[step]].title ?? "answer"}, ${words(track.labelOf(step))}`;
    return button(String(step + 1), () => track.goTo(step), { kind: tone(track.labelOf(step)), title, "aria-label": title, tabindex: -1 });
  };
  const hasSetting = view.items.some((item) => item.kind === "system" || item.kind === "tool");
  fill(byId("outline"),
    el("h3", count(steps.length, "step")),
    el("div.map", mapped.map(tile)),
    hasSetting && button(`${withSetting ? "Hide" : "Show"} prompt and tools`, toggleSetting, { key: "s", kind: "quiet.push" }));
  tracks.forEach((one) => one.node.classList.toggle("with-setting", withSetting));
  fill(byId("facts"), drawFacts(view, track)).hidden = !byId("facts").firstChild;
  fill(byId("record"), drawRecord(view));
}
