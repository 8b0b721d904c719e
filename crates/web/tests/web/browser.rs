//! What people do, in real Chromium.

use serde_json::json;

use crate::client::text;
use crate::driver::{Browser, ENTER, browser};
use crate::files::AMBIGUOUS;
use crate::site::{ACCOUNTS, LEDGER, MARKUP, MONTH, PASSWORD, Site, bank, other_entry};

const PAGES: [&str; 12] = [
    "overview",
    "inbox",
    "reconcile",
    "entries",
    "policy",
    "audit",
    "files",
    "run",
    "erp",
    "people",
    "companies",
    "account",
];

/// Controls that a screen reader could not name, and ids that stand twice.
const UNNAMED: &str =
    "const all = [...document.querySelectorAll('a, button, input:not([hidden]), select, textarea, th, [id]')];
    const isNamed = (it) => it.ariaLabel || it.labels?.length || !it.matches('select') && it.textContent.trim();
    const isTwice = (it) => it.id && document.getElementById(it.id) !== it;
    return all.filter((it) => isTwice(it) || !it.matches('div, span') && !isNamed(it)).map((it) => it.outerHTML)";

const LATE_ENTRY: &str = "id,entry,date,account,debit,credit,memo
L9,J5,2026-03-31,6100,40.00,,Late rent
L10,J5,2026-03-31,3000,,40.00,Late rent
";

impl Browser {
    pub fn sign_in(&self, site: &Site, name: &str) -> &Self {
        self.go(&site.url)
            .fill("name", name)
            .fill("password", PASSWORD)
            .picture("login")
            .press("Sign in")
            .sees(".person", name)
    }

    pub fn open(&self, site: &Site, kind: &str) -> &Self {
        self.go(&format!("{}/inbox?kind={kind}", site.url)).sees(".item h2", "")
    }

    pub fn said(&self, words: &str) -> &Self {
        self.sees("#toast", words)
    }
}

#[test]
fn from_an_empty_app_to_a_signed_month() {
    let (ada, site) = (browser!(), Site::empty());
    ada.go(&site.link).fill("name", "Made-up Bakery").fill("currency", "usd").picture("start").press("Create");
    ada.sees("h1", "Files").upload(&[("March.csv", &bank()), ("export.csv", LEDGER), ("accounts.csv", ACCOUNTS)]);
    ada.said("Added 3 files").sees("tr:has(.pill.good)", "bank/March.csv").press("Run the close");
    ada.sees(".pill", "Finished").sees(".counts", "Matches 2").press("Open the inbox");

    ada.sees(".item h2", "Unidentified payment")
        .keys("j")
        .sees(".item h2", "Bank fee")
        .keys("j")
        .sees(".item h2", "Interest")
        .keys("k")
        .sees(".item h2", "Bank fee")
        .keys("a")
        .said("approved");
    ada.sees(".item h2", "Interest").keys("a").sees(".item h2", "Unidentified payment");
    ada.keys("r").sees("h2", "Reject").keys(ENTER).said("rejected").press("Undo").said("undone");
    ada.sees(".item h2", "Unidentified payment").keys("a").sees(".item", "Nothing left to review");

    ada.keys("gt").press("Add a person").fill("name", "Ben").keys(ENTER).sees("h2", "Invitation for Ben");
    let (ben, invitation) = (browser!(), ada.script("return document.querySelector('[name=secret]').value"));
    ben.go(text(&invitation)).fill("password", PASSWORD).keys(ENTER).sees(".person", "Controller");
    ben.sees("tr.total", "Difference0.00").sees(".pill", "Reconciled");
    ben.press("Sign off…").fill("note", "All agreed").keys(ENTER).sees(".banner", "Signed off by Ben");
    ben.sees(".banner", &app::SigningKey::at(&site.path(".key")).unwrap().public());
    ben.picture("signed").press("Download the package");
    let mut zipped = zip::ZipArchive::new(std::fs::File::open(ben.downloaded("close-2026-03.zip")).unwrap()).unwrap();
    zipped.extract(site.path(".package")).unwrap();
    assert_eq!(app::verify_package(&site.path(".package")).unwrap().checkpoint.unwrap().signed_by, "Ben");

    ben.keys("gf").sees("h1", "Files").upload(&[("late.csv", LATE_ENTRY)]).said("Added 1 file").keys("go");
    ben.sees(".pill", "Sign-off suspended").sees("td", "Late rent").picture("suspended");
    ben.sees("button", "Download a draft package");
    ben.press("Reopen").fill("note", "A late bill").keys(ENTER).said("is open again");
}

#[test]
fn nobody_approves_their_own_edit() {
    let (ben, (site, ada)) = (browser!(), Site::closed());
    ada.colleague("Ben", "controller");
    ben.sign_in(&site, "Ben").open(&site, "bank_fee").keys("e").sees(".pill", "Balanced");
    ben.keys("6950").picture("edit").keys(ENTER).said("waits for someone else").sees(".item", "Edited by Ben");
    ben.keys("a").said("someone else must approve");
    ben.press("Approve alone").fill("note", "In a hurry").keys(ENTER).sees("[role=alert]", "Ada can approve this");
    let fee = ada.item("bank_fee");
    assert_eq!((text(&fee["status"]), text(&fee["entry"][0]["account"])), ("review", "6950"));
}

#[test]
fn an_approval_of_what_has_since_changed_is_refused() {
    let (ben, (site, ada)) = (browser!(), Site::closed());
    ada.colleague("Ben", "controller");
    ben.sign_in(&site, "Ben").open(&site, "bank_fee").sees(".item", "6900 Bank fees");
    ada.call("POST /api/edit", other_entry(&ada.item("bank_fee")));
    ben.keys("a").said("has changed since you saw it").sees(".item", "6950 Sundries");
    assert_eq!(ada.item("bank_fee")["status"], "review");
    ben.keys("a").said("approved");
    assert_eq!(ada.item("bank_fee")["approved_by"], json!(["Ben"]));
}

#[test]
fn two_people_work_at_once() {
    let (people, (site, ada)) = ([("Ben", browser!()), ("Cy", browser!())], Site::closed());
    for (name, browser) in &people {
        ada.colleague(name, "controller");
        browser
            .sign_in(&site, name)
            .keys("gi")
            .press("Approve 2 drafts")
            .sees("h2", "Approve 2 drafts?")
            .picture("bulk");
    }
    std::thread::scope(|scope| {
        people.iter().for_each(|(_, it)| drop(scope.spawn(|| it.keys(ENTER).sees("#waiting", "1"))))
    });
    assert_eq!(people.iter().filter(|(_, it)| it.has("#toast", "already settled")).count(), 1);
    assert_eq!(ada.get("/api/log?event=approved")["total"], 2);
}

#[test]
fn a_viewer_cannot_write_even_from_a_page_that_offers_it() {
    let (vera, (site, ada)) = (browser!(), Site::closed());
    ada.colleague("Vera", "controller");
    vera.sign_in(&site, "Vera").open(&site, "bank_fee");
    ada.call("PUT /api/roles", json!({ "people": [{ "name": "Vera", "role": "viewer" }] }));
    vera.keys("a").said("Vera's role is viewer");
    assert!(!vera.open(&site, "bank_fee").keys("are").has("main button, main form, dialog", ""));
    assert_eq!(ada.item("bank_fee")["status"], "review");
}

#[test]
fn markup_in_a_memo_stays_text() {
    let (ben, (site, ada)) = (browser!(), Site::closed());
    ada.colleague("Ben", "controller");
    ada.call("PUT /api/files?name=ledger.csv&replace=true", LEDGER.replace("March rent", MARKUP));
    ben.sign_in(&site, "Ben").open(&site, "unidentified_payment").sees("td", MARKUP);
    ben.keys(&format!("c{MARKUP}{ENTER}"))
        .sees(".history p", MARKUP)
        .upload(&[("<b>.txt", "")])
        .sees(".history a", "<b>.txt");
    for page in ["inbox", "reconcile", "reconcile?show=matched", "audit"] {
        assert!(!ben.go(&format!("{}/{page}", site.url)).sees("main", MARKUP).has("main img, main b", ""), "{page}");
    }
}

#[test]
fn an_ambiguous_file_is_settled_on_the_page() {
    let (ada, site) = (browser!(), Site::empty());
    ada.go(&site.link).fill("name", "Made-up Bakery").fill("currency", "USD").keys(ENTER).sees("h1", "Files");
    ada.upload(&[("ledger.csv", LEDGER), ("bank.csv", AMBIGUOUS)]).sees(".pill", "Not usable").press("Settle");
    ada.click("[name=dates] option", "Day, month").picture("settle").press("Save").sees("td", "2026-03-04");
    assert!(!ada.has(".pill", "Not usable"));
    ada.upload(&[("bank.csv", &AMBIGUOUS.replace("04/03", "14/03"))]).sees("label", "Keep both").press("Add");
    ada.sees("td", "2026-03-14").sees("td", "2026-03-04");
}

#[test]
fn lines_are_matched_by_hand_with_a_running_difference() {
    let (ben, (site, ada)) = (browser!(), Site::closed());
    ada.colleague("Ben", "preparer");
    ben.sign_in(&site, "Ben").keys("gr").click("[aria-label*='line B3']", "").sees(".tally", "Difference −77.00");
    ben.click("[aria-label*='line L8']", "")
        .sees(".tally", "Difference 233.00")
        .picture("match")
        .press("Match with a difference");
    ben.said("233.00 is in the inbox")
        .click("a", "Matched")
        .sees("td", "Same amount")
        .press("Unmatch")
        .said("Unmatched");
    assert_eq!(ada.get("/api/log?actor=Ben")["total"], 2);
}

#[test]
fn every_page_of_a_generated_company_can_be_read_and_used() {
    let (ben, (site, ada)) = (browser!(), Site::generated());
    ada.call("PUT /api/roles", json!({ "people": [{ "name": "Ada", "role": "admin" }] }));
    ada.colleague("Ben", "controller");
    ben.sign_in(&site, "Ben");
    for page in PAGES {
        assert!(!ben.go(&format!("{}/{page}", site.url)).sees("h1", "").has("h1", "cannot be shown"), "{page}");
        assert_eq!(ben.picture(page).script(UNNAMED), json!([]), "{page}");
    }
    ben.keys("go").click("a", "Bills are coded").sees(".item h2", "Coding question");
    assert!(!ben.has(".queue", "Bank fee"));
    ben.keys("gn").sees(".pill", "Replay").sees(".counts", "To review").picture("run");
    ben.keys("gr").click("a", "Matched").sees("th", "Reason").picture("matched");
    ben.open(&site, "coding_question").keys("a").sees("h2", "Answer the question").picture("answer");
    ben.keys(&format!(
        "{}{ENTER}",
        text(&ada.get("/api/accounts")["accounts"].as_array().unwrap().last().unwrap()["code"])
    ));
    ben.said("Answered for").open(&site, "bank_fee").press("Remember this rule").sees("h3", "What it would have done");
    ben.picture("remember").press("Approve and remember").said("made rule 1").keys("gp").sees("td", "approved by Ben");
    ben.click("#theme option", "Dark").open(&site, "price_variance");
    assert_eq!(ben.script("return document.documentElement.style.colorScheme"), "dark");
    ben.picture("variance");
}

#[test]
fn a_question_about_dates_asks_for_the_dates() {
    let (ben, (site, ada)) = (browser!(), Site::closed());
    ada.colleague("Ben", "controller");
    let bills = "id,date,vendor,description,amount\nP1,2026-03-09,Quayside Lettings,Wall planners Jan-Dec 2027,90.00\n";
    std::fs::write(site.path("bills.csv"), bills).unwrap();
    ada.run(MONTH);
    ada.call("POST /api/answer", json!({ "about": "P1", "account": "6950", "this_bill_only": true }));
    ben.sign_in(&site, "Ben").open(&site, "coding_question").keys("a").sees("h2", "Answer the question");
    let required = "return [...document.querySelectorAll('dialog input:required')].map((it) => it.name)";
    assert_eq!(ben.script(required), json!(["first", "last"]));
}
