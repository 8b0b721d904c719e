//! Models' work, as the app shows it.

use axum::routing::post;
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::driver::{ENTER, browser};
use crate::site::{MARKUP, MONTH, Site, approval, mock};

/// Names a model on loopback, which answers every question with `content`.
fn add_model(client: &Client, content: &'static str) -> u16 {
    add_answering(client, move |_| json!({ "content": content }))
}

/// `answer` makes the model's message from the request.
fn add_answering(client: &Client, answer: impl Fn(Value) -> Value + Clone + Send + Sync + 'static) -> u16 {
    let reply = move |request: String| {
        let choice = json!({ "message": answer(serde_json::from_str(&request).unwrap()), "finish_reason": "stop" });
        let usage = json!({ "prompt_tokens": 321, "completion_tokens": 9 });
        std::future::ready(json!({ "choices": [choice], "usage": usage }).to_string())
    };
    let url = mock(|_| axum::Router::new().route("/chat/completions", post(reply)));
    let Value::Object(settings) = client.get("/api/settings") else { panic!() };
    let text = format!("{}[models.medium]\nurl = \"{url}\"\nmodel = \"made-up\"\n", text(&settings["text"]));
    client.status("PUT /api/settings", json!({ "text": text, "seen": settings["seen"] }))
}

#[test]
fn only_a_site_admin_chooses_where_the_server_sends_text() {
    let (_site, ada) = Site::closed();
    assert_eq!([add_model(&ada.colleague("Ben", "admin"), MARKUP), add_model(&ada, MARKUP)], [403, 200]);
    assert!(ada.run(MONTH).iter().any(|event| event["model"] == "made-up" && event["input_tokens"] == 321));
}

#[test]
fn the_overview_tells_the_models_narrative_until_the_figures_change() {
    let (_site, ada) = Site::closed();
    add_model(&ada, r#"{"narrative": "The month is nearly done."}"#);
    ada.run(MONTH);
    let told = ada.get("/api/overview")["narrative"].take();
    assert!(told[0] == "The month is nearly done." && text(&told[1]).contains("the model made-up"), "{told}");
    ada.call("POST /api/approve", approval(&ada.item("bank_fee")));
    assert!(text(&ada.get("/api/overview")["narrative"][0]).starts_with("On 2026-03-31"));
}

#[test]
fn a_run_shows_each_call_and_an_item_what_was_sent() {
    let (ben, (site, ada)) = (browser!(), Site::closed());
    ada.colleague("Ben", "controller");
    add_model(&ada, MARKUP);
    ben.sign_in(&site, "Ben").keys("gn").press("Run the close").sees(".pill", "Finished");
    ben.sees("td", "made-up").sees("td", "321").picture("models").open(&site, "bank_fee").sees(".pill", "Not verified");
    ben.click("summary", "Sent to model").sees("pre", "25.00").sees("pre", MARKUP).picture("investigation");
    assert!(!ben.has("main img", ""));
}

/// Would book each item to rent, and agrees with itself.
fn suggest_rent(request: Value) -> Value {
    let messages = list(&request["messages"]).iter().filter_map(|it| it["content"].as_str());
    let prompt = messages.collect::<Vec<_>>().join("\n");
    if prompt.contains("Find why") && !request.to_string().contains("tool_call_id") {
        let function = json!({ "name": "propose_entry", "arguments": r#"{"debit": "6100", "credit": "1000"}"# });
        return json!({ "tool_calls": [{ "id": "1", "type": "function", "function": function }] });
    }
    let shown = prompt.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let cite = |it: Value| ["id", "party", "date", "amount"].map(|name| (name, json!(it[name].as_str().unwrap_or(""))));
    let citations: Value = shown.filter(|it| it["id"].is_string()).take(2).map(cite).map(Value::from_iter).collect();
    let said = json!({
        "root_cause": "It was never booked.", "action": "proposed_entry", "citations": citations, "timing_ambiguous": false,
        "confidence": 0.95, "supported": true, "reason": "It holds.",
    });
    json!({ "content": said.to_string() })
}

#[test]
fn a_suggested_entry_is_taken_up_as_an_edit() {
    let (ben, (site, ada)) = (browser!(), Site::closed());
    ada.colleague("Ben", "controller");
    add_answering(&ada, suggest_rent);
    ada.run(MONTH);
    assert_eq!(ada.item("bank_fee")["entry"][0]["account"], "6900");
    ben.sign_in(&site, "Ben").open(&site, "bank_fee").press("Use the suggested entry").sees(".pill", "Balanced");
    ben.picture("suggested").keys(ENTER).said("waits for someone else");
    assert_eq!(ada.item("bank_fee")["entry"][0], json!({ "account": "6100", "amount": "25.00" }));
}
