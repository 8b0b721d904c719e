//! Anthropic's `POST /messages`. A schema is asked for as a tool that must be called.

use books::models::{Chat, Message, Model, Reply, Tool};
use serde_json::{Value, json};

use super::{Format, Wire, call_id, list, tool_call};

pub static WIRE: Wire = Wire {
    request,
    reply,
    key: ("x-api-key", ""),
    headers: &[("anthropic-version", "2023-06-01")],
    usage: ("/usage/input_tokens", &["/usage/output_tokens"]),
};

const ANSWER: &str = "answer";

fn request(model: &Model, chat: &Chat, format: Format) -> (String, Value) {
    let turns = chat.messages.iter().enumerate().flat_map(|(turn, message)| match message {
        Message::User(text) => vec![json!({ "role": "user", "content": text })],
        Message::Called(calls) => {
            let pair = |(place, (call, result)): (usize, &(books::models::ToolCall, String))| {
                let id = call_id(turn, place);
                let used = json!({ "type": "tool_use", "id": id, "name": call.name, "input": call.arguments });
                (used, json!({ "type": "tool_result", "tool_use_id": id, "content": result }))
            };
            let (used, results): (Vec<_>, Vec<_>) = calls.iter().enumerate().map(pair).unzip();
            vec![json!({ "role": "assistant", "content": used }), json!({ "role": "user", "content": results })]
        }
    });
    let messages: Value = turns.collect();
    let mut body = json!({ "model": model.model, "max_tokens": model.max_reply_tokens, "system": chat.system, "messages": messages });
    let tool = |it: &Tool| json!({ "name": it.name, "description": it.description, "input_schema": it.parameters });
    match &chat.schema {
        None => body["tools"] = chat.tools.iter().map(tool).collect(),
        Some(schema) if format == Format::Schema => {
            body["tools"] =
                json!([tool(&Tool { name: ANSWER, description: "Give the answer", parameters: schema.clone() })]);
            body["tool_choice"] = json!({ "type": "tool", "name": ANSWER });
        }
        Some(_) => {}
    }
    ("messages".into(), body)
}

fn reply(body: &Value) -> Option<Reply> {
    let blocks = || list(&body["content"]);
    let reply = match blocks().find(|block| block["name"] == ANSWER) {
        Some(answer) => Reply { text: answer["input"].to_string(), calls: Vec::new() },
        None => Reply {
            text: blocks().filter_map(|block| block["text"].as_str()).collect(),
            calls: blocks().filter_map(|block| tool_call(&block["name"], &block["input"], &Value::Null)).collect(),
        },
    };
    (body["stop_reason"] != "max_tokens").then_some(reply)
}
