//! Who gets in, and what they reach.

use serde_json::json;

use crate::client::{Client, list, text};
use crate::site::{MONTH, PASSWORD, Site, approval, other_entry};

/// Each operation's route, and whether the document calls it open to anyone.
fn routes(client: &Client) -> Vec<(String, bool)> {
    let document = client.get("/api/openapi.json");
    let paths = document["paths"].as_object().unwrap().iter();
    let all = paths.flat_map(|(path, methods)| methods.as_object().unwrap().iter().map(move |it| (path, it)));
    all.map(|(path, (method, it))| (format!("{} {path}", method.to_uppercase()), it["security"] == json!([]))).collect()
}

fn sign_in(name: &str, password: &str) -> serde_json::Value {
    json!({ "name": name, "password": password })
}

#[test]
fn everything_but_login_needs_a_login() {
    let site = Site::small();
    let (routes, stranger) = (routes(&site.operator()), site.stranger());
    assert!(routes.contains(&("GET /api/items".into(), false)));
    for (route, is_open) in routes {
        assert_eq!(is_open, route.contains(" /api/login"), "{route}");
        for client in [&stranger, &stranger.with("authorization", "Bearer made-up")] {
            assert_eq!(client.status(&route, "") == 401, !is_open, "{route}");
        }
    }
    for page in ["/", "/inbox", "/assets/app.js", "/assets/app.html", "/tieout.toml"] {
        assert!(stranger.send(&format!("GET {page}"), "").header("location").unwrap().starts_with("/login?"), "{page}");
    }
    assert_eq!(stranger.status("GET /login", ""), 200);
}

#[test]
fn the_link_works_once_and_signing_out_ends_its_session() {
    let site = Site::small();
    let ada = site.operator();
    assert_eq!(ada.get("/api/session")["name"], "Ada");
    assert_eq!(Client::new(&site.link).send("GET ", "").header("set-cookie"), None);
    assert_eq!(ada.status("PUT /api/session", json!({ "name": "Ben" })), 409);
    ada.call("DELETE /api/session", "");
    assert_eq!(ada.status("GET /api/session", ""), 401);
}

#[test]
fn other_sites_and_host_names_are_refused() {
    let (site, ada) = Site::closed();
    let fee = approval(&ada.item("bank_fee"));
    assert_eq!(ada.with("x-tieout", "").status("POST /api/approve", &fee), 403);
    assert_eq!(ada.with("origin", "https://elsewhere.example").status("POST /api/approve", &fee), 403);
    assert_eq!(ada.with("origin", "http://127.0.0.1:1").status("POST /api/approve", &fee), 403);
    assert_eq!(ada.with("host", "elsewhere.example").status("GET /api/items", ""), 403);
    assert_eq!(ada.item("bank_fee")["status"], "review");
    assert_eq!(ada.with("origin", &site.url).status("POST /api/approve", &fee), 200);
}

#[test]
fn a_server_is_not_opened_to_a_network_without_https() {
    let folder = tempfile::tempdir().unwrap();
    let bind = |address: &str, url: Option<&str>| {
        let options = tieout_web::Options {
            address: address.parse().unwrap(),
            url: url.map(Into::into),
            single_sign_on: None,
            signing_key: None,
        };
        tieout_web::Server::bind(app::Site::new(Some(folder.path()), None).unwrap(), options)
            .map(|it| it.url().to_owned())
    };
    assert!(bind("0.0.0.0:0", None).unwrap_err().to_string().contains("--url"));
    assert!(bind("127.0.0.1:0", Some("http://close.example")).is_err());
    assert_eq!(bind("127.0.0.1:0", Some("https://Close.example:443/")).unwrap(), "https://close.example");
}

#[test]
fn an_invitation_works_once_and_wrong_passwords_run_out() {
    let site = Site::small();
    let (invitation, stranger) = (site.operator().invite("Ben"), site.stranger());
    let join = |password| {
        stranger.status("POST /api/login/invitation", json!({ "invitation": invitation, "password": password }))
    };
    assert_eq!([join("short"), join(PASSWORD), join("another long password")], [422, 200, 403]);
    assert_eq!(stranger.status("POST /api/login", sign_in(" BEN ", PASSWORD)), 200);
    for name in ["Ben", "nobody"] {
        let statuses = [0; 6].map(|_| stranger.status("POST /api/login", sign_in(name, "wrong")));
        assert_eq!(statuses, [403, 403, 403, 403, 403, 429], "{name}");
    }
    assert_eq!(stranger.status("POST /api/login", sign_in("ben", PASSWORD)), 429);
}

#[test]
fn tokens_act_as_their_user_until_they_are_ended() {
    let (site, ada) = Site::closed();
    let ben = ada.colleague("Ben", "controller");
    let token = |client: &Client| {
        text(&client.call("POST /api/tokens", json!({ "label": "script", "days": 1 }))["token"]).to_owned()
    };
    let script = |token: &str| site.stranger().with("x-tieout", "").with("authorization", &format!("Bearer {token}"));
    let first = token(&ben);
    script(&first).call("POST /api/approve", approval(&ada.item("bank_fee")));
    assert_eq!(ada.item("bank_fee")["approved_by"], json!(["Ben"]));
    assert_eq!(script(&first).status("POST /api/tokens", json!({ "label": "more", "days": 1 })), 403);
    let stored = String::from_utf8_lossy(&std::fs::read(site.path(".tieout/store.db")).unwrap()).into_owned();
    assert!(stored.contains("$argon2id$") && !stored.contains(&first) && !stored.contains(PASSWORD));

    ben.call(&format!("DELETE /api/tokens?id={}", text(&ben.get("/api/tokens")["tokens"][0]["id"])), "");
    assert_eq!(script(&first).status("GET /api/items", ""), 401);
    let second = token(&ben);
    let change = json!({ "current": PASSWORD, "password": "another long password" });
    let renewed = ben.keeping(&ben.send("PUT /api/password", change.to_string()));
    assert_eq!([&script(&second), &ben, &renewed].map(|it| it.status("GET /api/items", "")), [401, 401, 200]);
    ada.call("DELETE /api/users?name=Ben", "");
    assert_eq!(renewed.status("GET /api/items", ""), 401);
}

#[test]
fn a_viewer_changes_nothing() {
    let (_site, ada) = Site::closed();
    let (vera, fee) = (ada.colleague("Vera", "viewer"), ada.item("bank_fee"));
    let (before, id) = ([ada.get("/api/log"), ada.get("/api/files")], &fee["id"]);
    let attach = format!("POST /api/attachments?item={}&name=a.txt", text(id));
    for (route, body) in [
        ("POST /api/approve", approval(&fee)),
        ("POST /api/edit", other_entry(&fee)),
        ("POST /api/reject", json!({ "items": [id] })),
        ("POST /api/undo", json!({ "items": [id] })),
        ("POST /api/comments", json!({ "item": id, "text": "hello" })),
        (&attach, json!("hello")),
        ("POST /api/matches", json!({ "lines": ["B3", "L8"] })),
        ("POST /api/runs", json!({ "period": MONTH })),
        ("POST /api/exports", json!({})),
        ("POST /api/erp/pull", json!({})),
        ("POST /api/erp/post", json!({ "digest": "" })),
        ("DELETE /api/erp", json!({})),
        ("POST /api/sign-off", json!({})),
        ("POST /api/reopen", json!({ "reason": "none" })),
        ("PUT /api/files?name=rates.csv", json!("date,currency,rate")),
        ("DELETE /api/files?path=bank.csv", json!({})),
        ("PUT /api/files/layout", json!({ "path": "bank.csv", "dates": "dmy" })),
        ("PUT /api/settings", json!({ "text": "", "seen": ada.get("/api/settings")["seen"] })),
        ("PUT /api/roles", json!({ "people": [{ "name": "Vera", "role": "admin" }] })),
        ("POST /api/users", json!({ "name": "Ada", "reset": true })),
        ("POST /api/companies", json!({ "name": "Other", "currency": "USD" })),
    ] {
        assert_eq!(vera.status(route, body), 403, "{route}");
    }
    assert_eq!(vera.call("POST /api/companies/close", json!({ "period": MONTH }))["companies"], 0);
    assert_eq!([vera.get("/api/log"), vera.get("/api/files")], before);
}

#[test]
fn a_user_of_one_company_sees_nothing_of_another() {
    let site = Site::empty();
    let ada = site.operator();
    ["North", "South"]
        .iter()
        .for_each(|name| drop(ada.call("POST /api/companies", json!({ "name": name, "currency": "USD" }))));
    ada.call("PUT /api/roles?company=north", json!({ "people": [{ "name": "Ben", "role": "admin" }] }));
    let ben = ada.user("Ben");
    assert_eq!(ben.get("/api/session")["companies"], json!([{ "key": "north", "name": "North" }]));
    assert_eq!(list(&ben.get("/api/companies?period=2026-03")["companies"]).len(), 1);
    let document = ada.get("/api/openapi.json");
    let mut refused = 0;
    for (path, methods) in document["paths"].as_object().unwrap() {
        if methods["get"]["parameters"][0]["name"] == "company" {
            let ask =
                |key| ben.send(&format!("GET {path}?company={key}&id=AAAAAAAA&item=AAAAAAAA&sha256=0&number=1"), "");
            assert_eq!((ask("south").status, ask("south").body), (404, ask("..%2Fsouth").body), "{path}");
            refused += 1;
        }
    }
    assert!(refused > 10);
    assert_eq!(
        ben.status("PUT /api/roles?company=south", json!({ "people": [{ "name": "Ben", "role": "admin" }] })),
        404
    );
}
