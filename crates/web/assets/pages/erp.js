// The accounting system: connecting to it, pulling its books, and posting approved entries once a person confirms.

import { get, post, put, remove } from "../api.js";
import { checkbox, field, fill, form, h, input, select } from "../dom.js";
import { capital, count, month, number } from "../format.js";
import { banner, button, card, dialog, done, empty, heading, pill, table } from "../parts.js";
import { link, params } from "../route.js";
import { SYSTEMS, lineColumns } from "./entries.js";

export default async function erp({ company }) {
  if (params().state && sessionStorage.connecting) return finishConnecting();
  const { remote, redirect_uri } = await get("erp");
  const { prepare, approve } = company.may;
  if (!remote) {
    const none = empty("No accounting system is connected", "Exports and import files work without one.");
    return [
      heading("Accounting system"),
      h("div.columns", approve && card("Connect", null, connectForm(company, redirect_uri)), none),
    ];
  }
  const forget = () => remove("erp").then(() => done("The credentials are deleted."));
  return [
    heading(
      "Accounting system",
      `${remote.name} in ${SYSTEMS[remote.system]}`,
      approve && button("Disconnect", forget),
    ),
    prepare && puller(),
    approve && company.period && poster(),
  ];
}

/** The consent page sends the browser back here, to an address that cannot name the company. */
async function finishConnecting() {
  const company = sessionStorage.connecting;
  sessionStorage.removeItem("connecting");
  await post("erp/consent", { address: location.href }, { company });
  location.replace(link("erp", { company, period: null }));
}

function connectForm(company, redirect) {
  const text = (label, name, more) => field(label, input(name, { required: true, ...more }));
  const withConsent = (more) => [
    field("Client secret", input("secret", { type: "password" })),
    more,
    h("p.quiet", "Register this redirect address with your app there: ", h("code", redirect)),
  ];
  const own = {
    quickbooks: () => withConsent(checkbox("Use the sandbox", { name: "sandbox" })),
    xero: () => withConsent(checkbox("Xero has approved the app to read journals", { name: "journals" })),
    netsuite: () => [
      text("Account id", "account"),
      text("Certificate id", "certificate_id"),
      field(
        "Private key, as PEM",
        h("textarea.code", { name: "secret", rows: 4, required: true, spellcheck: "false" }),
      ),
    ],
  };
  const rest = h("div.stack", own.quickbooks());
  const submit = async ({ sandbox, journals, ...values }) => {
    const { consent_url } = await put("erp", { ...values, sandbox: Boolean(sandbox), journals: Boolean(journals) });
    if (!consent_url) return done("Connected.");
    sessionStorage.connecting = company.key;
    location.assign(consent_url);
  };
  const system = select(
    { name: "system", onchange: ({ target }) => fill(rest, own[target.value]()) },
    Object.entries(SYSTEMS),
  );
  const organisation = field("Organisation or subsidiary", input("organisation"), "Only where there are several.");
  return h(
    "div.padded",
    form(
      submit,
      field("System", system),
      text("Client id", "client_id"),
      rest,
      organisation,
      h("div", h("button.primary", "Connect")),
    ),
  );
}

function puller() {
  const outcome = h("div.stack", { role: "status" });
  const submit = async ({ from, through, gaps }) => {
    const it = await post("erp/pull", { from: from || null, through: through || null, accept_gaps: Boolean(gaps) });
    const tied = it.gaps.length
      ? `differs from the trial balance in ${count(it.gaps.length, "place")}`
      : "ties to the trial balance";
    const ledger = it.ledger_lines != null && ` The ledger, ${number(it.ledger_lines)} lines, ${tied}. `;
    const pulled = `Pulled ${month(it.from)} to ${month(it.through)} into ${count(it.files.length, "file")}. `;
    const next = h("a", { href: link("run") }, "Run the close");
    fill(
      outcome,
      banner(it.gaps.length ? "warn" : "good", pulled, ledger, next),
      it.notices.map((text) => banner("warn", text)),
    );
  };
  const box = (label, name) => h("label.inline", label, input(name, { type: "month" }));
  const gaps = checkbox("Keep a ledger that does not tie", { name: "gaps" });
  const controls = h(
    "div.actions",
    box("From", "from"),
    box("through", "through"),
    gaps,
    h("button.primary.end", "Pull"),
  );
  return card(
    "Pull the books",
    h("small", "With no months, as in the last pull"),
    h("div.padded", form(submit, controls, outcome)),
  );
}

const ACTIONS = {
  send: ["To send", "accent"],
  posted: ["Posted", "good"],
  held: ["Held", "warn"],
  by_hand: ["Key by hand", "info"],
};

function poster() {
  const anyway = [];
  const shown = h("div", { "aria-live": "polite" }, empty("Nothing is sent until you confirm it"));
  const plan = async () => show(await post("erp/plan", { anyway }));
  const release = ({ marker }) => anyway.push(marker.split("-")[1]) && plan();
  const state = (it) => [
    pill(...ACTIONS[it.action]),
    h("small", it.id ?? capital(it.reason ?? "")),
    it.action === "held" && button("I have looked: send it anyway", () => release(it), { kind: "bare" }),
  ];
  const show = ({ remote, entries, digest }) => {
    const columns = [
      ["Month", (it) => it.entry.period, "tight"],
      ["For", (it) => [capital(it.memo), h("small.code", it.marker)]],
      ...lineColumns((it) => it.entry),
      ["State", state],
    ];
    const sending = entries.filter((it) => it.action === "send").length;
    const what = `${count(sending, "entry", "entries")} to ${remote.name}`;
    const submit = async () => show(await post("erp/post", { digest, anyway }));
    const confirm = () =>
      dialog({
        title: `Send ${what}?`,
        body: h("p", `They are booked in ${SYSTEMS[remote.system]}, once each.`),
        confirm: "Send",
        submit,
      });
    fill(
      shown,
      entries.length ? table("Entries to post", columns, entries) : empty("Nothing to send"),
      sending > 0 && h("div.pager", button(`Send ${what}…`, confirm, { kind: "primary" })),
    );
  };
  return card("Post approved entries", button("Show what would be sent", plan), shown);
}
