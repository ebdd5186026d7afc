// Talking to the server.

export const session = { source: "", isRun: false, onLockedOut: () => {} };

export class Refusal extends Error {
  constructor({ error, needs, isUnanswered = false }) {
    super(error);
    Object.assign(this, { needs, isUnanswered });
  }
}

/** The answer came after the reviewer had moved to another inbox or run. It has a message if it was a refusal. */
export class Overtaken extends Error {}

async function post(name, body) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${localStorage.getItem("token")}` };
  // Under "no-referrer", a browser may send the Origin "null", which the server refuses.
  const request = { method: "POST", headers, body: JSON.stringify(body), referrerPolicy: "same-origin" };
  try {
    const response = await fetch(`api/${name}`, request);
    return [response.status, await response.json()];
  } catch {
    throw new Refusal({ error: "The server does not answer. Is `trapline review` still running?", isUnanswered: true });
  }
}

export async function call(name, body = {}) {
  const { source } = session;
  const [status, answer] = await post(name, { source, ...body });
  if (source !== session.source) throw new Overtaken(status === 200 ? "" : answer.error);
  if (status === 401) session.onLockedOut();
  if (status !== 200) throw new Refusal(answer);
  return answer;
}

/** Trade the link's ticket for the token. Whatever the browser's history keeps of the link is then worthless. */
export async function enter() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (!ticket) return;
  history.replaceState(null, "", location.pathname);
  const [status, answer] = await post("enter", { ticket });
  if (status === 200) localStorage.setItem("token", answer.token);
}

/** For requests of which only the last matters: an earlier one gives null. */
export function latest() {
  let turn = 0;
  return async (promise) => {
    const mine = ++turn;
    const answer = await promise;
    return mine === turn ? answer : null;
  };
}

/** Calibration and audits are drawn on the same sheet. */
export const forSheet = latest();
