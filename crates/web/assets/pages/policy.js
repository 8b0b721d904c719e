// The coding policy with its evidence, its versions and its backtest, and the rules made from approvals.

import { get, post } from "../api.js";
import { backtestCurve } from "../charts.js";
import { h } from "../dom.js";
import { capital, count, money, number, percent, words } from "../format.js";
import {
  banner,
  button,
  card,
  dialog,
  done,
  empty,
  figure,
  heading,
  pager,
  pill,
  searchBox,
  table,
  unseen,
} from "../parts.js";
import { params } from "../route.js";

export default async function policy({ company }) {
  const { search, offset } = params();
  const it = await get("policy", { search, offset });
  const { lines, coded, wrong } = it.replayed;
  const history = it.history ? `, mined from bills of ${it.history[0]} to ${it.history[1]}` : "";
  const rules = it.rules.total
    ? table("Coding rules", RULE_COLUMNS, it.rules.rows)
    : empty("No coding rules", "They are mined from the ledger's posted costs.");
  return [
    heading("Policy", `Version ${it.version}${history}`),
    lines > 0 && [
      h(
        "div.figures",
        figure(
          "Coded without asking",
          percent(coded, lines),
          `${number(coded)} of ${count(lines, "past line")}, replayed`,
        ),
        figure(
          "Of those, wrong",
          percent(wrong, coded),
          `${count(wrong, "line")}; the limit is ${percent(it.max_error, 1)}`,
        ),
        figure("First guess right", percent(it.replayed.first_guess_right, lines), "Whether it asked or not"),
      ),
      card(
        "Backtest",
        h("span.quiet", "Each month coded knowing only the months before"),
        backtest(it.backtest.settings),
      ),
    ],
    it.conflicted.length > 0 &&
      banner(
        "warn",
        "No rule explains the history of ",
        it.conflicted
          .slice(0, 12)
          .map((it) => it.vendor)
          .join(", "),
        it.conflicted.length > 12 && " and others",
        ", so their bills ask.",
      ),
    it.proposed.length > 0 && proposed(it.proposed, company),
    h("div.columns", versions(it.versions, company), remembered(it.remembered, company)),
    it.thresholds.length > 0 &&
      card(
        "Thresholds",
        null,
        h(
          "ul.notes",
          it.thresholds.map((text) => h("li", text)),
        ),
      ),
    card("Coding rules", searchBox("Search rules"), rules, pager(it.rules)),
  ];
}

const SOURCES = { history: "History", note: "Memo or message", answer: "An answer", stated: "Stated" };

const RULE_COLUMNS = [
  ["Rule", (it) => it.text, "text"],
  ["From", (it) => [SOURCES[it.source], it.by && ` by ${it.by}`], "tight"],
  ["Agree", (it) => number(it.agreeing), "num"],
  ["Exceptions", (it) => number(it.exception_count), "num"],
  [
    "Replayed right",
    ({ replayed }) =>
      replayed.coded ? `${number(replayed.coded - replayed.wrong)} of ${number(replayed.coded)}` : "–",
    "num",
  ],
  [unseen("Evidence"), (it) => button("Evidence", () => evidence(it), { kind: "bare" }), "tight"],
];

function backtest(settings) {
  const columns = [
    ["Error limit", (it) => [percent(it.max_error, 1), " ", it.in_use && pill("In use", "accent")]],
    ["Coded", (it) => percent(it.coded, it.lines), "num"],
    ["Wrong", (it) => percent(it.wrong, it.coded), "num"],
    ["Lines that ask", (it) => number(it.lines - it.coded), "num"],
  ];
  return h("div.columns.padded", backtestCurve(settings), h("div.boxed", table("Backtest", columns, settings)));
}

function evidence(rule) {
  const columns = [
    ["Date", (it) => it.date, "tight"],
    ["Line", (it) => it.id, "tight code"],
    ["Description", (it) => it.description, "text"],
    ["Account", (it) => it.account],
    ["Amount", (it) => money(it.amount), "num"],
  ];
  const lines = (title, list, total) =>
    list.length > 0 && [
      h("h3", title, total > list.length && ` (the latest ${list.length} of ${number(total)})`),
      h("div.boxed", table(title, columns, list)),
    ];
  const quote = (it) =>
    h("blockquote", h("p", it.passage), h("small", [it.author, it.date, it.note].filter(Boolean).join(" · ")));
  const body = [
    h("p", rule.text),
    [rule.passage && rule, rule.quote, ...rule.notes].filter(Boolean).map(quote),
    lines("Lines that agree", rule.examples, rule.agreeing),
    lines("Exceptions", rule.exceptions, rule.exception_count),
  ];
  dialog({ title: "Evidence", body, wide: true });
}

function versions(list, { may }) {
  const withdraw = (version) => post("policy/withdraw", { version }).then(() => done(`Withdrew version ${version}.`));
  const columns = [
    ["Version", (it) => it.version, "num tight"],
    ["Change", (it) => it.text, "text"],
    [
      unseen("Actions"),
      (it) => may.approve && it.in_force && button("Withdraw", () => withdraw(it.version), { kind: "bare" }),
      "tight",
    ],
  ];
  const none = empty("Mined from history alone", "Each answer to a coding question makes a new version.");
  return card("Versions", null, list.length ? table("Versions", columns, list.toReversed()) : none);
}

function proposed(rules, { may }) {
  const accept = (id) => post("policy/accept", { id }).then(() => done("The rule is in force."));
  const scope = (it) =>
    Object.entries(it.ruling.scope)
      .map(([name, value]) => `${words(name)}: ${value}`)
      .join(", ");
  const columns = [
    ["Covers", scope],
    ["Account", (it) => it.ruling.account],
    ["Read in", ({ ruling: { quote } }) => quote && [quote.passage, h("small", quote.note)], "text"],
    [unseen("Actions"), (it) => may.approve && button("Approve", () => accept(it.id), { kind: "bare" }), "tight"],
  ];
  return card("Proposed by a model", h("small", "No effect until approved"), table("Proposed rules", columns, rules));
}

function remembered(rules, { may }) {
  const retire = (rule) => post("rules/retire", { rule }).then(() => done(`Retired rule ${rule}.`));
  const columns = [
    [
      "Rule",
      (it) => [capital(it.text), h("small", `${words(it.kind)}, since ${it.since}, approved by ${it.by}`)],
      "text",
    ],
    [unseen("Actions"), (it) => may.approve && button("Retire", () => retire(it.number), { kind: "bare" }), "tight"],
  ];
  const none = empty("No rules yet", "Choose “Remember this rule” on a bank item, and its like will clear itself.");
  return card("Remembered approvals", null, rules.length ? table("Remembered approvals", columns, rules) : none);
}
