import { duration, localTime, utcTime } from "../lib/format.js";
import { now, tick } from "../lib/status.js";
import { html, remembered } from "../lib/view.js";

const SOON_SECONDS = 10;

export const timeStyle = remembered("times", "relative");

function Stamp({ at, tone, children }) {
  const ms = Date.parse(at);
  return html`<time class=${tone} datetime=${at} title=${`${localTime(ms)} local\n${utcTime(ms)} UTC`}>${children}</time>`;
}

function useSecondsSince(at) {
  tick.use();
  return (now() - Date.parse(at)) / 1000;
}

/** Only a `planned` time can be in the future. Any other that seems so is the clock's error. */
export function Time({ at, planned, otherwise = "–" }) {
  const style = timeStyle.use();
  const since = useSecondsSince(at);
  if (!at) return otherwise;
  let text = since >= 0 || !planned ? `${duration(since)} ago` : `in ${duration(-since)}`;
  if (style === "utc") text = `${utcTime(Date.parse(at))}Z`;
  else if (style === "local") text = localTime(Date.parse(at));
  else if (Number.isNaN(since)) text = "…";
  return html`<${Stamp} at=${at}>${text}<//>`;
}

export function Age({ since }) {
  const seconds = useSecondsSince(since);
  return html`<${Stamp} at=${since}>${Number.isNaN(seconds) ? "…" : duration(seconds)}<//>`;
}

export function Countdown({ until }) {
  const left = Math.ceil(-useSecondsSince(until));
  const text = Number.isNaN(left) ? "…" : left > 0 ? duration(left) : "due";
  return html`<${Stamp} at=${until} tone=${left <= SOON_SECONDS ? "countdown warn" : "countdown"}>${text}<//>`;
}
