//! Closes with models that help, err or fail.

mod hostile;
mod server;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::folder::{Folder, id, items};
use server::{Asked, Says, Server, says};

const MONTH: &str = "2026-01";

/// A made-up company with a stranger's payment and a bank fee.
fn company(models: &str) -> Folder {
    let folder = Folder::new();
    folder.write("accounts.csv", "code,name,type\n100,Cash,asset\n190,Suspense,asset\n300,Capital,equity\n610,Rent,expense\n690,Bank fees,expense\n");
    folder.write("ledger.csv", "id,entry,date,account,debit,credit,party\nL1,J1,2026-01-02,100,900.00,,Tamwick Homes Ltd\nL2,J1,2026-01-02,300,,900.00,Tamwick Homes Ltd\n");
    let lines = "B1,2026-01-02,TAMWICK HOMES,900.00,900.00\nB2,2026-01-20,ZELLE TO ODALYS VANTERPOOL 415-555-0134,-300.00,600.00\nB3,2026-01-30,MONTHLY SERVICE FEE,-25.00,575.00";
    folder.write("bank.csv", format!("id,date,description,amount,balance\n{lines}\n"));
    let roles = "[accounts]\nsuspense = \"190\"\nbank_fees = \"690\"";
    folder.write(
        "tieout.toml",
        format!("company = \"Made Up\"\ncurrency = \"USD\"\n[[bank]]\naccount = \"100\"\n{roles}\n{models}"),
    );
    folder
}

fn conclusion(asked: &Asked, action: &str) -> Value {
    let field = |it: &Value, name: &str| it[name].as_str().unwrap_or_default().to_owned();
    let cite = |it: &Value| json!({ "id": it["id"], "party": field(it, "party"), "date": field(it, "date"), "amount": field(it, "amount") });
    let citations: Value = asked.exhibits().iter().take(2).map(cite).collect();
    json!({ "root_cause": "E1 was never booked.", "action": action, "citations": citations, "timing_ambiguous": false, "confidence": 0.95 })
}

/// Agrees with everything, and cites truly.
fn helpful(asked: &Asked) -> Says {
    let has_draft = !asked.prompt.contains("\"draft\":null");
    match asked.prompt.lines().last().unwrap_or_default() {
        task if task.starts_with("Find why") && !asked.has_called() => {
            Says::Call("search_bank", json!({ "words": "", "same_amount": false }))
        }
        task if task.contains("root_cause") => {
            says(conclusion(asked, if has_draft { "approve_draft" } else { "no_entry" }))
        }
        _ => says(json!({
            "supported": true, "reason": "It holds.", "confidence": 1, "candidate": 1, "category": "unknown", "party": 0, "narrative": "All is well."
        })),
    }
}

/// Like `helpful`, with each conclusion changed by `change`.
fn concluding(change: impl Fn(&mut Value) + Send + Sync + 'static) -> Server {
    Server::start(move |asked| {
        let mut said = conclusion(asked, "approve_draft");
        change(&mut said);
        if asked.prompt.contains("root_cause:") { says(said) } else { helpful(asked) }
    })
}

fn medium(server: &Server) -> String {
    server.as_model("[models.medium]", "first")
}

fn fee(result: &Value) -> &Value {
    items(result, "kind", "bank_fee")[0]
}

#[test]
fn each_format_investigates_with_tools_and_masks() {
    for provider in ["groq", "anthropic", "gemini"] {
        let (server, verifier) = (Server::start(helpful), Server::start(helpful));
        let folder = company(&format!(
            "{}provider = \"{provider}\"{}",
            medium(&server),
            verifier.as_model("[models.verifier]", "second")
        ));
        let result = folder.close(MONTH);
        assert_eq!(
            (&fee(&result)["investigation"]["confidence"], &fee(&result)["level"]),
            (&json!(95), &json!("stage")),
            "{result}"
        );
        let sent = [server.requests(), verifier.requests()].concat().concat();
        assert!(
            sent.contains("rows") && ["ODALYS", "VANTERPOOL", "555-0134"].iter().all(|secret| !sent.contains(secret)),
            "{sent}"
        );
        assert_eq!(sent.contains("signed"), provider == "gemini");
        assert!(folder.text(&format!("show . {}", id(fee(&result)))).contains("B3 was never booked"));
        let traced = folder.json("trace .");
        assert!(
            server.requests().iter().all(|sent| traced["calls"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["request"] == *sent))
        );
    }
}

#[test]
fn nothing_is_paid_for_twice_and_a_replay_calls_nobody() {
    let server = Server::start(helpful);
    let folder = company(&medium(&server));
    let (first, calls) = (folder.close(MONTH), server.requests().len());
    let replayed = folder.json("close . --period 2026-01 --replay");
    assert_eq!((&replayed["items"], &replayed["models"]["replay"]), (&first["items"], &json!(true)));
    assert_eq!((&replayed["models"]["verified"], &replayed["models"]["differing"]), (&json!(2), &json!(0)));
    assert_eq!((&folder.close(MONTH)["items"], server.requests().len()), (&first["items"], calls));
    folder.text(&format!("accept . {} --as Ann", id(fee(&first))));
    let result = folder.close(MONTH);
    assert_eq!(items(&result, "status", "review")[0]["investigation"]["reviewers"], json!({ "agreed": 1, "of": 1 }));
    folder.text("verify .");
}

#[test]
fn deductions_add_up_and_lower_the_level() {
    let server = concluding(|said| (said["citations"], said["timing_ambiguous"]) = (json!([]), json!(true)));
    let result = company(&medium(&server)).close(MONTH);
    assert_eq!(
        (&fee(&result)["investigation"]["confidence"], &fee(&result)["level"]),
        (&json!(65), &json!("recommend"))
    );
    assert!(result["models"]["warnings"].to_string().contains("model family"));
}

#[test]
fn each_gate_hands_over_after_three_tries() {
    let faults = [
        ("/root_cause", "The fee was 26.00.", "figures"),
        ("/action", "no_entry", "figures"),
        ("/citations/0/id", "E99", "invented_citation"),
        ("/citations/0/amount", "52.00", "citation"),
        ("/action", "post_it", "form"),
    ];
    for (place, value, check) in faults {
        let server = concluding(move |said| *said.pointer_mut(place).unwrap() = json!(value));
        let result = company(&medium(&server)).close(MONTH);
        let attempts = fee(&result)["investigation"]["attempts"].as_array().unwrap();
        assert_eq!(attempts.iter().map(|it| &it["tier"]).collect::<Vec<_>>(), ["medium", "medium", "large"]);
        assert!(
            attempts.iter().all(|it| it["failures"][0]["check"] == check && it["verdict"].is_null()),
            "{attempts:?}"
        );
    }
}

#[test]
fn code_prices_a_proposed_entry_and_only_a_person_books_it() {
    let server = Server::start(|asked| match asked.prompt.lines().last().unwrap() {
        task if task.starts_with("Find why") && !asked.has_called() => {
            Says::Call("propose_entry", json!({ "debit": "610", "credit": "100" }))
        }
        task if task.contains("root_cause") => {
            let mut said = conclusion(asked, "proposed_entry");
            said["citations"][1] = json!({ "id": "E2", "party": "", "date": "", "amount": "" });
            says(said)
        }
        _ => helpful(asked),
    });
    let folder = company(&medium(&server));
    let result = folder.close(MONTH);
    assert_eq!((&fee(&result)["entry"][0]["account"], &fee(&result)["level"]), (&json!("690"), &json!("recommend")));
    folder.text(&format!("accept . {} --as Ann", id(fee(&result))));
    assert_eq!(fee(&folder.close(MONTH))["entry"][0], json!({ "account": "610", "amount": "25.00" }));
}

#[test]
fn picks_and_proposed_rules_wait_for_a_person() {
    let rule = |passage| json!({ "passage": passage, "vendor": "Tamwick Homes", "account": "610", "from_amount": "", "since": "" });
    let rules =
        json!({ "rules": [rule("Tamwick bills are rent"), rule("words that nobody wrote")], "contradictions": [] });
    let server =
        Server::start(
            move |asked| if asked.prompt.contains("contradictions:") { says(rules.clone()) } else { helpful(asked) },
        );
    let folder = company(&medium(&server));
    folder.write("memos/policy.md", "Tamwick bills are rent.");
    let lines = "L3,J2,2026-01-18,100,,300.00,Ponmere Ltd\nL4,J2,2026-01-18,610,300.00,,Ponmere Ltd\n";
    folder.write(
        "ledger.csv",
        folder.read("ledger.csv")
            + lines
            + &lines.replace("L3", "L5").replace("L4", "L6").replace("J2", "J3").replace("Ponmere", "Zelby"),
    );
    folder.write("bank.csv", folder.read("bank.csv").replace("ZELLE TO ODALYS VANTERPOOL 415-555-0134", "PAYMENT"));
    let (before, suggested) = (folder.close(MONTH), folder.json("suggestions ."));
    assert_eq!(suggested["picks"], json!([id(items(&before, "kind", "possible_match")[0])]));
    let [rule] = suggested["rules"].as_array().unwrap().as_slice() else { panic!("{suggested}") };
    folder.text("accept . --picks --as Ann");
    folder.text(&format!("accept . --rule {} --as Ann", id(rule)));
    assert_eq!(folder.json("suggestions ."), json!({ "picks": [], "rules": [], "contradictions": [] }));
    assert_eq!(
        folder.close(MONTH)["matches"].as_array().unwrap().len(),
        before["matches"].as_array().unwrap().len() + 1
    );
}

#[test]
fn a_narrative_with_a_strange_figure_gets_one_repair() {
    for (repaired, is_kept) in [("Cash was 575.00.", true), ("Cash was six hundred and two.", false)] {
        let server = Server::start(move |asked| {
            says(
                json!({ "narrative": if asked.prompt.contains("earlier_answer_failed") { repaired } else { "Cash was 7k." } }),
            )
        });
        let folder = company(&format!("[models]\nmax_items = 0{}", medium(&server)));
        folder.close(MONTH);
        let told = app::Company::open(&folder.path("")).unwrap().result(MONTH.parse().unwrap()).unwrap().told();
        assert_eq!((told[0] == repaired, server.requests().len()), (is_kept, 2));
    }
}

#[test]
fn a_busy_server_is_waited_for_and_a_refusing_one_is_replaced() {
    let (refusing, waited) = (Server::start(|_| Says::Raw("401 No", "{}")), AtomicBool::new(false));
    let busy = Server::start(move |asked| match asked.body["response_format"]["type"] == "json_schema" {
        _ if !waited.swap(true, Ordering::Relaxed) => Says::Raw("429 Busy\r\nretry-after: 1", ""),
        true => Says::Raw("400 No schemas", "{}"),
        false => helpful(asked),
    });
    let folder = company(&(medium(&refusing) + &busy.as_model("[[models.medium.failover]]", "second")));
    let started = Instant::now();
    assert_eq!(fee(&folder.close(MONTH))["investigation"]["attempts"][0]["model"], "second");
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn the_budget_goes_to_the_largest_item() {
    let server = Server::start(helpful);
    let result = company(&format!(
        "[models]\nconcurrency = 1\nbudget = \"0.55\"{}output_price = 1000\nmax_reply_tokens = 100",
        medium(&server)
    ))
    .close(MONTH);
    assert_eq!(
        (&result["items"][0]["investigation"]["verified"], &fee(&result)["investigation"]),
        (&json!(true), &Value::Null)
    );
    assert_eq!(result["models"]["cost"].as_str().unwrap().parse(), Ok(0.5));
}

#[test]
fn eval_counts_invented_citations() {
    let (server, folder) = (
        concluding(|said| said["citations"] = json!([{ "id": "X", "party": "", "date": "", "amount": "" }])),
        Folder::new(),
    );
    folder.write("liar.toml", format!("[models]\nmax_items = 1{}", medium(&server)));
    let marks = folder.json("eval liar.toml --companies 1 --only bank/fees --only bank/exact");
    let measure = |name: &str| [0, 1].map(|setup| marks["setups"][setup][name].clone());
    assert_eq!(
        (measure("invented_citations"), measure("match_precision")),
        ([json!(0), json!(3)], [json!(1.0), json!(1.0)])
    );
    assert!(folder.json("eval --list")["scenarios"].as_array().unwrap().len() >= 35);
}

#[test]
#[ignore = "needs a model on this machine, at TIEOUT_TEST_MODEL_URL"]
fn a_real_model_changes_no_result() {
    let url = std::env::var("TIEOUT_TEST_MODEL_URL").unwrap();
    let model =
        format!("[models.medium]\nurl = \"{url}\"\nmodel = \"local\"\ntimeout_seconds = 300\nmax_reply_tokens = 160");
    let folder = company(&format!("[models]\nconcurrency = 1\nmax_items = 1\nbudget_seconds = 540\n{model}"));
    let result = folder.close(MONTH);
    println!("{}\n{}\n{}", folder.text("trace . --text"), result["items"], result["models"]);
    assert_eq!(hostile::decided(&result), hostile::decided(&company("").close(MONTH)));
    assert!(result["items"][0]["investigation"].is_object());
    assert_eq!(folder.json("close . --period 2026-01 --replay")["models"]["differing"], 0);
}
