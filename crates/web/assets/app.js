// Draws the page that the address names, inside the frame.

import { get, put } from "./api.js";
import { field, fill, form, h, input } from "./dom.js";
import { frame, showKeys } from "./frame.js";
import account from "./pages/account.js";
import audit from "./pages/audit.js";
import companies from "./pages/companies.js";
import entries from "./pages/entries.js";
import erp from "./pages/erp.js";
import files from "./pages/files.js";
import inbox from "./pages/inbox.js";
import overview from "./pages/overview.js";
import people from "./pages/people.js";
import policy from "./pages/policy.js";
import reconcile from "./pages/reconcile.js";
import run from "./pages/run.js";
import { attempt, banner, empty, heading, problem } from "./parts.js";
import { go, link, note, params, refresh } from "./route.js";

/** `needs` is what must exist before a page has anything to show; `key` follows G. */
const PAGES = [
  { name: "overview", title: "Overview", key: "o", draw: overview, needs: "close" },
  { name: "inbox", title: "Inbox", key: "i", draw: inbox, needs: "close" },
  { name: "reconcile", title: "Reconcile", key: "r", draw: reconcile, needs: "close" },
  { name: "entries", title: "Entries", key: "e", draw: entries, needs: "close" },
  { name: "policy", title: "Policy", key: "p", draw: policy, needs: "close" },
  { name: "audit", title: "Audit trail", key: "a", draw: audit, needs: "company" },
  { name: "files", title: "Files", key: "f", draw: files, needs: "company", below: true },
  { name: "run", title: "Run", key: "n", draw: run, needs: "company", below: true },
  { name: "erp", title: "Accounting system", key: "s", draw: erp, needs: "company", below: true },
  { name: "people", title: "People", key: "t", draw: people, needs: "company", below: true },
  { name: "companies", title: "Companies", key: "c", draw: companies, below: true },
  { name: "account", title: "Your account", draw: account },
];

const main = document.getElementById("page");
let session;
let shown = { leaving: new AbortController(), keys: {} };

async function draw() {
  shown.leaving.abort();
  const [before, now] = [shown, { leaving: new AbortController(), keys: {} }];
  const { signal } = now.leaving;
  shown = now;
  main.ariaBusy = true;
  const content = await compose(now).catch(failure);
  if (signal.aborted) return;
  fill(main, content).className = now.page?.name ?? "";
  if (before.page && before.page !== now.page) main.focus({ preventScroll: true });
  if (before.page !== now.page) main.scrollTo(0, 0);
  main.querySelector("[autofocus]")?.focus();
  main.ariaBusy = null;
}

async function compose(now) {
  if (!session?.name) session = await get("session");
  if (!session.name) return askName();
  const key = params().company ?? session.companies[0]?.key;
  if (session.companies.length > 1) note({ company: key });
  const company = key && (await get("company"));
  const start = company ? (company.period ? "overview" : "files") : "companies";
  const named = (name) => PAGES.find((page) => page.name === name);
  let page = named(location.pathname.slice(1)) ?? named(start);
  if (page.needs && !company) page = named("companies");
  if (now.leaving.signal.aborted) return null;
  // The month is pinned, so that a colleague's run of another month cannot change what this page acts on.
  if (company?.period) note({ period: company.period });
  history.replaceState(null, "", `/${page.name}${location.search}`);
  now.page = page;
  document.title = [page.title, company?.name, "tieout"].filter(Boolean).join(" · ");
  fill(document.getElementById("side"), frame(PAGES, page, session, company));
  if (page.needs === "close" && !company.period) {
    const text = [h("a", { href: link("files") }, "Add the company's files"), ", then run the close."];
    return [heading(page.title), empty("No month has been closed yet", text)];
  }
  return page.draw({ session, company, keys: now.keys, leaving: now.leaving.signal });
}

function failure(error) {
  const home = h("p", h("a", { href: "/" }, "Go to the start"));
  return [heading("This page cannot be shown"), banner("bad", error.problems?.map(problem) ?? error.message), home];
}

function askName() {
  const name = field("Your name", input("name", { required: true, autofocus: true, autocomplete: "name" }));
  const why = h("p.quiet", "What you approve is recorded under this name in the audit trail.");
  const submit = (values) => put("session", values).then(refresh);
  return h("div.welcome", h("h1", "Welcome to tieout"), form(submit, why, name, h("button.primary", "Continue")));
}

let afterG = false;

function onKey(event) {
  const isTyping = event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
  if (isTyping && event.key === "Escape" && !event.target.closest("dialog")) event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (localStorage.keys === "off") return;
  const key = event.key.toLowerCase();
  const page = afterG && PAGES.find((page) => page.key === key);
  const everywhere = { "?": () => showKeys(PAGES), "/": () => document.getElementById("search")?.focus() };
  // A held key may move, and never decides.
  const isHeld = event.repeat && !"jk".includes(key);
  const action = afterG ? page && (() => go(link(page.name))) : (everywhere[key] ?? shown.keys[key]);
  afterG = key === "g";
  if (!action || isHeld) return;
  event.preventDefault();
  attempt(action);
}

function onClick(event) {
  const href = event.target.closest("a")?.getAttribute("href") ?? "";
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.defaultPrevented);
  if (!isPlain || !href.startsWith("/") || href.startsWith("/api/")) return;
  event.preventDefault();
  go(href);
}

// A list that was opened with the mouse lets go of the keys once it is used, or they would choose from it again.
let byPointer = false;
addEventListener("pointerdown", () => (byPointer = true));
addEventListener("keydown", () => (byPointer = false));
addEventListener("change", ({ target }) => byPointer && target.matches("select:not(dialog *)") && target.blur());

addEventListener("popstate", draw);
addEventListener("keydown", onKey);
addEventListener("click", onClick);
draw();
