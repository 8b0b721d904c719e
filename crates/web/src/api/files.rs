//! A company's files and settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use app::File;
use books::settings::{DateOrder, DecimalMark, Layout, Sign};
use books::{Part, Text, sha256};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list::merged;
use crate::call::Call;
use crate::desk::Desk;
use crate::operation::{Nothing, Operation};
use crate::reply::{Refusal, Reply, Result, answer};

const MOST_BYTES: usize = 200_000_000;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("GET /api/files", "Every file, with how it was read and proved", files),
        Operation::upload("PUT /api/files", "Add a file. One that cannot be used yet waits", add, MOST_BYTES),
        Operation::new("DELETE /api/files", "Remove a file", remove),
        Operation::new("PUT /api/files/layout", "Say how to read a file", lay_out),
        Operation::new("GET /api/settings", "The text of tieout.toml", settings),
        Operation::new("PUT /api/settings", "Rewrite tieout.toml", change_settings),
    ]
}

pub fn survey(desk: &Desk) -> Result<Arc<Value>> {
    let stamp = desk.with_log(|company| Ok(company.survey_stamp()?))?;
    // A company of its own, so that other pages do not wait while every file is read.
    desk.survey.get(stamp, || {
        let (files, problems) = desk.home.start()?.survey()?;
        Ok(json!({ "files": files, "problems": problems }))
    })
}

fn files(call: &Call, _: Nothing) -> Result {
    let fields: Vec<_> = read::layout_fields().collect();
    let choices = json!({ "parts": Part::ALL, "fields": fields, "most_bytes": MOST_BYTES });
    Ok(Reply::json(merged(choices, Value::clone(&*survey(&*call.desk()?)?))))
}

#[derive(Deserialize, JsonSchema)]
struct Upload {
    name: String,
    /// Such as ledger or bank. By default the name or the content tells.
    #[schemars(with = "Option<String>")]
    part: Option<Part>,
    /// Whether it may take the place of a different file of that name.
    #[serde(default)]
    replace: bool,
}

fn add(call: &Call, Upload { name, part, replace }: Upload) -> Result {
    let file = File { path: name, bytes: call.body.to_vec() };
    call.company(|company| answer! { "path": company.offer(call.person(), file, part, replace)? })
}

#[derive(Deserialize, JsonSchema)]
struct Path {
    path: String,
}

fn remove(call: &Call, Path { path }: Path) -> Result {
    call.company(|company| Ok(company.withdraw_file(call.person(), &path)?)).map(|()| Reply::done())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Stated {
    path: String,
    /// dmy, mdy or ymd.
    #[schemars(with = "Option<String>")]
    dates: Option<DateOrder>,
    /// point or comma.
    #[schemars(with = "Option<String>")]
    decimal: Option<DecimalMark>,
    /// positive or negative.
    #[schemars(with = "Option<String>")]
    money_out: Option<Sign>,
    sheet: Option<String>,
    /// For each field, its heading or its column's number from 1.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    columns: BTreeMap<Text, Text>,
}

fn lay_out(call: &Call, Stated { path, dates, decimal, money_out, sheet, columns }: Stated) -> Result {
    let layout = Layout { dates, decimal, money_out, sheet: sheet.map(Text::from), columns, ..Layout::default() };
    call.company(|company| Ok(company.lay_out(call.person(), &path, &layout)?)).map(|()| Reply::done())
}

fn settings(call: &Call, _: Nothing) -> Result {
    let text = call.desk()?.with_log(|company| Ok(company.settings_text()?))?;
    answer! { "seen": sha256(text.as_bytes()), "text": text }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    text: String,
    /// The hash that came with the text that was edited.
    seen: String,
}

fn change_settings(call: &Call, Settings { text, seen }: Settings) -> Result {
    // `[models]` names addresses that the server calls and environment variables that it sends there.
    let models = |text: &str| text.parse::<toml::Table>().map(|mut it| it.remove("models")).ok();
    let before = call.desk()?.with_log(|company| Ok(company.settings_text()?))?;
    read::settings("tieout.toml", text.as_bytes()).map_err(app::Error::from)?;
    if !call.caller.is_admin && (models(&text).is_none() || models(&text) != models(&before)) {
        return Err(Refusal::forbidden("only a site admin can change [models]"));
    }
    call.company(|company| Ok(company.change_settings(call.person(), &text, &seen)?)).map(|()| Reply::done())
}
