// Small charts. Each says its figures in text too.

import { h } from "./dom.js";
import { money, number, percent } from "./format.js";

const share = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;

export function bar(part, whole, tone = "accent") {
  return h("div.track", part > 0 && h(`span.${tone}`, { style: { width: share(part, whole) } }));
}

/** `steps` are `{ label, amount, is_total }`. A total stands on zero; a step starts where the last one ended. */
export function waterfall(label, steps) {
  let level = 0;
  const spans = steps.map(({ amount, is_total }) => {
    const from = is_total ? 0 : level;
    level = from + Number(amount);
    return [Math.min(from, level), Math.max(from, level), level];
  });
  const [low, high] = [Math.min(0, ...spans.flat()), Math.max(0, ...spans.flat())];
  const at = (value) => share(value - low, high - low);
  const row = ({ label, amount, is_total }, place) => {
    const [from, to, end] = spans[place];
    const style = { left: at(from), width: share(to - from, high - low) };
    const marks = [
      h("i.zero", { style: { left: at(0) } }),
      place < steps.length - 1 && h("i.joint", { style: { left: at(end) } }),
      to - from > 1e-6 && h(is_total ? "span.total" : "span.accent", { style }),
    ];
    const cells = [h("th", { scope: "row" }, label), h("td.plot", h("div.track", marks)), h("td.num", money(amount))];
    return h("tr", { class: is_total && "total" }, cells);
  };
  return h("table.waterfall", { "aria-label": label }, h("tbody", steps.map(row)));
}

/** How much is coded without asking against how much of that is wrong, at each setting. */
export function backtestCurve(settings) {
  const [left, right, top, bottom] = [46, 470, 14, 160];
  const error = (it) => (it.coded ? it.wrong / it.coded : 0);
  const most = Math.max(0.01, Math.ceil(Math.max(...settings.map(error)) * 100) / 100);
  const shares = settings.map((it) => it.coded / it.lines);
  const first = Math.min(Math.floor(Math.min(...shares) * 25) / 25, 0.96);
  const span = Math.max(Math.ceil(Math.max(...shares) * 25) / 25 - first, 0.04);
  const x = (part) => left + ((right - left) * (part - first)) / span;
  const y = (rate) => bottom - ((bottom - top) * rate) / most;
  const point = (it) => [x(it.coded / it.lines), y(error(it))];
  const across = (rate) => [
    h("line.grid", { x1: left, x2: right, y1: y(rate), y2: y(rate) }),
    h("text", { x: left - 8, y: y(rate) + 4, "text-anchor": "end" }, percent(rate, 1)),
  ];
  const along = (part) => h("text", { x: x(part), y: bottom + 18, "text-anchor": "middle" }, percent(part, 1, 0));
  const dot = (it) => {
    const [cx, cy] = point(it);
    const title = h("title", `${number(it.coded)} coded, ${number(it.wrong)} wrong`);
    return h(it.in_use ? "circle.chosen" : "circle", { cx, cy, r: it.in_use ? 5.5 : 3.5 }, title);
  };
  return h(
    "svg.curve",
    {
      viewBox: "0 0 490 200",
      role: "img",
      "aria-label": "Share coded against share wrong; the table beside it has the figures",
    },
    [0, most / 2, most].map(across),
    [0, 0.25, 0.5, 0.75, 1].map((step) => along(first + step * span)),
    h(
      "text",
      { x: (left + right) / 2, y: 196, "text-anchor": "middle" },
      "Lines coded without asking (across), and those wrong (up)",
    ),
    h("path", { d: `M${settings.map(point).join("L")}` }),
    settings.toSorted((a, b) => a.in_use - b.in_use).map(dot),
  );
}
