// The lines in the margin, from a payload to the steps that it reached.

import { fill, svg } from "./dom.js";

const EDGE = 30;
const HALF_A_HEADER = 18;
const LANES = 3;
const MAX_LINES = 200;

/** Each link is {from, to}: the item that holds a payload, and those that served it. */
export function drawLinks(canvas, links) {
  const top = canvas.getBoundingClientRect().top;
  const height = (node) => {
    const box = node.getClientRects()[0];
    // An item's header is sticky, so its place is taken from the item.
    return box ? box.top + Math.min(box.height / 2, HALF_A_HEADER) - top : null;
  };
  const lines = links.flatMap(({ from, to }, index) => {
    const start = height(from.querySelector(".k-payload, .k-selected") ?? from);
    const lane = 6 + 6 * (index % LANES);
    return start === null ? [] : to.map((target) => [start, lane, height(target)]);
  });
  fill(canvas, lines.slice(0, MAX_LINES).map(([start, lane, end]) => {
    const bend = Math.sign(end - start) * 8;
    const d = `M${EDGE} ${start}H${lane + 8}q-8 0 -8 ${bend}V${end - bend}q0 ${bend} 8 ${bend}H${EDGE - 5}`;
    return [
      svg("path", { d }),
      svg("polygon", { points: `${EDGE - 7},${end - 4} ${EDGE},${end} ${EDGE - 7},${end + 4}` }),
      svg("circle", { cx: EDGE, cy: start, r: 4 }),
    ];
  }));
}
