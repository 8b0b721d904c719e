//! A program that uses the API.

use connect::http::{Http, Request, Response};
use serde_json::Value;

#[derive(Clone)]
pub struct Client {
    http: Http,
    pub url: String,
    headers: Vec<(String, String)>,
}

impl Client {
    pub fn new(url: &str) -> Self {
        Self { http: Http::new(true), url: url.into(), headers: Vec::new() }.with("x-tieout", "test")
    }

    /// With this header in place of any of its name; an empty value leaves it out.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| other != name);
        client.headers.extend((!value.is_empty()).then(|| (name.into(), value.into())));
        client
    }

    /// With the first cookie that `reply` sets.
    pub fn keeping(&self, reply: &Response) -> Self {
        self.with("cookie", reply.header("set-cookie").expect("a cookie").split(';').next().unwrap())
    }

    /// `route` is a method and a path.
    pub fn send(&self, route: &str, body: impl Into<Vec<u8>>) -> Response {
        let (method, path) = route.split_once(' ').unwrap();
        let method = ["GET", "POST", "PUT", "DELETE"].into_iter().find(|it| *it == method).unwrap();
        let request = Request::new(method, format!("{}{path}", self.url));
        self.http.send(&Request { headers: self.headers.clone(), body: body.into(), ..request }).unwrap()
    }

    #[track_caller]
    pub fn call(&self, route: &str, body: impl ToString) -> Value {
        let reply = self.send(route, body.to_string());
        assert_eq!(reply.status, 200, "{route}: {}", reply.text());
        serde_json::from_slice(&reply.body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), "")
    }

    /// The events of a stream, to its end.
    pub fn events(&self, path: &str) -> Vec<Value> {
        let reply = self.send(&format!("GET {path}"), "");
        reply.text().lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok()).collect()
    }

    pub fn run(&self, period: &str) -> Vec<Value> {
        self.call("POST /api/runs", serde_json::json!({ "period": period }));
        self.events("/api/runs/stream")
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
