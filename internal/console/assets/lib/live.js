import { isRefusal } from "./api.js";
import { shared, useLayoutEffect, useState } from "./view.js";

const EVERY_MS = 2000;
// A poll rests this many times as long as it took, so a slow query or a busy server is asked less often.
const REST_FACTOR = 20;
// However slow the last answer was, a server that has recovered is seen within this time.
const MAX_REST_MS = 15_000;

export const paused = shared(false);

/** Counts the console's own writes. Each one reloads what is on screen, even while paused. */
export const writes = shared(0);
export const reload = () => writes.set(writes.get() + 1);

/**
 * Calls load now, whenever the inputs change, and then every so often while the tab is visible and not paused.
 * The last data stays until the next arrives, so nothing flashes. `loading` means that it is for other inputs.
 */
export function useLive(load, inputs, every = EVERY_MS) {
  const key = JSON.stringify(inputs);
  const write = writes.use();
  const [state, setState] = useState({});

  useLayoutEffect(() => {
    let timer;
    let ended = false;
    async function poll() {
      const started = performance.now();
      const answer = await Promise.resolve()
        .then(load)
        .then(
          (data) => ({ data }),
          (error) => ({ error }),
        );
      if (ended) return;
      setState((last) => {
        const passing = answer.error && !isRefusal(answer.error);
        return { key, write, data: passing && last.key === key ? last.data : undefined, ...answer };
      });
      timer = setTimeout(due, Math.max(every, Math.min(MAX_REST_MS, REST_FACTOR * (performance.now() - started))));
    }
    function due() {
      if (document.hidden || paused.get()) timer = setTimeout(due, 250);
      else poll();
    }
    poll();
    return () => {
      ended = true;
      clearTimeout(timer);
    };
  }, [key, write, every]);

  return { data: state.data, error: state.error, loading: state.key !== key, edition: `${state.write} ${state.key}` };
}
