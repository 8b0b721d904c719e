//! `tieout serve`, as a script starts it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::folder::Folder;

#[test]
fn it_prints_a_link_and_answers_nobody_else() {
    let folder = Folder::new();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tieout"));
    command.args(["serve", "--port", "0", "--json"]).arg(folder.path("new"));
    let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
    let printed = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let printed: Value = serde_json::from_str(&printed).unwrap();
    let url = printed["url"].as_str().unwrap();
    let answers = ["/api/items", &printed["link"].as_str().unwrap()[url.len()..]].map(|path| {
        let (mut socket, mut answer) = (TcpStream::connect(&url["http://".len()..]).unwrap(), String::new());
        write!(socket, "GET {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n").unwrap();
        socket.read_to_string(&mut answer).map(|_| answer).unwrap_or_default()
    });
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(url.starts_with("http://127.0.0.1:") && answers[0].starts_with("HTTP/1.1 401"), "{answers:?}");
    assert!(answers[1].contains("HttpOnly"), "{answers:?}");
}
