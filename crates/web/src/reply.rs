//! Answers and refusals.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, LOCATION, SET_COOKIE};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use books::Problem;
use serde_json::{Value, json};

pub type Result<T = Reply> = std::result::Result<T, Refusal>;

pub struct Reply(pub Response);

impl Reply {
    pub fn new(content_type: &str, body: impl Into<Body>) -> Self {
        Self(Response::new(body.into())).with(CONTENT_TYPE, content_type)
    }

    pub fn json(value: Value) -> Self {
        Self::new("application/json", value.to_string())
    }

    pub fn done() -> Self {
        Self::json(json!({}))
    }

    /// A browser saves it and never shows it, whatever it holds.
    pub fn file(name: &str, bytes: Vec<u8>) -> Self {
        let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let disposition = format!("attachment; filename*=UTF-8''{}", name.bytes().map(escape).collect::<String>());
        Self::new("application/octet-stream", bytes).with(CONTENT_DISPOSITION, &disposition)
    }

    pub fn redirect(path: &str) -> Self {
        Self(StatusCode::SEE_OTHER.into_response()).with(LOCATION, path)
    }

    pub fn cookie(self, cookie: &str) -> Self {
        self.with(SET_COOKIE, cookie)
    }

    pub fn with(mut self, name: HeaderName, value: &str) -> Self {
        self.0.headers_mut().extend(HeaderValue::from_str(value).map(|value| (name, value)));
        self
    }
}

/// Answers with a JSON object of these fields.
macro_rules! answer {
    ($($fields:tt)*) => {
        Ok($crate::reply::Reply::json(serde_json::json!({ $($fields)* })))
    };
}
pub(crate) use answer;

#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub message: String,
    pub problems: Vec<Problem>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), problems: Vec::new() }
    }

    pub fn malformed(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn unknown(message: impl ToString) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, message)
    }

    pub fn forbidden(message: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn missing(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn conflict(message: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    pub fn body(&self) -> Value {
        match self.problems.as_slice() {
            [] => json!({ "error": self.message }),
            problems => json!({ "error": self.message, "problems": problems }),
        }
    }
}

impl From<app::Error> for Refusal {
    fn from(error: app::Error) -> Self {
        let status = match error {
            app::Error::Broken(_) | app::Error::Store(_) | app::Error::Io { .. } => StatusCode::INTERNAL_SERVER_ERROR,
            app::Error::Forbidden(_) => StatusCode::FORBIDDEN,
            app::Error::Stale(_) | app::Error::Taken(_) => StatusCode::CONFLICT,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let refusal = Self::new(status, &error);
        if let app::Error::Input(problems) = error { Self { problems, ..refusal } } else { refusal }
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        let mut reply = Self::json(refusal.body());
        *reply.0.status_mut() = refusal.status;
        reply
    }
}
