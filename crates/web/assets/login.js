// Signing in, and taking up an invitation.

import { get, post } from "./api.js";
import { field, fill, form, h, input } from "./dom.js";

const query = new URLSearchParams(location.search);
const invitation = location.hash.slice(1);
const ways = await get("login");
const wanted = new URL(query.get("next") ?? "/", location.origin);
const enter = () => location.assign(wanted.origin === location.origin ? wanted.href : "/");
const password = (autocomplete, more) => input("password", { type: "password", required: true, autocomplete, ...more });

const FAILURES = {
  link: "That link has been used already. Ask whoever started tieout for a new one.",
  sso: "Single sign-on did not complete. Try again.",
  stranger: "No user is linked to that single sign-on account. Ask an admin for an invitation.",
};

const singleSignOn = (label) =>
  ways.single_sign_on &&
  form(async () => location.assign((await post("login/sso", { invitation })).url), h("button.plain", label));

const signIn = () => [
  h("h1", "Sign in"),
  Object.hasOwn(FAILURES, query.get("failed")) && h("p.banner.bad", { role: "alert" }, FAILURES[query.get("failed")]),
  ways.has_users
    ? form(
        (values) => post("login", values).then(enter),
        field("Name", input("name", { required: true, autofocus: true, autocomplete: "username" })),
        field("Password", password("current-password")),
        h("button.primary", "Sign in"),
      )
    : h("p.quiet", "Open the link that tieout printed when it started. It works once."),
  ways.has_users && singleSignOn("Use single sign-on"),
];

const join = () => [
  h("h1", "Choose your password"),
  form(
    (values) => post("login/invitation", { invitation, ...values }).then(enter),
    field("New password", password("new-password", { minlength: 12, autofocus: true }), "At least 12 characters."),
    h("button.primary", "Save and sign in"),
  ),
  singleSignOn("Use single sign-on instead"),
];

addEventListener("hashchange", () => location.reload());
const brand = h("p.brand", h("img", { src: "/assets/icon.svg", alt: "" }), "tieout");
fill(document.getElementById("page"), brand, invitation ? join() : signIn()).ariaBusy = null;
