// A page's line to its table. Requests go one at a time, and a change names the revision that it was meant for.

import { api } from "./api.js";

const PATIENCE = 15_000; // milliseconds. Giving up is safe: the next look shows whether the change was made

/** `onChange()` is called whenever `state` or `trouble` has changed. */
export function connection(signal, id, state, onChange) {
  let [queue, waiting, era] = [Promise.resolve(), 0, 0]; // the era rises with each move that is not the user's
  const call = (path, body, method) => api(`tables/${id}${path}`, body, method, AbortSignal.timeout(PATIENCE));

  function update(changes) {
    const changed = Object.keys(changes).some((name) => JSON.stringify(changes[name]) !== JSON.stringify(line[name]));
    Object.assign(line, changes, { heardAt: performance.now() });
    if (changed && !signal.aborted) onChange();
  }

  function receive({ stale, ...next }, own = false) {
    if (next.revision !== line.state.revision && (stale || !own)) era += 1;
    update({ state: next, trouble: null });
  }

  /** The table is `gone`, or the server is `lost` and worth asking again, or else it has said what is wrong. */
  function fail({ status, message }) {
    era += 1;
    update({ trouble: { message, gone: status === 404, lost: !status } });
  }

  const refresh = () => call("").then(receive, fail);

  function enqueue(work) {
    waiting += 1;
    const done = queue.then(() => (signal.aborted || line.trouble?.gone ? null : work())).finally(() => (waiting -= 1));
    queue = done.catch(() => {});
    return done;
  }

  /** Resolves to null, or to why nothing changed: { stale }, { lost }, or a refusal with its `code`. */
  async function attempt(path, body, method, own) {
    const { revision } = line.state;
    try {
      const answer = await call(path, body, method);
      receive(answer, own);
      return answer.stale ? { stale: true } : null;
    } catch (error) {
      if (error.status && !error.code) return fail(error);
      if (!error.status || ["wait", "over"].includes(error.code)) await refresh();
      return error.code ? error : !line.trouble && line.state.revision === revision ? { lost: true } : null;
    }
  }

  const line = {
    state,
    trouble: null,
    heardAt: performance.now(),
    isBusy: () => waiting > 0,
    look: () => enqueue(refresh),
    /** A change to the game. It is dropped if, before its turn in the queue, a move came that the user had not seen. */
    change(path, body, own = true) {
      const meant = era;
      return enqueue(() => (meant === era && line.state.running ? attempt(path, { ...body, revision: line.state.revision }, "POST", own) : null));
    },
    /** A change that holds in any position, such as a pause. */
    set: (path, body, method) => enqueue(() => attempt(path, body, method, false)),
    /** A question, which may take long. */
    ask: (path, body) => enqueue(() => api(`tables/${id}${path}`, body)),
  };
  return line;
}
