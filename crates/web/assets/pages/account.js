// One's own password and API tokens.

import { get, post, put, remove } from "../api.js";
import { field, h, input } from "../dom.js";
import { moment } from "../format.js";
import { banner, button, card, dialog, done, empty, heading, table, toast, unseen } from "../parts.js";
import { refresh } from "../route.js";

export default async function account({ session }) {
  const signOut = button("Sign out", () => remove("session").then(() => location.assign("/login")));
  const described = h("a", { href: "/api/openapi.json" }, "OpenAPI document");
  if (!session.is_named) {
    const text =
      "You came in by the link that tieout printed. For a password and API tokens, invite yourself on the People page.";
    return [heading("Your account", session.name, signOut), banner("info", text)];
  }
  const revoke = ({ id, label }) => remove("tokens", { id }).then(() => done(`Revoked “${label}”.`));
  const columns = [
    ["Label", (it) => it.label, "text"],
    ["Made", (it) => moment(it.made), "tight"],
    ["Expires", (it) => moment(it.expires), "tight"],
    [unseen("Actions"), (it) => button("Revoke", () => revoke(it), { kind: "bare" }), "tight"],
  ];
  const { tokens } = await get("tokens");
  const list = tokens.length
    ? table("API tokens", columns, tokens)
    : empty("No tokens", "A token lets a script act as you, with your roles.");
  return [
    heading("Your account", session.name, session.has_password && button("Change password", changePassword), signOut),
    card("API tokens", [described, button("New token", newToken)], list),
  ];
}

/** Shows something that the server keeps only a hash of. */
export function showOnce(title, text, secret) {
  const box = input("secret", {
    readonly: true,
    value: secret,
    class: "code",
    onfocus: ({ target }) => target.select(),
  });
  dialog({ title, body: field(text, box, "Copy it now. It is not shown again."), wide: true });
  refresh();
}

function newToken() {
  const body = [
    field("What it is for", input("label", { required: true, maxlength: 100 })),
    field("Days until it expires", input("days", { type: "number", value: 90, min: 1, max: 366, required: true })),
  ];
  const submit = async ({ label, days }) => {
    const { token } = await post("tokens", { label, days: Number(days) });
    showOnce("Your new token", "Send it as Authorization: Bearer", token);
  };
  dialog({ title: "New API token", body, confirm: "Make token", submit });
}

function changePassword() {
  const password = (name, autocomplete) => input(name, { type: "password", required: true, autocomplete });
  const body = [
    field("Current password", password("current", "current-password")),
    field(
      "New password",
      password("password", "new-password"),
      "At least 12 characters. Your other sessions and your tokens end.",
    ),
  ];
  const submit = (values) => put("password", values).then(() => toast("Your password is changed."));
  dialog({ title: "Change password", body, confirm: "Change", submit });
}
