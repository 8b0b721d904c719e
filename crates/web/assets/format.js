// Figures and dates as people read them. Amounts stay decimal strings, and are added as whole minor units.

export function money(amount) {
  if (amount == null) return "–";
  const [whole, decimals] = String(amount).replace("-", "−").split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (decimals ? `.${decimals}` : "");
}

export const isZero = (amount) => amount != null && !/[1-9]/.test(amount);
export const isNegative = (amount) => amount.startsWith("-");
export const negated = (amount) => (isNegative(amount) ? amount.slice(1) : `-${amount}`);
export const isAmount = (text) => /^-?\d+(\.\d+)?$/.test(text);

/** The exact sum, with as many decimals as the longest has. */
export function sum(amounts) {
  const decimalsOf = (amount) => amount.split(".")[1] ?? "";
  const places = amounts.reduce((most, amount) => Math.max(most, decimalsOf(amount).length), amounts.length ? 0 : 2);
  const minor = (amount) => BigInt(amount.split(".")[0] + decimalsOf(amount).padEnd(places, "0"));
  const total = amounts.reduce((total, amount) => total + minor(amount), 0n);
  const digits = String(total < 0n ? -total : total).padStart(places + 1, "0");
  return (total < 0n ? "-" : "") + (places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits);
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (part, whole, digits = 1) => (whole ? `${((100 * part) / whole).toFixed(digits)}%` : "–");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `bank_fee` as "Bank fee". */
export const words = (name) => capital(name.replace(/[_-]/g, " ")).replace(/^Fx\b|^Cfo$/, (it) => it.toUpperCase());

export function month(period, length = "long") {
  return new Date(`${period}-01T00:00Z`).toLocaleDateString("en", { month: length, year: "numeric", timeZone: "UTC" });
}

/** A moment in the reader's time zone, written like the dates in the books. */
export const moment = (time) => new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
export const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
export const size = (bytes) => `${number(bytes / 1e6)} MB`;
