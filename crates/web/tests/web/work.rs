//! A month's work, through the API alone.

use serde_json::{Value, json};

use crate::client::{list, text};
use crate::site::{MARKUP, MONTH, Site, approval, bank, other_entry};

#[test]
fn a_recorded_run_replays_as_it_ran() {
    let (_site, ada) = Site::closed();
    let mut live = ada.run(MONTH);
    assert!(live.iter().any(|event| event["label"] == "Matches" && event["value"] == 2));
    let replay = ada.events(&format!("/api/runs/stream?run={}", ada.get("/api/runs")["runs"][0]["number"]));
    assert_eq!(std::mem::replace(&mut live[0]["replay"], true.into()), false);
    assert_eq!(replay, live);
    assert_eq!(ada.status("GET /api/runs/stream?run=0", ""), 404);
}

#[test]
fn a_close_from_the_command_line_is_seen_and_replayed() {
    let site = Site::small();
    let ada = site.operator();
    assert_eq!(ada.get("/api/company")["period"], Value::Null);
    app::Company::import(&site.path(""), &|_| {}).unwrap().close(MONTH.parse().unwrap(), &|_| {}).unwrap();
    assert_eq!(ada.get("/api/company")["to_review"], 3);
    let replay = ada.events(&format!("/api/runs/stream?run={}", ada.get("/api/runs")["runs"][0]["number"]));
    assert!(
        replay[0]["replay"] == true && replay.iter().any(|event| event["label"] == "To review" && event["value"] == 3)
    );
}

#[test]
fn the_waterfall_adds_up_and_ends_at_zero() {
    let (_site, ada) = Site::closed();
    let amounts = || {
        list(&ada.get("/api/overview")["statements"][0]["waterfall"])
            .iter()
            .map(|it| it["amount"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(ada.status("POST /api/sign-off", ""), 422);
    assert_eq!(amounts(), ["211.10", "0.00", "-310.00", "0.00", "-98.90", "98.90", "0.00"]);
    list(&ada.get("/api/items?status=review")["rows"])
        .iter()
        .for_each(|item| drop(ada.call("POST /api/approve", approval(item))));
    assert_eq!(amounts(), ["211.10", "0.00", "-310.00", "98.90", "0.00"]);
    assert_eq!(text(&ada.call("POST /api/exports", "")["files"][0]).lines().count(), 7);
    assert_eq!(ada.get("/api/entries")["states"], json!({ "exported": 3 }));
    assert_eq!(ada.get("/api/log?event=exported")["rows"][0]["actor"], "Ada");
}

#[test]
fn an_approval_must_name_what_was_seen() {
    let (_site, ada) = Site::closed();
    let fee = ada.item("bank_fee");
    assert_eq!(ada.status("POST /api/approve", json!({ "items": [{ "id": fee["id"] }] })), 400);
    ada.colleague("Pia", "preparer").call("POST /api/edit", other_entry(&fee));
    assert_eq!(ada.status("POST /api/approve", approval(&fee)), 409);
    assert_eq!(ada.status("POST /api/approve", approval(&ada.item("bank_fee"))), 200);
}

#[test]
fn many_people_at_once_approve_an_item_once() {
    let (_site, ada) = Site::closed();
    let (people, fee) = ([ada.colleague("Ben", "controller"), ada.clone()], approval(&ada.item("bank_fee")));
    std::thread::scope(|scope| {
        people.iter().cycle().take(8).for_each(|it| drop(scope.spawn(|| it.call("POST /api/approve", &fee))))
    });
    assert_eq!(ada.get("/api/log?event=approved")["total"], 1);
    ada.call("POST /api/verify", "");
}

#[test]
fn a_rule_is_previewed_on_other_items_and_nothing_is_stored() {
    let (_site, ada) = Site::closed();
    let april = "B6,2026-04-15,MONTHLY SERVICE FEE,-20.00,5181.10\n\
        B7,2026-04-30,MONTHLY SERVICE FEE,-40.00,5141.10\n";
    let fee = ada.item("bank_fee");
    ada.call("PUT /api/files?name=bank.csv&replace=true", bank() + april);
    ada.run("2026-04");
    let events = ada.get("/api/log")["total"].clone();
    let preview = |more: &str| {
        let preview = ada.get(&format!("/api/rules/preview?period={MONTH}&item={}{more}", text(&fee["id"])));
        assert_eq!(preview["rule"]["account"], "6900");
        list(&preview["items"])
            .iter()
            .map(|it| format!("{} {}", text(&it["amount"]), it["would_resolve"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(preview(""), ["40.00 false", "20.00 true"]);
    assert_eq!(preview("&up_to=40"), ["40.00 true", "20.00 true"]);
    let unknown = ada.item("unidentified_payment");
    assert_eq!(ada.status(&format!("GET /api/rules/preview?item={}", text(&unknown["id"])), ""), 422);
    assert_eq!(ada.get("/api/log")["total"], events);

    ada.call(
        &format!("POST /api/approve?period={MONTH}"),
        json!({ "items": approval(&fee)["items"], "remember_up_to": "25" }),
    );
    let amounts = |status| ada.get(&format!("/api/items?kind=bank_fee&status={status}"))["rows"][0]["amount"].clone();
    assert_eq!([amounts("review"), amounts("resolved")], ["40.00", "20.00"]);
}

#[test]
fn items_are_assigned_only_to_people_who_can_work_on_them() {
    let (_site, ada) = Site::closed();
    let (pia, vera, fee) = (ada.colleague("Pia", "preparer"), ada.colleague("Vera", "viewer"), ada.item("bank_fee"));
    let to = |name: Option<&str>| json!({ "items": [fee["id"]], "to": name });
    let pias =
        || list(&ada.get("/api/items?assigned_to=Pia")["rows"]).iter().map(|it| it["id"].clone()).collect::<Vec<_>>();
    assert_eq!(vera.status("PUT /api/assignee", to(Some("Pia"))), 403);
    assert!(["Vera", "Stranger"].iter().all(|name| ada.status("PUT /api/assignee", to(Some(name))) != 200));
    ada.call("PUT /api/assignee", to(Some("pia")));
    assert_eq!((pias(), &ada.item("bank_fee")["assigned_to"]), (vec![fee["id"].clone()], &json!("Pia")));
    pia.call("PUT /api/assignee", to(None));
    assert!(pias().is_empty());
    pia.call("PUT /api/assignee", to(Some("Pia")));
    ada.call("PUT /api/roles", json!({ "people": [{ "name": "Pia", "role": null }] }));
    assert!(pias().is_empty());
}

#[test]
fn lists_are_searched_and_paged() {
    let (_site, ada) = Site::closed();
    let total = |path: &str| ada.get(path)["total"].clone();
    assert_eq!(
        ["1,200.00", "quayside+rent", "2026-03", "nothing"].map(|it| total(&format!("/api/matches?search={it}"))),
        [1, 1, 2, 0]
    );
    assert_eq!(
        ["status=review", "status=drafts", "search=B4", "status=reconciling"]
            .map(|it| total(&format!("/api/items?{it}"))),
        [3, 2, 1, 1]
    );
    assert_eq!(["bank", "payables"].map(|step| total(&format!("/api/items?step={step}"))), [4, 0]);
    assert_eq!(ada.get("/api/items?offset=1&limit=1")["rows"], json!([ada.get("/api/items")["rows"][1]]));
    assert_eq!(ada.get(&format!("/api/items?offset={}", usize::MAX))["rows"], json!([]));
    assert_eq!(["actor=Ada", "event=closed", "to=2000-01-01"].map(|it| total(&format!("/api/log?{it}"))), [1, 1, 0]);
    assert_eq!(
        ["status=open", "period=March", "offset=-1"].map(|it| ada.status(&format!("GET /api/items?{it}"), "")),
        [400; 3]
    );
}

#[test]
fn an_attachment_is_only_ever_a_download() {
    let (_site, ada) = Site::closed();
    let route = format!("POST /api/attachments?item={}&name=a%22%3B%C3%A9.html", text(&ada.item("bank_fee")["id"]));
    let file = ada.send(&format!("GET /api/attachments?sha256={}", text(&ada.call(&route, MARKUP)["sha256"])), "");
    assert_eq!(file.header("content-disposition"), Some("attachment; filename*=UTF-8''a%22%3B%C3%A9.html"));
    assert_eq!((file.header("content-type"), &*file.text()), (Some("application/octet-stream"), MARKUP));
}

#[test]
fn every_company_is_closed_at_once() {
    let site = Site::small();
    let ada = site.operator();
    let table = || ada.get(&format!("/api/companies?period={MONTH}"));
    assert_eq!(table()["companies"][0]["state"], "not_run");
    ada.call("POST /api/companies/close", json!({ "period": MONTH }));
    while table()["is_running"] == true {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert_eq!(table()["companies"][0]["to_review"], 3);
}
