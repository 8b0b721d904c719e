//! The site's users, and one's own password and API tokens.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::auth::{Proof, Purpose, User};
use crate::call::Call;
use crate::operation::{Access, Nothing, Operation};
use crate::reply::{Refusal, Reply, Result, answer};

const MOST_TOKENS: usize = 50;
const MOST_DAYS: u16 = 366;
const LONGEST_LABEL: usize = 100;

pub fn operations() -> Vec<Operation> {
    let for_admins = [
        Operation::new("GET /api/users", "Everyone who can sign in", users),
        Operation::new("POST /api/users", "Invite a user, or reset one; gives a link that works once", invite),
        Operation::new("DELETE /api/users", "Remove a user, with their sessions and tokens", remove),
    ];
    let own = [
        Operation::new("PUT /api/password", "Change your password, which ends your sessions and tokens", password),
        Operation::new("GET /api/tokens", "Your API tokens", tokens),
        Operation::new("POST /api/tokens", "Make an API token, which is shown only now", make_token),
        Operation::new("DELETE /api/tokens", "Revoke one of your API tokens", revoke),
    ];
    for_admins.map(|it| it.open_to(Access::Admin)).into_iter().chain(own.map(|it| it.open_to(Access::Person))).collect()
}

fn users(call: &Call, _: Nothing) -> Result {
    let view = |user: &User| {
        let by = user.password.as_ref().map(|_| "password").or(user.subject.as_ref().map(|_| "single sign-on"));
        json!({ "name": user.name, "is_admin": user.is_admin, "signs_in_by": by })
    };
    answer! { "users": call.auth().users()?.iter().map(view).collect::<Vec<_>>() }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Invitation {
    name: String,
    /// A site admin manages users, adds companies, and can see them all.
    #[serde(default)]
    is_admin: bool,
    /// Needed for a user who exists: they are locked out until they open the new link.
    #[serde(default)]
    reset: bool,
}

fn invite(call: &Call, Invitation { name, is_admin, reset }: Invitation) -> Result {
    match call.auth().user(&name)? {
        Some(user) if !reset => Err(Refusal::conflict(format!("{} is a user already", user.name))),
        _ => answer! { "link": call.auth().invite(&name, is_admin)? },
    }
}

#[derive(Deserialize, JsonSchema)]
struct Name {
    name: String,
}

fn remove(call: &Call, Name { name }: Name) -> Result {
    call.auth().remove_user(&name)?.then(Reply::done).ok_or(Refusal::missing("there is no such user"))
}

/// A token cannot be used to get more credentials.
fn signed_in_user(call: &Call) -> Result<User> {
    let user = call.auth().user(&call.caller.name)?.filter(|_| call.caller.by == Proof::Session);
    user.ok_or(Refusal::forbidden("sign in as a named user for this"))
}

#[derive(Deserialize, JsonSchema)]
struct NewPassword {
    current: String,
    password: String,
}

fn password(call: &Call, NewPassword { current, password }: NewPassword) -> Result {
    let user = call.auth().check_password(&signed_in_user(call)?.name, &current, call.client)?;
    Ok(Reply::done().cookie(&call.auth().sign_in(&call.auth().set_password(user, &password)?)?))
}

fn tokens(call: &Call, _: Nothing) -> Result {
    let mut tokens = call.auth().tokens(&signed_in_user(call)?)?;
    tokens.sort_by_key(|(_, pass)| pass.made);
    let time = |second| Timestamp::from_second(second).ok();
    let views = tokens
        .iter()
        .map(|(id, it)| json!({ "id": id, "label": it.label, "made": time(it.made), "expires": time(it.expires) }));
    answer! { "tokens": views.collect::<Vec<_>>() }
}

#[derive(Deserialize, JsonSchema)]
struct NewToken {
    label: String,
    /// How long it lasts, from 1 to 366.
    days: u16,
}

fn make_token(call: &Call, NewToken { label, days }: NewToken) -> Result {
    let user = signed_in_user(call)?;
    if !(1..=MOST_DAYS).contains(&days) || label.chars().count() > LONGEST_LABEL {
        return Err(Refusal::malformed(format!("give 1 to {MOST_DAYS} days, and up to {LONGEST_LABEL} characters")));
    } else if call.auth().tokens(&user)?.len() >= MOST_TOKENS {
        return Err(Refusal::conflict(format!("you have {MOST_TOKENS} tokens. Revoke one first")));
    }
    answer! { "token": call.auth().issue(Purpose::Token, &user, &label, i64::from(days) * 24)? }
}

#[derive(Deserialize, JsonSchema)]
struct Token {
    id: String,
}

fn revoke(call: &Call, Token { id }: Token) -> Result {
    let was_there = call.auth().revoke_token(&signed_in_user(call)?, &id)?;
    was_there.then(Reply::done).ok_or(Refusal::missing("you have no such token"))
}
