//! Models' work, as the app shows it.

use axum::routing::post;
use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::driver::browser;
use crate::site::{MARKUP, MONTH, Site, approval, mock};

/// Names a model on loopback, which answers every question with `content`.
fn add_model(client: &Client, content: &str) -> u16 {
    let usage = json!({ "prompt_tokens": 321, "completion_tokens": 9 });
    let reply = json!({ "choices": [{ "message": { "content": content }, "finish_reason": "stop" }], "usage": usage });
    let url = mock(|_| axum::Router::new().route("/chat/completions", post(reply.to_string())));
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
