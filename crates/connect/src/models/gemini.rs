//! Gemini's `POST /models/NAME:generateContent`.

use books::models::{Chat, Message, Model, Reply, Tool, ToolCall};
use serde_json::{Value, json};

use super::{Format, Wire, list, tool_call};

pub static WIRE: Wire = Wire {
    request,
    reply,
    key: ("x-goog-api-key", ""),
    headers: &[],
    usage: (
        "/usageMetadata/promptTokenCount",
        &["/usageMetadata/candidatesTokenCount", "/usageMetadata/thoughtsTokenCount"],
    ),
};

fn request(model: &Model, chat: &Chat, format: Format) -> (String, Value) {
    let pair = |(call, result): &(ToolCall, String)| {
        let mut made = json!({ "functionCall": { "name": call.name, "args": call.arguments } });
        call.signature.iter().for_each(|signature| made["thoughtSignature"] = json!(signature));
        (made, json!({ "functionResponse": { "name": call.name, "response": { "result": result } } }))
    };
    let turns = chat.messages.iter().flat_map(|message| match message {
        Message::User(text) => vec![json!({ "role": "user", "parts": [{ "text": text }] })],
        Message::Called(calls) => {
            let (made, results): (Vec<_>, Vec<_>) = calls.iter().map(pair).unzip();
            vec![json!({ "role": "model", "parts": made }), json!({ "role": "user", "parts": results })]
        }
    });
    let mut body =
        json!({ "systemInstruction": { "parts": [{ "text": chat.system }] }, "contents": turns.collect::<Value>() });
    let mut config = json!({ "maxOutputTokens": model.max_reply_tokens });
    let tool =
        |it: &Tool| json!({ "name": it.name, "description": it.description, "parametersJsonSchema": it.parameters });
    match &chat.schema {
        None => body["tools"] = json!([{ "functionDeclarations": chat.tools.iter().map(tool).collect::<Value>() }]),
        Some(_) if format == Format::Plain => {}
        Some(schema) => {
            config["responseMimeType"] = json!("application/json");
            if format == Format::Schema {
                config["responseJsonSchema"] = schema.clone();
            }
        }
    }
    body["generationConfig"] = config;
    (format!("models/{}:generateContent", model.model.trim_start_matches("models/")), body)
}

fn reply(body: &Value) -> Option<Reply> {
    let candidate = &body["candidates"][0];
    let parts = || list(&candidate["content"]["parts"]);
    let text = parts().filter(|part| part["thought"] != true).filter_map(|part| part["text"].as_str()).collect();
    let call =
        |it: &Value| tool_call(&it["functionCall"]["name"], &it["functionCall"]["args"], &it["thoughtSignature"]);
    (candidate["finishReason"] != "MAX_TOKENS").then(|| Reply { text, calls: parts().filter_map(call).collect() })
}
