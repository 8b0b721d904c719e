//! Model clients: OpenAI-compatible servers, Anthropic and Gemini.

mod anthropic;
mod gemini;
mod openai;

use std::time::{Duration, Instant};

use books::models::{Chat, Model, Provider, Reply, ToolCall};
use serde_json::{Value, json};

use crate::http::{self, Http, Request, Retry};

pub const NOT_JSON: &str = "the reply is not JSON";
const MOST_REPLY_BYTES: u64 = 1 << 20;

/// How the answer's shape is asked for. A server that refuses one way is asked the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    #[default]
    Schema,
    Json,
    Plain,
}

impl Format {
    pub fn simpler(self) -> Option<Self> {
        [Self::Json, Self::Plain].into_iter().find(|next| *next > self)
    }
}

/// One provider's way of writing requests and replies.
struct Wire {
    request: fn(&Model, &Chat, Format) -> (String, Value),
    /// The header that carries the key, and what goes before it.
    key: (&'static str, &'static str),
    headers: &'static [(&'static str, &'static str)],
    /// Gives nothing for a reply that was cut off.
    reply: fn(&Value) -> Option<Reply>,
    /// JSON pointers to the tokens in, and to those that add up to the tokens out.
    usage: (&'static str, &'static [&'static str]),
}

fn wire(model: &Model) -> &'static Wire {
    match model.provider {
        Some(Provider::Anthropic) => &anthropic::WIRE,
        Some(Provider::Gemini) if !model.address().ends_with("/openai") => &gemini::WIRE,
        _ => &openai::WIRE,
    }
}

pub struct Exchange {
    pub sent: String,
    /// With any echo of the key struck out.
    pub received: String,
    pub status: Option<u16>,
    /// Tokens in and out, as the server reports them or else estimated.
    pub usage: (u64, u64),
    pub reply: Result<Reply, String>,
}

/// Puts `chat` to `model`. With its retries it takes no longer than the model's time-out, and ends by `deadline`.
/// An error means that the set-up is wrong and nothing was sent.
pub fn call(http: &Http, model: &Model, chat: &Chat, format: Format, deadline: Instant) -> Result<Exchange, String> {
    let (wire, key, timeout) = (wire(model), key(model)?, Duration::from_secs_f64(model.timeout_seconds));
    let (path, body) = (wire.request)(model, chat, format);
    let (url, sent) = (format!("{}/{path}", model.address()), body.to_string());
    let request = Request { timeout, most_bytes: MOST_REPLY_BYTES, ..Request::new("POST", url) };
    let mut request = wire
        .headers
        .iter()
        .fold(request.body("application/json", sent.clone()), |it, (name, value)| it.header(name, *value));
    if let Some(key) = &key {
        request = request.header(wire.key.0, format!("{}{key}", wire.key.1));
    }
    let response = match http
        .send_retrying(&request, Retry::within(timeout.min(deadline.saturating_duration_since(Instant::now()))))
    {
        Ok(response) => response,
        Err(http::Error::NotSent(why)) => return Err(why),
        Err(error) => {
            return Ok(Exchange {
                sent,
                received: String::new(),
                status: None,
                usage: (0, 0),
                reply: Err(error.to_string()),
            });
        }
    };
    // A very short key is a placeholder, and striking it out would garble the reply.
    let received = key
        .iter()
        .filter(|key| key.len() > 7)
        .fold(response.text().into_owned(), |text, key| text.replace(key, "[key]"));
    let (mut usage, mut reply) =
        ((0, 0), Err(format!("status {}: {}", response.status, received.chars().take(200).collect::<String>())));
    if response.is_success() {
        let body: Value = serde_json::from_str(&received).unwrap_or_default();
        let count = |pointer: &&str| body.pointer(pointer)?.as_u64().map(|it| it.min(u32::MAX.into()));
        let output = wire.usage.1.iter().filter_map(count).reduce(|a, b| a + b);
        usage = (count(&wire.usage.0).unwrap_or(sent.len() as u64 / 4), output.unwrap_or(received.len() as u64 / 4));
        reply = read(model, &received);
    }
    Ok(Exchange { sent, received, status: Some(response.status), usage, reply })
}

/// The reply in the body of a successful response.
pub fn read(model: &Model, received: &str) -> Result<Reply, String> {
    let body: Value = serde_json::from_str(received).map_err(|_| NOT_JSON)?;
    let reply = (wire(model).reply)(&body).ok_or("the reply was cut off at `max_reply_tokens`")?;
    let text = reply.text.rsplit("</think>").next().unwrap_or_default().trim().to_owned();
    if text.is_empty() && reply.calls.is_empty() {
        Err("the reply is empty".into())
    } else {
        Ok(Reply { text, ..reply })
    }
}

/// A provider's usual key goes to that provider's own address only.
fn key(model: &Model) -> Result<Option<String>, String> {
    let usual = model.provider.map(Provider::defaults).filter(|(address, _)| model.address().starts_with(address));
    let Some(name) = model.key_env.as_deref().or(usual.and_then(|it| it.1)) else { return Ok(None) };
    match std::env::var(name).ok().filter(|key| !key.trim().is_empty()) {
        None => Err("the environment variable that should hold its key is not set".into()),
        Some(_) if !http::is_private(model.address()) => Err("a key is never sent over plain HTTP; use https".into()),
        Some(key) => Ok(Some(key.trim().to_owned())),
    }
}

/// Nine letters and digits, which every provider accepts.
fn call_id(turn: usize, place: usize) -> String {
    format!("call{turn:03}{place:02}")
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn tool_call(name: &Value, arguments: &Value, signature: &Value) -> Option<ToolCall> {
    let arguments = arguments.as_str().map_or(Some(arguments.clone()), |text| serde_json::from_str(text).ok());
    let arguments = arguments.filter(Value::is_object).unwrap_or(json!({}));
    Some(ToolCall { name: name.as_str()?.to_owned(), arguments, signature: signature.as_str().map(str::to_owned) })
}
