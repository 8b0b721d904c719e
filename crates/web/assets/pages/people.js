// Who has which role in this company and, for a site admin, who can sign in.

import { get, post, put, remove } from "../api.js";
import { checkbox, field, h, input, select } from "../dom.js";
import { count, words } from "../format.js";
import { attempt, button, card, dialog, done, empty, facts, heading, pill, table, unseen } from "../parts.js";
import { refresh } from "../route.js";
import { showOnce } from "./account.js";

const ROLES = {
  viewer: "Sees everything and changes nothing.",
  preparer: "Adds files, runs the close, edits drafts, matches lines and answers questions.",
  controller: "Also approves, rejects, sets policy, signs off and reopens.",
  cfo: "A controller whose approval is needed above materiality.",
  admin: "A controller who also gives roles and changes the settings.",
};
const ROLE_OPTIONS = Object.keys(ROLES).map((role) => [role, words(role)]);

export default async function people(page) {
  const { company, session } = page;
  const users = session.is_admin ? (await get("users")).users : null;
  const setRole = (name, role) => put("roles", { people: [{ name, role }] }).then(() => done("The roles are saved."));
  const role = ({ name, role }) => {
    const onchange = ({ target }) =>
      attempt(() => setRole(name, target.value).catch((error) => Promise.reject(error).finally(refresh)));
    return company.may.administer
      ? select({ id: `role-${name}`, "aria-label": `Role of ${name}`, onchange }, ROLE_OPTIONS, role)
      : words(role);
  };
  const columns = [
    ["Name", (it) => it.name, "text"],
    ["Role", role],
    [
      unseen("Actions"),
      ({ name }) =>
        company.may.administer &&
        button("Remove", () => setRole(name, null), { kind: "bare", "aria-label": `Remove ${name}` }),
      "num",
    ],
  ];
  const alone = empty(
    "Nobody has a role yet",
    "Until someone has, whoever can open the company may do everything. Once there are roles, nobody approves an entry that they edited.",
  );
  return [
    heading(
      "People",
      count(company.people.length, "person", "people"),
      company.may.administer && button("Add a person", () => add(page, users), { kind: "primary" }),
    ),
    h(
      "div.columns",
      h(
        "div.stack",
        card(`Roles in ${company.name}`, null, company.people.length ? table("Roles", columns, company.people) : alone),
        users && signIns(users),
      ),
      card(
        "What each role may do",
        null,
        h("div.padded", facts(Object.entries(ROLES).map(([role, text]) => [words(role), text]))),
      ),
    ),
  ];
}

async function invite(values) {
  const { link } = await post("users", values);
  showOnce(`Invitation for ${values.name}`, "Send them this link. It works once, within three days.", link);
}

function add({ company, session }, users) {
  const isFirst = !company.people.length;
  const body = [
    field("Name", input("name", { required: true, list: "users" })),
    h(
      "datalist",
      { id: "users" },
      users?.map((user) => h("option", { value: user.name })),
    ),
    field("Role", select({ name: "role" }, ROLE_OPTIONS, "controller"), isFirst && "You become the company's admin."),
  ];
  const submit = async ({ name, role }) => {
    const isNamed = (other) => other.toLowerCase() === name.trim().toLowerCase();
    await put("roles", { people: [{ name, role }, isFirst && { name: session.name, role: "admin" }].filter(Boolean) });
    if (users?.every((user) => !isNamed(user.name))) await invite({ name, is_admin: isNamed(session.name) });
    else done(`Added ${name}.`);
  };
  dialog({ title: "Add a person", body, confirm: "Add", submit });
}

function signIns(users) {
  const confirmed = (title, text, confirm, submit) => () => dialog({ title, body: h("p", text), confirm, submit });
  const actions = ({ name, is_admin }) => [
    button(
      "Reset",
      confirmed(
        `Reset ${name}?`,
        "Their password, sessions and tokens end, and you get a new invitation for them.",
        "Reset",
        () => invite({ name, is_admin, reset: true }),
      ),
      { kind: "bare" },
    ),
    button(
      "Remove",
      confirmed(`Remove ${name}?`, "They can no longer sign in. The audit trail keeps their name.", "Remove", () =>
        remove("users", { name }).then(() => done(`Removed ${name}.`)),
      ),
      { kind: "bare" },
    ),
  ];
  const columns = [
    ["Name", (it) => [it.name, " ", it.is_admin && pill("Site admin", "accent")], "text"],
    ["Signs in by", (it) => (it.signs_in_by ? words(it.signs_in_by).replace("sign on", "sign-on") : pill("Invited"))],
    [unseen("Actions"), actions, "num"],
  ];
  const ask = () => {
    const body = [
      field("Name", input("name", { required: true })),
      checkbox("Site admin: manages users, adds companies and sees them all", { name: "admin" }),
    ];
    dialog({
      title: "Invite a user",
      body,
      confirm: "Invite",
      submit: ({ name, admin }) => invite({ name, is_admin: Boolean(admin) }),
    });
  };
  const none = empty("No named users", "Only the link that tieout prints lets anyone in.");
  return card("Who can sign in", button("Invite a user", ask), users.length ? table("Users", columns, users) : none);
}
