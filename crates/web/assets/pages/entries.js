// Each entry on its way from draft to ledger.

import { download, get } from "../api.js";
import { h } from "../dom.js";
import { count, month, words } from "../format.js";
import { credit, debit } from "../inbox/item.js";
import { button, done, empty, heading, pager, pill, table, tabs } from "../parts.js";
import { link, params } from "../route.js";

const STATES = {
  draft: ["Draft"],
  approved: ["Approved", "accent"],
  exported: ["Exported", "info"],
  seen: ["In the ledger", "good"],
};

export default async function entries({ company }) {
  const { state, offset } = params();
  const list = await get("entries", { state: state === "all" ? null : state, offset });
  const lines = (cell) => (entry) => entry.lines.map((line) => h("div", cell(line) || "\u00a0"));
  const columns = [
    ["Date", (it) => it.date, "tight"],
    [
      "For",
      (it) => [
        h("a", { href: link("inbox", { item: it.item, status: "all" }) }, words(it.kind)),
        h("small.code", it.marker),
      ],
      "tight",
    ],
    ["Account", lines((line) => line.title), "accounts"],
    ["Debit", lines(debit), "num"],
    ["Credit", lines(credit), "num"],
    ["State", (it) => pill(...(STATES[it.state] ?? [words(it.state), "info"])), "tight"],
  ];
  const total = Object.values(list.states).reduce((sum, it) => sum + it, 0);
  const options = [
    ["all", "All", total],
    ...Object.entries(STATES).map(([name, [label]]) => [name, label, list.states[name] ?? 0]),
  ];
  const save = () =>
    download("POST", "exports", {}).then(() =>
      done("Exported. Import the file into your ledger, then add the next ledger export here."),
    );
  const exporter = button(`Export ${count(list.due, "entry", "entries")}`, save, {
    kind: "primary",
    disabled: !list.due,
  });
  return [
    heading("Entries", month(company.period), company.may.prepare && exporter),
    h("div.actions", tabs("State", "state", options)),
    h("div.card", list.total ? table("Entries", columns, list.rows) : empty("No such entries"), pager(list)),
  ];
}
