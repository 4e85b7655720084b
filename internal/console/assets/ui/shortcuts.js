import { paused } from "../lib/live.js";
import { go } from "../lib/route.js";
import { remembered, useLayoutEffect } from "../lib/view.js";

// Single keys get in the way of speech input, so they can be turned off.
export const shortcutsOn = remembered("shortcuts", true);

function focusRow(step) {
  const rows = [...document.querySelectorAll("main tbody tr")].filter((row) => row.querySelector("a, button"));
  const next = rows[Math.max(0, rows.indexOf(document.activeElement.closest("tr")) + step)];
  next?.querySelector("a, button").focus();
}

export function useShortcuts(sections, showHelp) {
  useLayoutEffect(() => {
    const single = {
      "/": () => document.querySelector("main input[type=search]")?.focus(),
      "?": showHelp,
      j: () => focusRow(1),
      k: () => focusRow(-1),
      p: () => paused.set(!paused.get()),
    };
    let previous;
    function pressed(event) {
      if (event.key === "Escape" && event.target.matches("input[type=search]") && !event.target.value) event.target.blur();
      if (
        !shortcutsOn.get() ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        event.target.closest("input:not([type=checkbox]), textarea, select, dialog")
      )
        return;
      const section = previous === "g" && sections.find(({ key }) => key === event.key);
      const act = section ? () => go(section.page) : single[event.key];
      previous = event.key;
      if (!act) return;
      event.preventDefault();
      act();
    }
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
}
