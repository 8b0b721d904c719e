//! A request to a model and its reply, in no provider's format.

use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Chat {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// The JSON Schema of the answer. Some providers refuse one beside tools, so a chat has either.
    pub schema: Option<Value>,
}

#[derive(Clone, Debug, Serialize)]
pub enum Message {
    User(String),
    /// A turn in which the model called tools, each with its result.
    Called(Vec<(ToolCall, String)>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolCall {
    pub name: String,
    /// Always an object.
    pub arguments: Value,
    /// What the provider wants back unchanged with the call.
    pub signature: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
}
