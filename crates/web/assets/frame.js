// What stands beside every page: the company, the month, the other pages, and the keys.

import { checkbox, h, select } from "./dom.js";
import { month, number, words } from "./format.js";
import { button, dialog, facts } from "./parts.js";
import { go, link } from "./route.js";

const ICONS = {
  overview: "M2.5 2.5h4.5v6H2.5zM9.5 2.5h4v3h-4zM9.5 8h4v5.5h-4zM2.5 11h4.5v2.5H2.5z",
  inbox: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  reconcile: "M2.5 5h10M10 2.5 12.5 5 10 7.5M13.5 11h-10M6 8.5 3.5 11 6 13.5",
  entries: "M2.5 3.5h11M8 3.5v10M3 6.5h3M3 9h3M10 11.5h3",
  policy: "M8 2l5 2v4c0 3-2.5 5-5 6-2.5-1-5-3-5-6V4zM6 8l1.5 1.5L10 6.5",
  audit: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 4.5V8l2.5 1.5",
  files: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  run: "M4.5 2.5l8.5 5.5-8.5 5.5z",
  erp: "M6 2v3M10 2v3M4 5h8v2.5a4 4 0 0 1-8 0zM8 11.5V14",
  people: "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM3 13.5c.5-2.5 2.5-3.5 5-3.5s4.5 1 5 3.5",
  companies: "M3 14V2.5h6V14M9 6.5h4V14M1.5 14h13M5 5h2M5 8h2M5 11h2",
};

const THEMES = [
  ["", "System theme"],
  ["light", "Light"],
  ["dark", "Dark"],
];

function setTheme(theme) {
  localStorage.theme = document.documentElement.style.colorScheme = theme;
}
setTheme(localStorage.theme ?? "");

export function frame(pages, current, session, company) {
  const entry = ({ name, title }) =>
    h(
      "a",
      { href: link(name), id: `to-${name}`, "aria-current": name === current.name && "page" },
      h("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: ICONS[name] })),
      title,
      name === "inbox" && h("span.badge", { id: "waiting" }, company.to_review > 0 && number(company.to_review)),
    );
  const listed = pages.filter((page) => page.key && (company || !page.needs));
  const theme = { "aria-label": "Theme", id: "theme", onchange: ({ target }) => setTheme(target.value) };
  return h(
    "nav",
    { "aria-label": "Pages" },
    h("p.brand", h("img", { src: "/assets/icon.svg", alt: "" }), "tieout"),
    company && scope(current, session, company),
    h("div.links", listed.filter((page) => !page.below).map(entry)),
    h("div.links", listed.filter((page) => page.below).map(entry)),
    h(
      "footer",
      h(
        "a.person",
        { href: link("account") },
        h("strong", session.name),
        h("small", words(company?.role ?? "account")),
      ),
      h(
        "div.actions",
        select(theme, THEMES, localStorage.theme),
        button("Keys", () => showKeys(pages), { key: "?" }),
      ),
    ),
  );
}

function scope(page, session, company) {
  const to = (query) => go(link(page.name, query));
  const companies = {
    id: "company",
    "aria-label": "Company",
    onchange: (it) => to({ company: it.target.value, period: null }),
  };
  const months = { id: "period", "aria-label": "Month", onchange: (it) => to({ period: it.target.value }) };
  return h(
    "div.scope",
    session.companies.length > 1
      ? select(
          companies,
          session.companies.map(({ key, name }) => [key, name]),
          company.key,
        )
      : h("strong", company.name),
    company.period &&
      select(
        months,
        company.periods.map((it) => [it, month(it)]),
        company.period,
      ),
  );
}

export function showKeys(pages) {
  const list = (pairs) => facts(pairs.map(([keys, what]) => [keys.split(" ").map((key) => h("kbd", key)), what]));
  const inbox = [
    ["J K", "Next and previous item"],
    ["A", "Approve, or answer"],
    ["R", "Reject"],
    ["E", "Edit the entry"],
    ["U", "Undo"],
    ["X", "Select for bulk approval"],
    ["C", "Comment"],
    ["/", "Search"],
  ];
  const places = pages.filter((page) => page.key).map((page) => [`G ${page.key.toUpperCase()}`, page.title]);
  const onchange = ({ target }) => (localStorage.keys = target.checked ? "on" : "off");
  const body = [
    h("div.columns", h("div", h("h3", "In the inbox"), list(inbox)), h("div", h("h3", "Go to"), list(places))),
    checkbox("Use these keys", { checked: localStorage.keys !== "off", onchange }),
  ];
  dialog({ title: "Keys", body });
}
