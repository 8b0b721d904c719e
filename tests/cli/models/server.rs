//! A model server on loopback that speaks all three formats and answers as a test tells it to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

pub enum Says {
    Text(String),
    Call(&'static str, Value),
    /// A status with any headers after it, and a body.
    Raw(&'static str, &'static str),
    Nothing(Duration),
}

pub fn says(value: Value) -> Says {
    Says::Text(format!("<think>{{hm}}</think>```json\n{value}\n```"))
}

pub struct Asked {
    pub body: Value,
    pub prompt: String,
}

impl Asked {
    /// The records that the model was shown.
    pub fn exhibits(&self) -> Vec<Value> {
        self.prompt
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|it| it["id"].is_string())
            .collect()
    }

    pub fn has_called(&self) -> bool {
        ["tool_call_id", "tool_result", "functionResponse"].iter().any(|mark| self.body.to_string().contains(mark))
    }
}

pub struct Server {
    port: u16,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Asked) -> Says + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), requests: Arc::default() };
        let shared = Arc::new((answer, server.requests.clone()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || serve(&stream, &shared.0, &shared.1));
            }
        });
        server
    }

    /// Its settings under the TOML heading `table`.
    pub fn as_model(&self, table: &str, model: &str) -> String {
        format!("\n{table}\nurl = \"http://127.0.0.1:{}/v1\"\nmodel = \"{model}\"\n", self.port)
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn serve(mut stream: &TcpStream, answer: &impl Fn(&Asked) -> Says, requests: &Mutex<Vec<String>>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut bytes = vec![0; head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?];
    reader.read_exact(&mut bytes).ok()?;
    let body: Value = serde_json::from_slice(&bytes).ok()?;
    requests.lock().unwrap().push(String::from_utf8(bytes).ok()?);
    let path = head[0].split(' ').nth(1)?;
    let place = match path {
        "/v1/chat/completions" => "/messages/1/content",
        "/v1/messages" => "/messages/0/content",
        _ => "/contents/0/parts/0/text",
    };
    let prompt = body.pointer(place)?.as_str()?.to_owned();
    let (status, reply) = match answer(&Asked { body, prompt }) {
        Says::Raw(status, body) => (status, body.to_owned()),
        Says::Nothing(wait) => {
            std::thread::sleep(wait);
            return None;
        }
        said => ("200 OK", written(path, said).to_string()),
    };
    write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{reply}", reply.len()).ok()
}

fn written(path: &str, said: Says) -> Value {
    let (message, block, part) = match said {
        Says::Call(name, arguments) => (
            json!({ "tool_calls": [{ "id": "a", "function": { "name": name, "arguments": arguments.to_string() } }] }),
            json!({ "type": "tool_use", "id": "a", "name": name, "input": arguments }),
            json!({ "functionCall": { "name": name, "args": arguments }, "thoughtSignature": "signed" }),
        ),
        Says::Text(text) => {
            (json!({ "content": text }), json!({ "type": "text", "text": text }), json!({ "text": text }))
        }
        _ => Default::default(),
    };
    match path {
        "/v1/chat/completions" => {
            json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": 900, "completion_tokens": 100 } })
        }
        "/v1/messages" => json!({ "content": [block] }),
        _ => json!({ "candidates": [{ "content": { "parts": [part] } }] }),
    }
}
