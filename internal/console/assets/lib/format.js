const formatter = (options) => {
  let format;
  return (value) => (value == null ? "–" : (format ??= new Intl.NumberFormat("en", options)).format(value));
};

export const count = formatter({ maximumFractionDigits: 0 });
export const signed = formatter({ signDisplay: "exceptZero" });
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
const tenths = formatter({ minimumFractionDigits: 1, maximumFractionDigits: 1 });

export const decimal = (value) => (value >= 100 ? count(value) : tenths(value));
export const millis = (ms) => (ms == null ? "–" : ms >= 1000 ? `${decimal(ms / 1000)} s` : `${decimal(ms)} ms`);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Seconds in their two largest units, as in "4m 05s". */
export function duration(seconds) {
  const two = (n) => String(Math.floor(n)).padStart(2, "0");
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${two(seconds % 60)}s`;
  if (seconds < 86400) return `${Math.floor(seconds / 3600)}h ${two((seconds % 3600) / 60)}m`;
  return `${Math.floor(seconds / 86400)}d ${Math.floor((seconds % 86400) / 3600)}h`;
}

export const utcTime = (ms) => new Date(ms).toISOString().slice(0, 19).replace("T", " ");
export const localTime = (ms) => utcTime(ms - new Date(ms).getTimezoneOffset() * 60_000);
