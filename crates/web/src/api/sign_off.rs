//! Signing a month off, reopening it, and its package.

use std::io::{Cursor, Write};

use app::{File, SigningKey};
use axum::http::StatusCode;
use books::Role;
use schemars::JsonSchema;
use serde::Deserialize;
use zip::write::SimpleFileOptions;

use crate::call::Call;
use crate::operation::{Nothing, Operation};
use crate::reply::{Refusal, Reply, Result, answer};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("POST /api/sign-off", "Sign the month off, if nothing blocks it", sign_off),
        Operation::new("POST /api/reopen", "Withdraw the sign-off of the month and of every later one", reopen),
        Operation::new("GET /api/package", "The close package, zipped. Before sign-off it is a draft", package)
            .giving_a_file(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Note {
    #[serde(default)]
    note: String,
}

fn sign_off(call: &Call, Note { note }: Note) -> Result {
    let mut company = call.desk_for(Role::Controller)?.import(&|_| {})?;
    let key = call.shared.signing_key.as_deref().map_or_else(SigningKey::of_user, SigningKey::at)?;
    answer! { "checkpoint": company.sign_off(call.person(), company.period(call.period)?, &note, &key)? }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reason {
    reason: String,
}

fn reopen(call: &Call, Reason { reason }: Reason) -> Result {
    call.company(
        |company| answer! { "reopened": company.reopen(call.person(), company.period(call.period)?, &reason)? },
    )
}

fn package(call: &Call, _: Nothing) -> Result {
    // A company of its own, so that the pages do not wait while it is put together.
    let mut company = call.desk()?.home.current()?;
    let period = company.period(call.period)?;
    let package = company.package(period)?;
    let name = format!("close-{period}{}.zip", if package.checkpoint.is_none() { "-draft" } else { "" });
    let bytes = zipped(&package.files).map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error))?;
    Ok(Reply::file(&name, bytes))
}

fn zipped(files: &[File]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for File { path, bytes } in files {
        archive.start_file(path, SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
