//! The pages' files, built into the program.

use crate::reply::Reply;

macro_rules! assets {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../assets/", $name)))),*]
    };
}

/// What the login page needs.
const OPEN: &[(&str, &str)] = assets!["login.html", "login.js", "api.js", "dom.js", "base.css", "icon.svg"];

const BEHIND_LOGIN: &[(&str, &str)] = assets![
    "app.html",
    "app.js",
    "charts.js",
    "format.js",
    "frame.css",
    "frame.js",
    "pages.css",
    "parts.css",
    "parts.js",
    "route.js",
    "inbox/decide.js",
    "inbox/evidence.js",
    "inbox/item.js",
    "pages/account.js",
    "pages/audit.js",
    "pages/companies.js",
    "pages/entries.js",
    "pages/erp.js",
    "pages/files.js",
    "pages/inbox.js",
    "pages/overview.js",
    "pages/people.js",
    "pages/policy.js",
    "pages/reconcile.js",
    "pages/run.js",
];

/// Every page's address gives the one document, whose script then draws that page.
pub fn find(path: &str, is_signed_in: bool) -> Option<Reply> {
    let is_page = |name: &str| name.is_empty() || BEHIND_LOGIN.iter().any(|(it, _)| *it == format!("pages/{name}.js"));
    let name = match path.strip_prefix('/')? {
        "login" => "login.html",
        page if is_page(page) => "app.html",
        other => other.strip_prefix("assets/")?,
    };
    let (_, text) = OPEN.iter().chain(if is_signed_in { BEHIND_LOGIN } else { &[] }).find(|(it, _)| *it == name)?;
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    Some(Reply::new(content_type, *text))
}
