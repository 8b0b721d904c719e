// The month at a glance, and its sign-off.

import { download, get, post, put } from "../api.js";
import { bar, waterfall } from "../charts.js";
import { h, prose, select } from "../dom.js";
import { count, isZero, moment, money, month, number, words } from "../format.js";
import {
  askNote,
  attempt,
  banner,
  button,
  card,
  done,
  facts,
  figure,
  heading,
  pill,
  table,
  toast,
  unseen,
} from "../parts.js";
import { link } from "../route.js";

const STATES = {
  open: ["Open"],
  signed: ["Signed off", "good"],
  suspended: ["Sign-off suspended", "bad"],
  locked: ["Locked"],
};
export const monthState = (state) => pill(...STATES[state]);

export default async function overview({ company }) {
  const it = await get("overview");
  const { review, approved, resolved, reconciling } = it.items;
  const inbox = (status) => ({ href: link("inbox", { status }) });
  const tied = it.statements.filter((statement) => isZero(statement.difference)).length;
  return [
    heading(month(company.period), monthState(it.checklist.state), actions(it, company)),
    it.changes && changes(it.changes),
    it.sign_off && !it.changes && signature(it.sign_off),
    h(
      "div.figures",
      figure("Matched", number(it.matches), "Without asking", { href: link("reconcile", { show: "matched" }) }),
      figure("Resolved", number(resolved), "By policy or in the ledger", inbox("resolved")),
      figure("Approved", number(approved), "By a person", inbox("approved")),
      figure("To review", number(review), "Waiting for a person", {
        ...inbox("review"),
        tone: review ? "warn" : "good",
      }),
      figure("Timing", number(reconciling), "Booked, not yet banked", inbox("reconciling")),
      figure("Reconciled", `${tied} of ${it.statements.length}`, "Bank accounts at 0.00", { href: link("reconcile") }),
    ),
    h(
      "div.columns",
      h(
        "div.stack",
        checklist(it.checklist, company),
        card(
          "In short",
          null,
          h(
            "div.stack.padded",
            it.narrative.map((text) => h("p", text)),
          ),
        ),
        notices(it),
      ),
      h("div.stack", it.statements.map(statement), ageing(it.ageing), trend(it.trend, company)),
    ),
  ];
}

function signature({ checkpoint: { signed_by, signed_at, key }, note }) {
  const advice = "Give your auditor this public key, apart from the package: ";
  return banner(
    "good",
    `Signed off by ${signed_by} on ${moment(signed_at)}. ${note}\n`,
    h("small", advice, h("code", key)),
  );
}

function actions({ checklist }, { may, period }) {
  const blockers = checklist.steps.flatMap((step) => step.blockers).length;
  const isSigned = checklist.state === "signed" || checklist.state === "suspended";
  const idle = checklist.not_checked.length;
  const unchecked = idle ? `The package will list ${count(idle, "check")} that could not be made.` : "";
  const signOff = () =>
    askNote({
      title: `Sign off ${month(period)}`,
      text: `This locks the month and signs a checkpoint of the audit trail in your name. Reopening it needs a reason. ${unchecked}`,
      label: "Note (optional)",
      confirm: "Sign off",
      required: false,
      submit: (note) => post("sign-off", { note }).then(() => done(`${month(period)} is signed off.`)),
    });
  const submit = (reason) => post("reopen", { reason }).then(() => done(`${month(period)} is open again.`));
  const reopen = () =>
    askNote({
      title: `Reopen ${month(period)}`,
      text: "The reason is recorded. Later months are reopened too.",
      confirm: "Reopen",
      submit,
    });
  return [
    checklist.state === "open" && blockers > 0 && h("span.quiet", `${count(blockers, "blocker")} before sign-off`),
    button(`Download ${checklist.state === "signed" ? "the" : "a draft"} package`, () => download("package")),
    may.approve && isSigned && button("Reopen…", reopen),
    may.approve &&
      checklist.state === "open" &&
      button("Sign off…", signOff, { kind: "primary", disabled: blockers > 0 }),
  ];
}

const MARKS = {
  done: ["good", "✓"],
  blocked: ["warn", "!"],
  partly_checked: ["info", "✓"],
  not_checked: ["plain", "–"],
};

function checklist({ steps }, { may, people }) {
  const workers = people.filter((it) => it.role !== "viewer").map(({ name }) => [name, name]);
  const mark = ({ state }) =>
    h(`span.mark.${MARKS[state][0]}`, h("span", { "aria-hidden": "true" }, MARKS[state][1]), unseen(words(state)));
  const step = ({ key, title, state, blockers, to_review }) => [
    to_review.length ? h("a", { href: link("inbox", { step: key }) }, title) : title,
    blockers.slice(0, 5).map((text) => h("small", prose(text))),
    blockers.length > 5 && h("small", `and ${blockers.length - 5} more`),
    state.endsWith("checked") && h("small", words(state)),
  ];
  const owner = ({ key, title, owner }) => {
    if (!may.prepare || !workers.length) return owner ?? h("span.quiet", "–");
    const onchange = ({ target }) =>
      attempt(() => put("owners", { step: key, to: target.value || null }).then(() => toast("The owner is saved.")));
    return select({ "aria-label": `Owner of: ${title}`, onchange }, [["", "Nobody"], ...workers], owner);
  };
  const columns = [
    [unseen("State"), mark, "tight"],
    ["Step", step, "text"],
    ["Owner", owner, "tight owner"],
  ];
  return card(
    "Checklist",
    !workers.length && may.administer && h("a", { href: link("people") }, "Add people to give owners"),
    table("Checklist", columns, steps),
  );
}

function statement(it) {
  const difference = it.difference ?? it.difference_in_lines;
  const state =
    it.difference == null
      ? pill("Balances not tied")
      : isZero(it.difference)
        ? pill("Reconciled", "good")
        : pill(`Out by ${money(it.difference)}`, "warn");
  const balances = h("small", `Bank ${money(it.bank_balance)} · Ledger ${money(it.ledger_balance)}`);
  const steps = it.waterfall.filter((step) => step.is_total || !isZero(step.amount));
  const chart = steps.some((step) => !isZero(step.amount)) && waterfall(it.title, steps);
  const untied = h("div.padded", facts([["Difference in the lines", money(difference)]]));
  return card([it.title, " ", state], balances, it.waterfall.length ? chart : untied);
}

function ageing(bands) {
  const most = Math.max(...bands.map((it) => it.review + it.reconciling));
  const columns = [
    ["Age at month end", (it) => it.age, "tight"],
    [unseen("Share"), (it) => bar(it.review + it.reconciling, most), "plot"],
    ["To review", (it) => number(it.review), "num"],
    ["Timing", (it) => number(it.reconciling), "num"],
    ["Amount", (it) => money(it.amount), "num"],
  ];
  return card("Ageing of open items", null, table("Ageing", columns, bands));
}

function trend(months, company) {
  const most = Math.max(...months.map((it) => it.to_review));
  const columns = [
    ["Month", ({ period }) => h("a", { href: link("overview", { period }) }, month(period, "short")), "tight"],
    [unseen("Share"), (it) => bar(it.to_review, most), "plot"],
    ["To review", (it) => number(it.to_review), "num"],
    ["Matched", (it) => number(it.matches), "num"],
    ["State", (it) => monthState(it.state), "tight"],
  ];
  const row = (it) => ({ class: months.length > 1 && it.period === company.period && "chosen" });
  return card("Month by month", h("small", "At each month's last run"), table("Trend", columns, months, row));
}

function notices({ notices, checklist }) {
  const list = (title, texts) =>
    texts.length > 0 &&
    card(
      title,
      null,
      h(
        "ul.notes",
        texts.slice(0, 50).map((text) => h("li", prose(text))),
      ),
    );
  return [list("Notices", notices), list("Not checked", checklist.not_checked)];
}

function changes({ count: total, rows }) {
  const state = (row) =>
    row ? [`${row.date} · ${money(row.amount)} · ${row.text}`, h("small", `${row.file}, line ${row.line}`)] : "–";
  const columns = [
    ["Row", (it) => `${words(it.part)} ${it.id}`, "tight"],
    ["As signed", (it) => state(it.before), "text"],
    ["Now", (it) => state(it.after), "text"],
  ];
  return [
    banner(
      "bad",
      `${count(total, "row")} changed after the sign-off. Restore the earlier export, or reopen the month.`,
    ),
    h("div.card", table("Changed rows", columns, rows)),
  ];
}
