// What a person can decide about an item. The server has the last word; this only leaves out what is sure to fail.

import { get, post } from "../api.js";
import { checkbox, field, fill, h, input } from "../dom.js";
import { capital, count, isAmount, isNegative, isZero, money, negated, number, sum, words } from "../format.js";
import { askNote, banner, button, dialog, pill, table, toast, unseen } from "../parts.js";

const seen = ({ id, seen }) => ({ id, seen });
const advice = ({ investigation }) => (investigation?.verified ? investigation.attempts.at(-1).advice : null);

/** Each is `{ label, key, kind, run }`. */
export function decisions(item, inbox) {
  const { company, session } = inbox.page;
  const { prepare, approve } = company.may;
  const isOpen = item.status === "review";
  const isMine = (names) => names?.some((name) => name.toLowerCase() === session.name.toLowerCase());
  const option = (label, key, run, kind) => ({ label, key, kind, run: () => run(item, inbox) });
  const isMatch = item.candidates.length > 0;
  const needsEntry = !isMatch && !item.entries.length && item.cash_lines.length > 0;
  const approval = isMatch ? "Confirm match" : item.entries.length ? "Approve" : "Approve with no entry";
  const suggested = advice(item)?.entry?.lines;
  if (company.state !== "open") return [];
  return [
    isOpen && prepare && item.coding && option("Answer", "A", answer, "primary"),
    isOpen &&
      approve &&
      !item.coding &&
      !needsEntry &&
      option(approval, "A", item.candidates.length > 1 ? choose : approveOne, "primary"),
    isOpen && approve && option("Reject", "R", reject),
    isOpen &&
      prepare &&
      !item.coding &&
      !isMatch &&
      option(item.entries.length ? "Edit entry" : "Write the entry", "E", edit),
    isOpen && prepare && suggested && option("Use the suggested entry…", null, () => edit(item, inbox, suggested)),
    isOpen && approve && item.can_remember && item.entries.length > 0 && option("Remember this rule…", null, remember),
    isOpen &&
      approve &&
      (isMine(item.approved_by) || isMine(item.prepared_by)) &&
      option("Approve alone…", null, alone),
    approve &&
      item.status !== "reconciling" &&
      (!isOpen || item.approved_by || item.prepared_by) &&
      option("Undo", "U", undo),
  ].filter(Boolean);
}

/** Sends a decision. If the item changed meanwhile, it is shown as it is now and nothing is decided. */
async function send(path, body, inbox, { stay, undoable = true } = {}) {
  const { decided } = await post(path, body).catch(async (error) => {
    if (error.status !== 409) throw error;
    inbox.ticked.clear();
    await inbox.reload({ stay: true });
    throw error;
  });
  const items = decided.map((it) => it.item);
  const outcomes = Object.entries(Object.groupBy(decided, (it) => it.outcome));
  const said = ([outcome, alike]) => `${alike.length > 1 ? count(alike.length, "item") : alike[0].item}: ${outcome}.`;
  // What someone else had settled already is not this person's to take back with one click.
  const isOwn = decided.every((it) => !it.outcome.includes("already"));
  const back = () => inbox.inTurn(() => send("undo", { items }, inbox, { stay: true, undoable: false }));
  const action = undoable && isOwn && button("Undo", back, { kind: "bare" });
  toast(outcomes.map(said).join("\n"), { action });
  for (const id of items) inbox.ticked.delete(id);
  await inbox.reload({ stay, id: items[0] });
}

const approveOne = (item, inbox, more) => send("approve", { items: [seen(item)], ...more }, inbox);
const undo = (item, inbox) => send("undo", { items: [item.id] }, inbox, { stay: true, undoable: false });

function reject(item, inbox) {
  const submit = (note) => send("reject", { items: [item.id], note }, inbox);
  askNote({ title: `Reject ${item.id}`, label: "Reason (optional)", confirm: "Reject", required: false, submit });
}

function alone(item, inbox) {
  const text =
    "This is for a team with no second person. The override and its reason are recorded, and shown in the close package.";
  askNote({
    title: "Approve without a second person",
    text,
    confirm: "Approve alone",
    submit: (alone) => approveOne(item, inbox, { alone }),
  });
}

function choose(item, inbox) {
  const choice = ({ why, rows }, place) => {
    const ids = rows.rows.map((row) => row.id).join(", ");
    const pick = ids === advice(item)?.lines?.join(", ") && pill("A model's pick");
    const label = [h("strong", `Candidate ${place + 1}: `), ids, h("small", ` ${why} `), pick];
    return checkbox(label, { type: "radio", name: "candidate", value: place + 1, required: true });
  };
  const submit = ({ candidate }) => approveOne(item, inbox, { candidate: Number(candidate) });
  dialog({ title: "Which lines belong together?", body: item.candidates.map(choice), confirm: "Match", submit });
}

export function approveMany(items, inbox) {
  const groups = Object.values(Object.groupBy(items, (item) => item.kind + item.currency));
  const columns = [
    ["Kind", ([first]) => words(first.kind)],
    ["Items", (group) => number(group.length), "num"],
    [
      "Amount",
      (group) => [money(sum(group.map((item) => item.amount))), h("span.quiet", ` ${group[0].currency}`)],
      "num",
    ],
  ];
  const body = [
    h("div.boxed", table("Drafts", columns, groups)),
    h("p.quiet", "Items with a warning are left for you to approve one by one."),
  ];
  const submit = () => send("approve", { items: items.map(seen) }, inbox);
  dialog({ title: `Approve ${count(items.length, "draft")}?`, body, confirm: "Approve", submit });
}

/** A box that suggests the chart's accounts, and the code that stands in it. */
async function accountBoxes() {
  const { accounts } = await get("accounts");
  const title = ({ code, name }) => (name && name !== code ? `${code} ${name}` : code);
  const codes = new Map(accounts.map((account) => [title(account), account.code]));
  const titles = new Map(accounts.map((account) => [account.code, title(account)]));
  return {
    list: h(
      "datalist",
      { id: "accounts" },
      [...codes.keys()].map((value) => h("option", { value })),
    ),
    box: (code, more) =>
      input("account", {
        list: "accounts",
        value: titles.get(code) ?? code,
        onfocus: (it) => it.target.select(),
        ...more,
      }),
    code: (text) => codes.get(text) ?? text.trim(),
    title: (code) => titles.get(code) ?? code,
  };
}

/** Commas are taken only between groups of three digits, so that 12,50 is never read as 1250. */
const plain = (text) => (/^\d{1,3}(,\d{3})+(\.\d+)?$/.test(text.trim()) ? text.replaceAll(",", "") : text).trim();

async function edit(item, inbox, lines = item.entries[0]?.lines) {
  const accounts = await accountBoxes();
  const cash = item.cash_lines.map(([account, amount]) => ({ account, amount }));
  const start = lines ?? [...cash, ...cash.map(({ amount }) => ({ amount: negated(amount) }))];
  const line = ({ account, amount = "" }) => {
    const box = (name, value) => h("td.num", input(name, { value, inputmode: "decimal", "aria-label": words(name) }));
    const sides = isNegative(amount) ? ["", negated(amount)] : [amount, ""];
    return h(
      "tr",
      h("td", accounts.box(account, { "aria-label": "Account" })),
      box("debit", sides[0]),
      box("credit", sides[1]),
    );
  };
  const body = h("tbody", { oninput: () => showBalance() }, (start.length ? start : [{}, {}]).map(line));
  const typed = () =>
    [...body.rows].flatMap((row) => {
      const [account, debit, credit] = [...row.querySelectorAll("input")].map((box) => box.value);
      const amounts = [plain(debit), plain(credit) && negated(plain(credit))].filter(Boolean);
      return amounts.map((amount) => ({ account: accounts.code(account), amount }));
    });
  const balance = h("span.end", { role: "status" });
  const showBalance = () => {
    const amounts = typed().map((it) => it.amount);
    if (!amounts.every(isAmount)) return fill(balance, pill("Write amounts as 1234.50", "bad"));
    return fill(
      balance,
      isZero(sum(amounts)) ? pill("Balanced", "good") : pill(`Out by ${money(sum(amounts))}`, "warn"),
    );
  };
  const hasTeam = inbox.page.company.people.length > 0;
  const submit = ({ note }) => {
    const lines = typed();
    if (!lines.every((it) => isAmount(it.amount))) throw new Error("Write amounts as 1234.50.");
    return hasTeam
      ? send("edit", { item: item.id, lines, note }, inbox, { stay: true, undoable: false })
      : approveOne(item, inbox, { lines, note });
  };
  const content = [
    h("table.lines", h("thead", h("tr", h("th", "Account"), h("th.num", "Debit"), h("th.num", "Credit"))), body),
    h(
      "div.actions",
      button("Add a line", () => body.append(line({}))),
      showBalance(),
      accounts.list,
    ),
    field("Note (optional)", input("note")),
    hasTeam && h("p.quiet", "Someone else approves an entry that you have edited."),
  ];
  dialog({
    title: `Entry for ${item.id}`,
    body: content,
    wide: true,
    confirm: hasTeam ? "Save for approval" : "Save and approve",
    submit,
  });
}

async function remember(item, inbox) {
  const outcome = (it) =>
    it.would_resolve ? pill("Would clear itself", it.decided_otherwise ? "bad" : "good") : pill("Would still ask");
  const columns = [
    ["Date", (it) => it.date, "tight"],
    ["Item", (it) => it.item, "code"],
    ["Amount", (it) => money(it.amount), "num"],
    ["Now", (it) => (it.status === "review" ? "To review" : words(it.status))],
    [unseen("With the rule"), outcome],
  ];
  const preview = async (up_to) => {
    const { text, items } = await get("rules/preview", { item: item.id, up_to });
    const against = items.filter((it) => it.would_resolve && it.decided_otherwise).length;
    return [
      h("p", capital(text)),
      against > 0 && banner("warn", `It would have gone against a person's decision on ${count(against, "item")}.`),
      h("h3", "What it would have done"),
      items.length
        ? h("div.boxed", table("Like items", columns, items.slice(0, 100)))
        : h("p.quiet", "No other item of the last twelve closes is like this one."),
    ];
  };
  const shown = h("div.stack", { "aria-live": "polite" }, await preview(item.amount));
  const oninput = async ({ target: box }) => {
    const asked = box.value;
    const result = await preview(plain(asked)).catch((error) => banner("bad", error.message));
    if (box.value === asked) fill(shown, result);
  };
  const body = [
    field("For amounts up to", input("cap", { value: item.amount, required: true, inputmode: "decimal", oninput })),
    shown,
  ];
  const submit = ({ cap }) => approveOne(item, inbox, { remember_up_to: plain(cap) });
  dialog({ title: "Remember this rule", body, wide: true, confirm: "Approve and remember", submit });
}

async function answer(item, inbox) {
  const [accounts, { coding }] = [await accountBoxes(), item];
  const needsDates = coding.reason === "PERIOD_AMBIGUOUS";
  const box = accounts.box(needsDates ? null : coding.account, { required: !needsDates });
  const guess = ({ account, percent }) =>
    button(`${accounts.title(account)} (${percent}%)`, () => (box.value = accounts.title(account)));
  const day = (label, name) => field(label, input(name, { type: "date", required: needsDates }));
  const body = [
    h("p", item.explanation),
    field("Account", box),
    coding.alternatives && h("div.actions", coding.alternatives.map(guess)),
    field("Department (optional)", input("department")),
    h("div.columns", day("Service from", "first"), day("Service to", "last")),
    checkbox("For this bill only: the policy learns nothing from it", { name: "only" }),
    accounts.list,
  ];
  const submit = async ({ account, department, first, last, only }) => {
    if (!first !== !last) throw new Error("Give both the first and the last day of service, or neither.");
    const reply = {
      account: accounts.code(account) || null,
      department: department || null,
      service: first ? [first, last] : null,
    };
    const { lines, lesson } = await post("answer", { about: item.id, ...reply, this_bill_only: Boolean(only) });
    toast(`Answered for ${count(lines.length, "bill line")}.${lesson ? " The policy has a new version." : ""}`);
    await inbox.reload();
  };
  dialog({ title: "Answer the question", body, wide: true, confirm: "Answer", submit });
}
