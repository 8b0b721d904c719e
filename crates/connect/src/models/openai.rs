//! `POST /chat/completions`, with only the fields that every such server accepts.

use books::models::{Chat, Message, Model, Provider, Reply, Tool};
use serde_json::{Value, json};

use super::{Format, Wire, call_id, list, tool_call};

pub static WIRE: Wire = Wire {
    request,
    reply,
    key: ("authorization", "Bearer "),
    headers: &[],
    usage: ("/usage/prompt_tokens", &["/usage/completion_tokens"]),
};

fn request(model: &Model, chat: &Chat, format: Format) -> (String, Value) {
    let mut messages = vec![json!({ "role": "system", "content": chat.system })];
    for (turn, message) in chat.messages.iter().enumerate() {
        match message {
            Message::User(text) => messages.push(json!({ "role": "user", "content": text })),
            Message::Called(calls) => {
                let made = calls.iter().enumerate().map(|(place, (call, _))| {
                    let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
                    let mut made = json!({ "id": call_id(turn, place), "type": "function", "function": function });
                    if let Some(signature) = &call.signature {
                        made["extra_content"] = json!({ "google": { "thought_signature": signature } });
                    }
                    made
                });
                messages.push(json!({ "role": "assistant", "content": "", "tool_calls": made.collect::<Value>() }));
                let results = calls.iter().enumerate();
                messages.extend(results.map(
                    |(place, it)| json!({ "role": "tool", "tool_call_id": call_id(turn, place), "content": it.1 }),
                ));
            }
        }
    }
    let mut body = match model.provider {
        Some(Provider::Openai) => {
            json!({ "model": model.model, "messages": messages, "max_completion_tokens": model.max_reply_tokens })
        }
        _ => {
            json!({ "model": model.model, "messages": messages, "max_tokens": model.max_reply_tokens, "temperature": 0 })
        }
    };
    let tool = |it: &Tool| json!({ "type": "function", "function": it });
    match (&chat.schema, format) {
        (None, _) => body["tools"] = chat.tools.iter().map(tool).collect(),
        (Some(schema), Format::Schema) => {
            body["response_format"] =
                json!({ "type": "json_schema", "json_schema": { "name": "answer", "strict": true, "schema": schema } });
        }
        (Some(_), Format::Json) => body["response_format"] = json!({ "type": "json_object" }),
        (Some(_), Format::Plain) => {}
    }
    ("chat/completions".into(), body)
}

fn reply(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let content = &choice["message"]["content"];
    let text = content.as_str().into_iter().chain(list(content).filter_map(|chunk| chunk["text"].as_str())).collect();
    let call = |it: &Value| {
        tool_call(
            &it["function"]["name"],
            &it["function"]["arguments"],
            &it["extra_content"]["google"]["thought_signature"],
        )
    };
    (choice["finish_reason"] != "length")
        .then(|| Reply { text, calls: list(&choice["message"]["tool_calls"]).filter_map(call).collect() })
}
