// Bank and ledger side by side: what is open, to match by hand, and what is matched, with its reason.

import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, count, isZero, money, month, negated, sum, words } from "../format.js";
import { button, card, chooser, done, empty, heading, pager, searchBox, table, tabs, unseen } from "../parts.js";
import { link, params, refresh } from "../route.js";

/** The ticked lines outlast searching and paging, but not a change of account or month. */
let ticked = { scope: "", lines: new Map() };

export default async function reconcile({ company }) {
  const { account, search, show, offset, bank, ledger } = params();
  const open = await get("lines", { account, search, bank_offset: bank, ledger_offset: ledger });
  const title = heading("Reconcile", month(company.period));
  if (!open.account)
    return [title, empty("No bank statements", "Add a statement on the Files page, then run the close.")];
  const matches = await get("matches", { account: open.account, search, offset });
  const views = [
    ["open", "Open", open.bank.total + open.ledger.total],
    ["matched", "Matched", matches.total],
  ];
  const accounts = chooser(
    "Bank account",
    "account",
    open.accounts.map((it) => [it.code, it.title]),
  );
  return [
    title,
    h("div.actions", accounts, tabs("Lines", "show", views), h("div.end", searchBox("Search text, amount or id"))),
    show === "matched" ? matched(matches, company) : unmatched(open, company),
  ];
}

function unmatched(open, company) {
  const scope = [company.key, company.period, open.account].join();
  if (ticked.scope !== scope) ticked = { scope, lines: new Map() };
  const tally = h("div.tally.actions", { role: "status" });
  const side = (title, name) => {
    const tick = (line) => {
      const key = `${name}:${line.id}`;
      const onchange = ({ target }) => {
        if (target.checked) ticked.lines.set(key, { side: name, amount: line.amount });
        else ticked.lines.delete(key);
        fill(tally, running());
      };
      const label = `Select ${name} line ${line.id}, ${money(line.amount)}`;
      return h("input", { type: "checkbox", checked: ticked.lines.has(key), onchange, "aria-label": label });
    };
    const why = ({ item, kind }) => h("a", { href: link("inbox", { item, status: "all" }) }, words(kind));
    const columns = [
      company.may.prepare && [unseen("Select"), tick, "tight"],
      ["Date", (it) => it.date, "tight"],
      ["Description", (it) => [it.text, h("small", it.id, " · ", why(it))], "text"],
      ["Amount", (it) => money(it.amount), "num"],
    ];
    const list = open[name].total ? table(title, columns.filter(Boolean), open[name].rows) : empty("No open lines");
    return card(title, h("span.quiet", count(open[name].total, "open line")), list, pager(open[name], name));
  };
  return [
    company.may.prepare && fill(tally, running()),
    h("div.columns", side("Bank", "bank"), side("Ledger", "ledger")),
  ];
}

function running() {
  const amounts = (side) => [...ticked.lines.values()].filter((it) => it.side === side).map((it) => it.amount);
  const [bank, ledger] = [amounts("bank"), amounts("ledger")];
  const difference = sum([...bank, ...ledger.map(negated)]);
  const total = (label, value) => h("span", h("span.quiet", label, " "), h("strong.num", money(value)));
  const match = async () => {
    const { difference } = await post("matches", { lines: [...ticked.lines.keys()] });
    ticked.lines.clear();
    done(
      isZero(difference)
        ? "Matched."
        : `Matched. The difference of ${money(difference)} is in the inbox, with a draft.`,
    );
  };
  const clear = () => {
    ticked.lines.clear();
    refresh();
  };
  return [
    total(`Bank (${bank.length})`, sum(bank)),
    total(`Ledger (${ledger.length})`, sum(ledger)),
    total("Difference", difference),
    h(
      "div.actions.end",
      ticked.lines.size < 2 && h("span.quiet", "Tick the lines that belong together"),
      button("Clear", clear, { disabled: !ticked.lines.size }),
      button(isZero(difference) || ticked.lines.size < 2 ? "Match" : "Match with a difference", match, {
        kind: "primary",
        disabled: ticked.lines.size < 2,
      }),
    ),
  ];
}

function matched(matches, company) {
  const line = (it) =>
    h(
      "div.line",
      { title: `${it.id} · ${it.file}, line ${it.line}` },
      h("span.quiet", it.date),
      h("span", it.text),
      h("span", money(it.amount)),
    );
  const lines = ({ rows, total }) => [
    rows.map(line),
    total > rows.length && h("small", `and ${count(total - rows.length, "more line")}`),
  ];
  const part = (it) => {
    const [side, [first]] = it.bank.total ? ["bank", it.bank.rows] : ["ledger", it.ledger.rows];
    const unmatch = () =>
      post("matches/undo", { line: `${side}:${first.id}` }).then(() => done("Unmatched. The lines are open again."));
    return company.may.prepare && button("Unmatch", unmatch, { kind: "bare", "aria-label": `Unmatch ${first.id}` });
  };
  const columns = [
    ["Bank", (it) => lines(it.bank), "text"],
    ["Ledger", (it) => lines(it.ledger), "text"],
    ["Reason", (it) => capital(it.why)],
    [unseen("Actions"), part],
  ];
  return h(
    "div.card.pairs",
    matches.total ? table("Matches", columns, matches.rows) : empty("No matches"),
    pager(matches),
  );
}
