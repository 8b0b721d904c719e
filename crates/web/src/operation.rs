//! One thing that the API does. The routes and the OpenAPI document are both made from these.

use axum::http::Method;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::call::Call;
use crate::reply::{Refusal, Result};

const MOST_JSON_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Anyone,
    Person,
    /// An admin of the whole site.
    Admin,
    /// Someone who can see the company that the query names. What they may change there is for `app` to say.
    Member,
}

/// What a request's body holds. Unless it is JSON, the input comes from the query.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Json,
    File,
}

pub type Handler<I> = fn(&Call, I) -> Result;

pub struct Operation {
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    pub access: Access,
    pub takes: Takes,
    pub most_bytes: usize,
    /// The media type of its answer.
    pub gives: &'static str,
    pub input: fn(&mut SchemaGenerator) -> Schema,
    pub run: Box<dyn Fn(&Call) -> Result + Send + Sync>,
}

pub trait Input: DeserializeOwned + JsonSchema + 'static {}
impl<I: DeserializeOwned + JsonSchema + 'static> Input for I {}

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

impl Operation {
    /// `route` is a method and a path, such as `GET /api/items`.
    pub fn new<I: Input>(route: &'static str, summary: &'static str, handler: Handler<I>) -> Self {
        let has_body = route.starts_with("POST") || route.starts_with("PUT");
        Self::taking(if has_body { Takes::Json } else { Takes::Nothing }, route, summary, handler)
    }

    pub fn upload<I: Input>(
        route: &'static str,
        summary: &'static str,
        handler: Handler<I>,
        most_bytes: usize,
    ) -> Self {
        Self { most_bytes, ..Self::taking(Takes::File, route, summary, handler) }
    }

    fn taking<I: Input>(takes: Takes, route: &'static str, summary: &'static str, handler: Handler<I>) -> Self {
        let (method, path) = route.split_once(' ').expect("a route is a method and a path");
        let run = move |call: &Call| {
            let input = match takes {
                Takes::Json if call.body.is_empty() => serde_json::from_str("{}").map_err(Refusal::malformed),
                Takes::Json => serde_json::from_slice(&call.body).map_err(Refusal::malformed),
                Takes::Nothing | Takes::File => serde_urlencoded::from_str(call.query()).map_err(Refusal::malformed),
            };
            handler(call, input?)
        };
        Self {
            method: method.parse().expect("a route starts with a method"),
            path,
            summary,
            access: Access::Member,
            takes,
            most_bytes: MOST_JSON_BYTES,
            gives: "application/json",
            input: I::json_schema,
            run: Box::new(run),
        }
    }

    pub fn open_to(self, access: Access) -> Self {
        Self { access, ..self }
    }

    pub fn giving(self, gives: &'static str) -> Self {
        Self { gives, ..self }
    }

    pub fn giving_a_file(self) -> Self {
        self.giving("application/octet-stream")
    }
}
