// Each entry on its way from draft to ledger.

import { get, post, save } from "../api.js";
import { field, h, select } from "../dom.js";
import { count, month, words } from "../format.js";
import { credit, debit } from "../inbox/item.js";
import { banner, button, dialog, done, empty, heading, pager, pill, table, tabs } from "../parts.js";
import { link, params } from "../route.js";

export const SYSTEMS = { quickbooks: "QuickBooks Online", xero: "Xero", netsuite: "NetSuite" };

const STATES = {
  draft: ["Draft"],
  approved: ["Approved", "accent"],
  exported: ["Exported", "info"],
  seen: ["In the ledger", "good"],
};

export default async function entries({ company }) {
  const { state, offset } = params();
  const list = await get("entries", { state: state === "all" ? null : state, offset });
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
    ["About", (it) => [it.party, h("small", it.record)], "text"],
    ...lineColumns((it) => it),
    ["State", (it) => pill(...(STATES[it.state] ?? [words(it.state), "info"])), "tight"],
  ];
  const total = Object.values(list.states).reduce((sum, it) => sum + it, 0);
  const options = [
    ["all", "All", total],
    ...Object.entries(STATES).map(([name, [label]]) => [name, label, list.states[name] ?? 0]),
  ];
  const exporter = button(`Export ${count(list.due, "entry", "entries")}…`, askFormat, {
    kind: "primary",
    disabled: !list.due,
  });
  return [
    heading("Entries", month(company.period), company.may.prepare && exporter),
    h("div.actions", tabs("State", "state", options)),
    h("div.card", list.total ? table("Entries", columns, list.rows) : empty("No such entries"), pager(list)),
  ];
}

/** The account, debit and credit columns, with a row of each for every line of an entry. */
export function lineColumns(entryOf) {
  const lines = (cell) => (it) => entryOf(it).lines.map((line) => h("div", cell(line) || "\u00a0"));
  return [
    ["Account", lines((line) => line.title ?? line.account), "accounts"],
    ["Debit", lines(debit), "num"],
    ["Credit", lines(credit), "num"],
  ];
}

function askFormat() {
  const format = select(
    { name: "system" },
    [["", "Plain ledger CSV"], ...Object.entries(SYSTEMS)],
    localStorage.system,
  );
  dialog({ title: "Export entries", body: field("Import file for", format), confirm: "Export", submit: exportFor });
}

async function exportFor({ system }) {
  localStorage.system = system;
  const { files, entries, exported_before, by_hand } = await post("exports", { system: system || null });
  for (const [place, text] of files.entries())
    save(`tieout-entries${place ? `-${place + 1}` : ""}.csv`, new Blob([text]));
  done(`Exported ${count(entries, "entry", "entries")}. Import the file, then add the next ledger export here.`);
  const body = [
    exported_before > 0 &&
      banner("warn", `An earlier export held ${exported_before} of them too. Import only one of the two files.`),
    by_hand.map(({ marker, reason }) =>
      h("p", "Key ", h("code", marker), ` by hand, with that in its reference: ${reason}.`),
    ),
  ];
  if (exported_before || by_hand.length) dialog({ title: "Before you import", body, wide: true });
}
