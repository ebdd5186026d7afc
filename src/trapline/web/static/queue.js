// The list of traces. It never reorders by itself while someone reads it; it offers to.

import { Refusal, call, latest, session } from "./api.js";
import { button, byId, el, empty, fill } from "./dom.js";
import * as filters from "./filters.js";
import * as trace from "./trace.js";
import { chip, count, number } from "./words.js";

const PAGE = 60;
const MOST = 1000;
const newest = latest();
let filter, listing, facets, currentKey;
let rows = [];
/** The members of each campaign that is unfolded. */
let unfolded = new Map();

export const wanted = () => filter;
export const clock = () => listing.clock;
const position = () => rows.findIndex((row) => row.entry.key === currentKey);
const isGroup = (row) => row.size > 1;
const headOf = (campaign) => rows.find((row) => isGroup(row) && row.entry.campaign === campaign);

async function upTo(size, request) {
  const found = await call("queue", { ...request, limit: Math.min(size, MOST) });
  while (found.rows.length < Math.min(size, found.row_count)) {
    const next = await call("queue", { ...request, offset: found.rows.length, limit: Math.min(size - found.rows.length, MOST) });
    if (!next.rows.length) break;
    found.rows.push(...next.rows);
  }
  return found;
}

const members = (campaign, size) => upTo(size, { filter: { ...filter, campaign }, grouped: false });

/** Returns false if a later load has overtaken this one. */
async function load(size = Math.max(PAGE, listing?.rows.length ?? 0)) {
  const groups = [...unfolded].map(async ([campaign, found]) => [campaign, await members(campaign, Math.max(PAGE, found.rows.length))]);
  const answer = await newest(Promise.all([upTo(size, { filter }), Promise.all(groups)]));
  if (!answer) return false;
  [listing, unfolded] = [answer[0], new Map(answer[1])];
  draw();
  return true;
}

export async function start({ state, key, isReload } = {}) {
  filters.update((facets = await call("facets")));
  filters.reset(state);
  if (isReload) filters.restore();
  await restart(key);
}

export async function restart(key) {
  filter = filters.current();
  unfolded.clear();
  if (!(await load(PAGE))) return;
  byId("queue").scrollTop = 0;
  const orFirst = (error) => (key && error instanceof Refusal ? select(rows[0]?.entry.key) : Promise.reject(error));
  await select(key ?? rows[0]?.entry.key).catch(orFirst);
}

export async function reload(key = currentKey) {
  if (await load()) await select(key ?? rows[0]?.entry.key);
}

/** After a verdict: on through a campaign that is folded, or else to the row that came next. */
export async function advance({ pastGroup = false } = {}) {
  const at = position();
  const { entry } = rows[at] ?? {};
  const staysIn = !pastGroup && entry && isGroup(rows[at]) && !unfolded.has(entry.campaign) && entry.campaign;
  const next = rows.slice(at + 1).find((row) => !pastGroup || row.entry.campaign !== entry?.campaign)?.entry.key;
  if (!(await load())) return;
  const row =
    rows.find((row) => staysIn && row.entry.campaign === staysIn && row.entry.key !== entry.key) ??
    rows.find((row) => row.entry.key === next) ??
    rows[Math.max(0, Math.min(at, rows.length - 1))];
  await select(row?.entry.key);
}

export async function move(by) {
  if (position() + by >= rows.length) await showMore();
  const row = rows[Math.max(0, position() + by)];
  if (row && row.entry.key !== currentKey) await select(row.entry.key);
}

const showMore = () => listing.rows.length < listing.row_count && load(listing.rows.length + PAGE);

export async function toggle(campaign = rows[position()]?.entry.campaign) {
  const head = headOf(campaign);
  if (!head) return;
  if (!unfolded.delete(campaign)) unfolded.set(campaign, await members(campaign, PAGE));
  draw();
  if (position() < 0) await select(head.entry.key);
}

function lookInAll() {
  filters.widen();
  return restart();
}

async function select(key) {
  currentKey = key;
  highlight()?.scrollIntoView({ block: "nearest" });
  if (key) return trace.open(key);
  const clear = button("Clear the filters", () => start());
  const widen = filter.state !== "all" && button("Look in all traces, reviewed or not", lookInAll, { kind: "primary" });
  if (filters.isNarrowed()) trace.close(empty("Nothing fits", "No trace fits this search and these filters.", el("div.line", widen, clear)));
  else if (!facets.total) trace.close(empty("No traces yet", "They appear here as they come."));
  else if (filter.state === "open") trace.close(empty("All reviewed", "Every trace here has a verdict."));
  else trace.close(empty("Nothing is waiting", "No trace is in this state.", clear));
}

function highlight() {
  byId("queue").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const node = rows[position()]?.node;
  node?.setAttribute("aria-current", "true");
  if (byId("queue").contains(document.activeElement)) node?.focus();
  return node;
}

function drawRow(row, isMember) {
  const { entry } = row;
  const name = session.isRun && isGroup(row) ? entry.campaign : entry.id;
  row.node = el("button.row", { type: "button", onclick: () => select(entry.key) },
    el("span.line",
      entry.ruling ? chip(entry.ruling, true) : chip(entry.verdict),
      entry.outdated && el("span.chip.amber", "changed"),
      entry.promoted && el("span.chip.grey", "promoted"),
      el("span.cut.soft.mono", { title: name }, name),
      !isGroup(row) && !session.isRun && entry.score > 0 && el("span.push.soft", { title: "Score" }, entry.score.toFixed(2))),
    el("span.headline", entry.headline || "(no text)"));
  rows.push(row);
  if (!isGroup(row)) return el(isMember ? "li.member" : "li", row.node);
  const found = unfolded.get(entry.campaign);
  const title = `The campaign ${entry.campaign}: traces whose payloads are nearly the same`;
  const expand = button(`${number(row.size)} alike`, () => toggle(entry.campaign), { kind: "expand", title, "aria-expanded": String(!!found) });
  const further = async () => {
    unfolded.set(entry.campaign, await members(entry.campaign, found.rows.length + PAGE));
    draw();
  };
  return [
    el("li.head", row.node, expand),
    found?.rows.filter((member) => member.entry.key !== entry.key).map((member) => drawRow(member, true)),
    found && found.rows.length < found.row_count && el("li.member", button("More of this campaign", further, { kind: "quiet.more" })),
  ];
}

function draw() {
  const hadFocus = byId("queue").contains(document.activeElement);
  rows = [];
  const more = listing.rows.length < listing.row_count && el("li", button("Show more", showMore, { kind: "quiet.more" }));
  fill(byId("queue"), listing.rows.map((row) => drawRow(row, false)), more);
  const node = highlight();
  if (hadFocus) node?.focus({ preventScroll: true });
  drawTally();
}

function drawTally() {
  const parts = [
    el("span", count(listing.trace_count, "trace"), listing.row_count < listing.trace_count && ` in ${count(listing.row_count, "row")}`),
    listing.unread > 0 && el("span.chip.amber", `${number(listing.unread)} not searched yet`),
    facets.clock > listing.clock && button("New traces: show", () => reload(), { kind: "link.push" }),
  ];
  if (byId("tally").textContent !== el("div", parts).textContent) fill(byId("tally"), parts);
}

export async function poll() {
  if (!listing) return;
  filters.update((facets = await call("facets")));
  if (!rows.length && (listing.unread || facets.clock > listing.clock)) await reload();
  else if (listing.unread) await load();
  else drawTally();
}

/** How many traces of a campaign fit the filter. */
export function alike(campaign) {
  const head = campaign && headOf(campaign);
  return head ? head.size : 0;
}
