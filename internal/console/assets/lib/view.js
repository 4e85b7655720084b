import htm from "../third_party/htm/htm.js";
import { h } from "../third_party/preact/preact.js";
import { useLayoutEffect, useState } from "../third_party/preact/hooks.js";

export { render } from "../third_party/preact/preact.js";
export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "../third_party/preact/hooks.js";

export const html = htm.bind(h);

/** A value that several components share. Those that read it with use() are drawn again when it is set. */
export function shared(value) {
  const watchers = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const watcher of watchers) watcher();
    },
    use() {
      const [, redraw] = useState();
      const drawn = value;
      useLayoutEffect(() => {
        const watcher = () => redraw({});
        watchers.add(watcher);
        if (value !== drawn) watcher();
        return () => watchers.delete(watcher);
      }, []);
      return value;
    },
  };
}

/** A shared value that the browser keeps between visits, and that all its tabs follow. */
export function remembered(name, initial) {
  const item = `stocklock.${name}`;
  const read = () => JSON.parse(localStorage.getItem(item)) ?? initial;
  const state = shared(read());
  addEventListener("storage", (event) => event.key === item && state.set(read()));
  return {
    ...state,
    set(next) {
      localStorage.setItem(item, JSON.stringify(next));
      state.set(next);
    },
  };
}
