//! Signing in and out.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::assets;
use crate::auth::{Proof, Purpose, SESSION};
use crate::call::Call;
use crate::operation::{Access, Nothing, Operation};
use crate::reply::{Refusal, Reply, Result, answer};

/// The cookie that ties a single sign-on to the browser that began it.
const SIGN_ON: &str = "sign-on";

pub fn operations() -> Vec<Operation> {
    let open = [
        Operation::new("GET /login", "The login page, or the one-time link", page),
        Operation::new("GET /login/sso", "Where the sign-on provider sends a browser back", finish_sign_on),
        Operation::new("GET /api/login", "The ways to sign in", ways),
        Operation::new("POST /api/login", "Sign in with a password, for a session cookie", sign_in),
        Operation::new("POST /api/login/invitation", "Take up an invitation by choosing a password", join),
        Operation::new("POST /api/login/sso", "Begin single sign-on; gives the address to go to", begin_sign_on),
    ];
    let own = [
        Operation::new("GET /api/session", "Who you are, and the companies that you can see", session),
        Operation::new("PUT /api/session", "Give your name, after coming in by the one-time link", give_name),
        Operation::new("DELETE /api/session", "Sign out", sign_out),
    ];
    open.map(|it| it.open_to(Access::Anyone)).into_iter().chain(own.map(|it| it.open_to(Access::Person))).collect()
}

#[derive(Deserialize, JsonSchema)]
struct Link {
    token: Option<String>,
}

fn page(call: &Call, Link { token }: Link) -> Result {
    let Some(token) = token else { return assets::find("/login", false).ok_or(Refusal::missing("no login page")) };
    Ok(match call.auth().use_link(&token) {
        Some(session) => Reply::redirect("/").cookie(&call.auth().set_cookie(SESSION, &session)),
        None if call.caller.by == Proof::Link => Reply::redirect("/"),
        None => Reply::redirect("/login?failed=link"),
    })
}

fn ways(call: &Call, _: Nothing) -> Result {
    answer! { "has_users": !call.auth().users()?.is_empty(), "single_sign_on": call.auth().has_single_sign_on() }
}

#[derive(Deserialize, JsonSchema)]
struct Password {
    name: String,
    password: String,
}

fn sign_in(call: &Call, Password { name, password }: Password) -> Result {
    let user = call.auth().check_password(&name, &password, call.client)?;
    Ok(Reply::done().cookie(&call.auth().sign_in(&user)?))
}

#[derive(Deserialize, JsonSchema)]
struct Joining {
    /// What follows `#` in the invitation's link.
    invitation: String,
    password: String,
}

fn join(call: &Call, Joining { invitation, password }: Joining) -> Result {
    let user = call.auth().accept_invitation(&invitation, &password)?;
    Ok(Reply::done().cookie(&call.auth().sign_in(&user)?))
}

#[derive(Deserialize, JsonSchema)]
struct SignOn {
    /// The first time, the invitation that says which user this is.
    #[serde(default)]
    invitation: String,
}

fn begin_sign_on(call: &Call, SignOn { invitation }: SignOn) -> Result {
    let (url, to_bring) = call.auth().begin_sign_on(&invitation)?;
    Ok(Reply::json(json!({ "url": url })).cookie(&call.auth().set_cookie(SIGN_ON, &to_bring)))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Returned {
    state: String,
    code: String,
}

fn finish_sign_on(call: &Call, Returned { state, code }: Returned) -> Result {
    let auth = call.auth();
    let reply = match auth.finish_sign_on(call.cookie(SIGN_ON), &state, &code) {
        Ok(Some(user)) => Reply::redirect("/").cookie(&auth.sign_in(&user)?),
        Ok(None) => Reply::redirect("/login?failed=stranger"),
        Err(error) => {
            eprintln!("tieout: {error}");
            Reply::redirect("/login?failed=sso")
        }
    };
    Ok(reply.cookie(&auth.set_cookie(SIGN_ON, "")))
}

fn session(call: &Call, _: Nothing) -> Result {
    let user = call.auth().user(&call.caller.name)?.filter(|_| call.caller.by != Proof::Link);
    let companies = call.shared.desks.seen_by(&call.caller)?;
    answer! {
        "name": call.caller.name,
        "is_admin": call.caller.is_admin,
        "is_named": user.is_some(),
        "has_password": user.is_some_and(|user| user.password.is_some()),
        "companies": companies.iter().map(|it| json!({ "key": it.home.id, "name": it.name() })).collect::<Vec<_>>(),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Name {
    name: String,
}

fn give_name(call: &Call, Name { name }: Name) -> Result {
    if call.caller.by != Proof::Link {
        return Err(Refusal::forbidden("a named user keeps their name"));
    }
    call.auth().name_operator(&name).map(|()| Reply::done())
}

fn sign_out(call: &Call, _: Nothing) -> Result {
    match call.caller.by {
        Proof::Link => call.auth().dismiss_operator(),
        _ => drop(call.auth().spend(Purpose::Session, call.cookie(SESSION))?),
    }
    Ok(Reply::done().cookie(&call.auth().set_cookie(SESSION, "")))
}
