// The evidence around an item as a picture, and what models made of it.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { count, duration, money, number, words } from "../format.js";
import { attempt, banner, facts, pill, table } from "../parts.js";
import { link } from "../route.js";

export const section = (title, ...body) => h("section", h("h3", title), body);

export function evidence({ id, dossier, investigation, model_calls }) {
  return [
    investigation && section("Investigation", investigated(investigation)),
    model_calls > 0 && sentToModel(id, model_calls),
    dossier.nodes.length > 1 && section("Evidence graph", h("div.boxed.padded", graph(dossier)), listed(dossier)),
    dossier.precedents.length > 0 && section("Like items, settled before", dossier.precedents.map(precedent)),
  ];
}

const precedent = ({ item, period, amount, settled }) =>
  h(
    "p",
    h("a.code", { href: link("inbox", { item, period, status: "all" }) }, item),
    ` ${money(amount)} in ${period}. ${settled}`,
  );

const [WIDTH, HEIGHT, ACROSS, DOWN] = [156, 38, 240, 46];
const [MOST_COLUMNS, MOST_IN_COLUMN] = [3, 7];

/** Columns by distance from the item. Each node hangs from the one through which it was reached. */
function layOut({ nodes, edges }) {
  const placed = new Map([[0, { column: 0 }]]);
  const columns = [[0]];
  while (columns.length < MOST_COLUMNS) {
    const column = [];
    for (const parent of columns.at(-1)) {
      for (const { from, to, link } of edges.filter(({ from, to }) => from === parent || to === parent)) {
        const node = from === parent ? to : from;
        if (placed.has(node) || column.length === MOST_IN_COLUMN || (parent && nodes[node].direct)) continue;
        placed.set(node, { column: columns.length, parent, link });
        column.push(node);
      }
    }
    if (!column.length) break;
    columns.push(column);
  }
  const tallest = Math.max(...columns.map((column) => column.length));
  const position = (node, row, column) => ({
    x: 1 + placed.get(node).column * ACROSS,
    y: 1 + (row + (tallest - column.length) / 2) * DOWN,
  });
  for (const column of columns) {
    for (const [row, node] of column.entries()) Object.assign(placed.get(node), position(node, row, column));
  }
  return { placed, width: (columns.length - 1) * ACROSS + WIDTH + 2, height: (tallest - 1) * DOWN + HEIGHT + 2 };
}

function label({ kind, id, text, source }) {
  if (kind === "item") return words(text);
  if (kind === "bank_account") return `${id} (${text})`;
  return source || !text ? id : text;
}

function graph(dossier) {
  const { placed, width, height } = layOut(dossier);
  const cut = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
  const edge = ({ x, y, parent, link }) => {
    if (parent === undefined) return null;
    const [x0, y0, y1] = [placed.get(parent).x + WIDTH, placed.get(parent).y + HEIGHT / 2, y + HEIGHT / 2];
    const name = h("text.quiet", { x: x - 5, y: y1 - 4, "text-anchor": "end" }, words(link).toLowerCase());
    return [h("path", { d: `M${x0} ${y0}C${x0 + 24} ${y0} ${x0 + 6} ${y1} ${x0 + 30} ${y1}H${x}` }), name];
  };
  const box = ([place, { x, y }]) => {
    const { kind, id, text, amount, direct } = dossier.nodes[place];
    return h(
      place === 0 || direct === "at_fault" ? "g.at-fault" : "g",
      { transform: `translate(${x} ${y})` },
      h("title", `${id}: ${text}`),
      h("rect", { width: WIDTH, height: HEIGHT, rx: 5 }),
      h("text.quiet", { x: 8, y: 15 }, words(kind)),
      amount && h("text.quiet", { x: WIDTH - 8, y: 15, "text-anchor": "end" }, money(amount)),
      h("text", { x: 8, y: 30 }, cut(place === 0 ? id : label(dossier.nodes[place]), 23)),
    );
  };
  const attributes = {
    viewBox: `0 0 ${width} ${height}`,
    width,
    role: "img",
    "aria-label": "The records around this item; the list below has them all",
  };
  return h("svg.graph", attributes, [...placed.values()].map(edge), [...placed].map(box));
}

function listed({ nodes }) {
  const columns = [
    ["Record", (it) => [words(it.kind), h("small", it.id)], "tight"],
    ["Date", (it) => it.date, "tight"],
    ["Text", (it) => [it.kind === "item" ? words(it.text) : it.text, h("small", it.source)], "text"],
    ["Amount", (it) => it.amount && money(it.amount), "num"],
  ];
  return h(
    "details",
    h("summary", `All ${count(nodes.length - 1, "record")}`),
    h("div.boxed", table("Evidence", columns, nodes.slice(1))),
  );
}

const ADVICE = {
  approve_draft: "Approve the draft",
  no_entry: "Make no entry",
  other_entry: "Book another entry",
  match: "Match",
};

function investigated({ label, attempts, calibrated, reviewers }) {
  const advice = ({ action, entry, lines }) =>
    [ADVICE[action], lines?.join(", "), entry?.lines.map((it) => `${it.account} ${money(it.amount)}`).join(", ")]
      .filter(Boolean)
      .join(": ");
  const attempt = ({
    model,
    tier,
    root_cause,
    advice: advised,
    citations,
    failures,
    verdict,
    confidence,
    deductions,
  }) =>
    h(
      "div.boxed.padded.stack",
      h(
        "div.actions",
        failures.length ? pill("Not verified", "warn") : pill(`Verified, confidence ${confidence}%`, "good"),
        h("small", [model, tier].filter(Boolean).join(" · ")),
      ),
      failures.length > 0 && banner("warn", failures.map((it) => `${words(it.check)}: ${it.why}`).join("\n")),
      facts([
        ["Cause", root_cause],
        ["Advice", advised && advice(advised)],
        ["Cites", citations.map((it) => it.id).join(", ")],
        [
          "Verifier",
          verdict && [
            h("strong", verdict.supported ? "Supported. " : "Not supported. "),
            verdict.reason,
            h("small", ` ${verdict.model}`),
          ],
        ],
        ["Marked down for", deductions.map(words).join(", ")],
      ]),
    );
  return [
    label && h("p", `A model's label: ${[words(label.category), label.party].filter(Boolean).join(", ")}.`),
    attempts.map(attempt),
    reviewers.of > 0 &&
      h(
        "small",
        `At this confidence, reviewers did as advised ${reviewers.agreed} times of ${reviewers.of}, so it counts as ${calibrated}%.`,
      ),
  ];
}

/** The exact text that left this machine, fetched when it is asked for. */
function sentToModel(id, requests) {
  const exchange = ({ call, request: sent, reply: received }) => {
    const about = `${words(call.step)} · ${call.model} at ${call.host} · ${duration(call.latency_ms)} · ${number(call.input_tokens + call.output_tokens)} tokens`;
    return section(
      about,
      h("pre", { tabindex: 0 }, sent),
      h("small", "The reply"),
      h("pre", { tabindex: 0 }, received),
    );
  };
  const body = h("div.stack");
  const ontoggle = ({ target }) =>
    target.open && attempt(async () => fill(body, (await get("transcripts", { id })).transcripts.map(exchange)));
  return h("details", { ontoggle }, h("summary", `Sent to model (${count(requests, "request")})`), body);
}
