//! The operations, a file for each subject.

mod companies;
mod decide;
mod entries;
mod erp;
mod files;
mod items;
mod list;
mod log;
mod login;
mod month;
mod policy;
mod reconcile;
mod runs;
mod sign_off;
mod users;

use crate::call::Call;
use crate::desk::Desk;
use crate::operation::{Access, Nothing, Operation};
use crate::reply::Reply;

pub fn operations() -> Vec<Operation> {
    let subjects = [
        login::operations,
        users::operations,
        companies::operations,
        files::operations,
        runs::operations,
        month::operations,
        sign_off::operations,
        items::operations,
        decide::operations,
        reconcile::operations,
        entries::operations,
        erp::operations,
        policy::operations,
        log::operations,
    ];
    let document = |call: &Call, _: Nothing| Ok(Reply::json(crate::openapi::document(&call.shared)));
    let document = Operation::new("GET /api/openapi.json", "This document", document).open_to(Access::Person);
    subjects.into_iter().flat_map(|operations| operations()).chain([document]).collect()
}

/// Does the slow work behind the pages before anyone waits for it. What fails here fails again on its page.
pub fn warm(desk: &Desk) {
    _ = desk.with_books(|company| Ok(_ = company.result(company.period(None)?)?.graph()));
    _ = desk.with_books(|company| Ok(_ = company.policy(company.period(None)?)?));
    _ = files::survey(desk);
}
