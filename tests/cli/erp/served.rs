//! The same trip through the API that the pages use.

use books::erp::System;
use serde_json::json;

use super::mock::Fault;
use super::{Trip, with_action};
use crate::client::{list, text};
use crate::serve::Server;

#[test]
fn the_api_pulls_plans_posts_once_and_disconnects() {
    for system in [System::QuickBooks, System::Xero, System::NetSuite] {
        let trip = Trip::new(system, &["bank"]);
        let (server, month) = (Server::start(trip.command("serve .")), trip.company.plan.first);
        let ada = server.ada();
        assert_eq!(ada.get("/api/erp")["remote"]["system"], system.key());
        let pulled = ada.call("POST /api/erp/pull", json!({ "from": "2025-12", "through": month }));
        assert!(pulled["ledger_lines"].as_u64() > Some(0) && pulled["gaps"] == json!([]));
        assert_eq!(ada.run(&month.to_string()).last().unwrap()["type"], "finished");

        let approve = |kind: &str| {
            let item = &ada.get(&format!("/api/items?status=review&kind={kind}"))["rows"][0];
            ada.call("POST /api/approve", json!({ "items": [{ "id": item["id"], "seen": item["seen"] }] }));
            ada.call("POST /api/erp/plan", "")
        };
        let (stale, plan) = (approve("bank_fee"), approve("interest"));
        let refusal = ada.send("POST /api/erp/post", json!({ "digest": stale["digest"] }).to_string());
        assert!(refusal.status == 422 && refusal.text().contains("has changed") && trip.marked().is_empty());

        trip.mock.state().faults.push_back(Fault::DropReply);
        let done = ada.call("POST /api/erp/post", json!({ "digest": plan["digest"] }));
        let mut sent: Vec<_> = with_action(&plan, "send").iter().map(|it| text(&it["marker"])).collect();
        sent.sort_unstable();
        assert!(sent.len() >= 2 && with_action(&done, "posted").len() == sent.len());
        assert_eq!(trip.marked(), sent);
        assert!(with_action(&ada.call("POST /api/erp/plan", ""), "send").is_empty());
        assert!(list(&ada.get("/api/log?actor=Ada&event=erp")["rows"]).len() >= sent.len());

        ada.call("POST /api/erp/pull", "");
        ada.run(&month.to_string());
        let corrected = ada.get("/api/items?status=resolved&kind=interest");
        assert!(text(&corrected["rows"][0]["note"]).starts_with("Corrected in the ledger"));
        ada.call("DELETE /api/erp", "");
        assert!(ada.send("POST /api/erp/plan", "").text().contains("no ERP is connected"));
    }
}
