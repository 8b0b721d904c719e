// Every company that one can see, with where a month stands in each.

import { get, post } from "../api.js";
import { field, form, h, input } from "../dom.js";
import { count, number, words } from "../format.js";
import { button, dialog, empty, heading, pill, table } from "../parts.js";
import { filter, link, params, refresh } from "../route.js";
import { monthState } from "./overview.js";
import { lastMonth, monthBox } from "./run.js";

export default async function companies({ session, leaving }) {
  if (!session.companies.length) {
    if (!session.is_admin) return empty("You have no role in any company", "Ask a company's admin to add you.");
    const why = h("p.quiet", "One company is one legal entity. Its files come next.");
    return h("div.welcome", h("h1", "Create a company"), form(create, why, fields(), h("button.primary", "Create")));
  }
  const period = params().month ?? params().period ?? lastMonth();
  const { companies, is_running } = await get("companies", { period });
  if (is_running) setTimeout(() => leaving.aborted || refresh(), 1000);
  const closed = (cell) => (it) => it.state === "closed" && cell(it);
  const columns = [
    [
      "Company",
      (it) =>
        h("a", { href: link(it.state === "closed" ? "overview" : "files", { company: it.company, period }) }, it.name),
      "text",
    ],
    ["Run", state],
    ["Matched", closed((it) => number(it.matches)), "num"],
    ["To review", closed((it) => number(it.to_review)), "num"],
    ["Accounts at 0.00", closed((it) => `${it.reconciled} of ${it.accounts}`), "num"],
    ["Month", closed((it) => monthState(it.sign_off)), "tight"],
  ];
  const box = Object.assign(monthBox(period), {
    id: "month",
    onchange: () => box.validity.valid && filter({ month: box.value }),
  });
  const add = () => dialog({ title: "Create a company", body: fields(), confirm: "Create", submit: create });
  const closeAll = () => post("companies/close", { period }).then(refresh);
  return [
    heading(
      "Companies",
      count(companies.length, "company", "companies"),
      session.is_admin && button("Create a company", add),
      box,
      button(is_running ? "Running…" : "Run the close for all", closeAll, { kind: "primary", disabled: is_running }),
    ),
    h("div.card", table("Companies", columns, companies)),
  ];
}

function state({ state, step, reason }) {
  if (state === "stopped") return [pill(`Stopped at ${step}`, "bad"), h("small", reason)];
  if (state === "running") return pill(`Running: ${step}`, "info");
  return state === "closed" ? pill("Done", "good") : pill(words(state));
}

const fields = () => [
  field("Name", input("name", { required: true, maxlength: 100, autofocus: true })),
  field(
    "Currency",
    input("currency", { required: true, pattern: "[A-Za-z]{3}", placeholder: "USD" }),
    "The currency of its ledger, as three letters.",
  ),
];

async function create({ name, currency }) {
  const { key } = await post("companies", { name, currency: currency.toUpperCase() });
  location.assign(link("files", { company: key, period: null }));
}
