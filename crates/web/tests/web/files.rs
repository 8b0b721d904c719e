//! Uploads and settings.

use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::site::{ACCOUNTS, LEDGER, MONTH, Site, bank};

/// Every date could be read two ways.
pub const AMBIGUOUS: &str = "date,description,amount\n04/03/2026,FERNHILL CAFE INV-201,1200.00\n";

fn company() -> (Site, Client) {
    let site = Site::empty();
    let ada = site.operator();
    ada.call("POST /api/companies", json!({ "name": "Bakery", "currency": "USD" }));
    (site, ada)
}

fn waiting(client: &Client) -> Vec<Value> {
    let files = client.get("/api/files");
    list(&files["files"]).iter().filter(|file| file["waiting"] == true).map(|file| file["path"].clone()).collect()
}

#[test]
fn files_come_in_any_order_and_are_told_apart_by_their_content() {
    let (site, ada) = company();
    assert_eq!(ada.call("PUT /api/files?name=March.csv", bank())["path"], "bank/March.csv");
    ada.call("PUT /api/files?name=accounts.csv", ACCOUNTS);
    assert_eq!(waiting(&ada), ["accounts/accounts.csv", "bank/March.csv"]);
    assert_eq!(ada.call("PUT /api/files?name=export.csv", LEDGER)["path"], "ledger/export.csv");
    assert_eq!(waiting(&ada), [""; 0]);
    assert_eq!(std::fs::read_to_string(site.path("bakery/bank/March.csv")).unwrap(), bank());
    assert_eq!(ada.run(MONTH).last().unwrap()["type"], "finished");
    assert_eq!(ada.get("/api/overview")["matches"], 2);
}

#[test]
fn an_ambiguous_file_waits_and_stops_a_run_until_it_is_settled() {
    let (site, ada) = company();
    ada.call("PUT /api/files?name=ledger.csv", LEDGER);
    ada.call("PUT /api/files?name=export%5B1%5D.csv&part=bank", AMBIGUOUS);
    assert_eq!(waiting(&ada), ["bank/export[1].csv"]);
    assert_eq!(ada.run(MONTH).last().unwrap()["problems"][0]["file"], "bank/export[1].csv");
    for dates in ["mdy", "dmy"] {
        ada.call("PUT /api/files/layout", json!({ "path": "bank/export[1].csv", "dates": dates }));
    }
    assert_eq!(waiting(&ada), [""; 0]);
    assert_eq!(ada.get("/api/files")["files"][0]["reading"]["first_date"], "2026-03-04");
    assert_eq!(std::fs::read_to_string(site.path("bakery/tieout.toml")).unwrap().matches("[[layout]]").count(), 1);
}

#[test]
fn a_file_is_replaced_only_when_that_is_asked() {
    let (site, ada) = Site::closed();
    let shorter = bank().lines().take(3).collect::<Vec<_>>().join("\n");
    assert_eq!(ada.call("PUT /api/files?name=again.csv", bank())["path"], "bank.csv");
    assert_eq!(ada.status("PUT /api/files?name=bank.csv", &shorter), 409);
    assert_eq!(std::fs::read_to_string(site.path("bank.csv")).unwrap(), bank());
    ada.call("PUT /api/files?name=bank.csv&replace=true", &shorter);
    assert_eq!(std::fs::read_to_string(site.path("bank.csv")).unwrap(), shorter);
    assert_eq!(ada.get("/api/log?event=file_added")["rows"][0]["actor"], "Ada");
}

#[test]
fn uploads_stay_inside_the_company_and_within_the_limit() {
    let (site, ada) = company();
    ada.call("PUT /api/files?name=ledger.csv", LEDGER);
    for name in ["../bank.csv", "bank/../../bank.csv", "/bank.csv", "..%5Cbank.csv", ".tieout/store.db", "a%00.csv", ""]
    {
        assert_eq!(ada.status(&format!("PUT /api/files?part=bank&name={name}"), bank()), 422, "{name}");
    }
    for path in ["../bakery/tieout.toml", "tieout.toml", ".tieout/store.db"] {
        assert_eq!(ada.status(&format!("DELETE /api/files?path={path}"), ""), 422, "{path}");
    }
    assert!(!site.path("bank.csv").exists() && site.path("bakery/tieout.toml").exists());

    // Only the length is sent: the refusal must come before any of the body.
    let joining = json!({ "invitation": ada.invite("Ben"), "password": crate::site::PASSWORD });
    let joined = ada.send("POST /api/login/invitation", joining.to_string());
    let cookie = joined.header("set-cookie").unwrap().split(';').next().unwrap();
    let mut socket = std::net::TcpStream::connect(site.url.strip_prefix("http://").unwrap()).unwrap();
    let head = format!("host: localhost\r\nx-tieout: test\r\ncookie: {cookie}\r\ncontent-length: 200000001");
    write!(socket, "PUT /api/files?name=bank.csv HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[test]
fn settings_are_kept_unless_the_new_ones_are_sound_and_made_from_the_latest() {
    let (_site, ada) = Site::closed();
    let before = ada.get("/api/settings");
    let save = |more: &str| {
        ada.status(
            "PUT /api/settings",
            json!({ "text": text(&before["text"]).to_owned() + more, "seen": before["seen"] }),
        )
    };
    assert_eq!([save("[polcy]"), save("[accounts]\nbank_fees = \"0\"")], [422, 422]);
    assert_eq!(ada.get("/api/settings"), before);
    assert_eq!([save("[policy]\nmateriality = \"10\""), save("")], [200, 409]);
    assert_eq!(ada.item("bank_fee")["approvers_needed"], 2);
}

#[test]
fn servers_with_no_folder_share_files_and_users_through_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let address = format!("sqlite:{}", folder.path().join("shared.db").display());
    let [first, second] =
        [0; 2].map(|_| Site::on(app::Site::new(None, Some(&address)).unwrap(), tempfile::tempdir().unwrap(), None));
    let ada = first.operator();
    ada.call("POST /api/companies", json!({ "name": "Bakery", "currency": "USD" }));
    let token = ada.colleague("Ben", "admin").call("POST /api/tokens", json!({ "label": "", "days": 1 }));
    let [here, there] = [&first, &second]
        .map(|site| site.stranger().with("authorization", &format!("Bearer {}", text(&token["token"]))));
    here.call("PUT /api/files?name=bank.csv", bank());
    there.call("PUT /api/files?name=ledger.csv", LEDGER);
    assert_eq!(there.run(MONTH).last().unwrap()["type"], "finished");
    assert_eq!(here.get("/api/overview")["matches"], 2);
}
