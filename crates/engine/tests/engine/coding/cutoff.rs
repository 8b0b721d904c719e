use books::Date;
use serde_json::json;
use tieout_engine::coding::Reply;

use super::{Desk, sketch};

/// Each entry as `month debit credit amount`.
fn entries(desk: &Desk) -> Vec<String> {
    let entries = desk.close().1.into_iter().flat_map(|finding| finding.entries);
    entries
        .map(|it| format!("{} {} {} {}", it.period, it.lines[0].account, it.lines[1].account, it.lines[0].amount))
        .collect()
}

#[test]
fn a_prepaid_schedule_goes_by_days_and_its_last_month_takes_the_rounding() {
    let desk = sketch().bill("Quillon Soft,1000,Plan Jan 1 - Mar 31,Shop").desk();
    assert_eq!(
        json!(desk.close().0[0].periods),
        json!({"2026-01": "344.44", "2026-02": "311.11", "2026-03": "344.45"})
    );
    assert_eq!(entries(&desk), ["2026-01 140 610 655.56", "2026-02 610 140 311.11", "2026-03 610 140 344.45"]);
}

#[test]
fn a_later_bill_for_this_month_is_accrued_and_reversed() {
    let desk = sketch().bill_on("2026-02-20", "Quillon Soft,900,Plan,Shop,2026-01-22,2026-02-20").desk();
    assert_eq!(entries(&desk), ["2026-01 610 220 300.00", "2026-02 220 610 300.00"]);
}

#[test]
fn a_closed_month_shows_in_the_periods_and_takes_no_entry() {
    let desk = sketch().bill("Quillon Soft,900,Plan for December,Shop").desk();
    assert_eq!((json!(desk.close().0[0].periods), entries(&desk)), (json!({"2025-12": "900.00"}), vec![]));
}

#[test]
fn unclear_dates_ask_until_they_are_answered() {
    let rows = ["Plan 01/02/2026 - 01/03/2026,Shop", "Plan,Shop,2026-01-01,", "Plan,Shop,2026-02-01,2026-01-01"];
    let mut desk = rows.iter().fold(sketch(), |sketch, row| sketch.bill(&format!("Quillon Soft,805,{row}"))).desk();
    assert_eq!(desk.coded(), ["PeriodAmbiguous"; 3]);
    let service = Some((Date::constant(2026, 2, 1), Date::constant(2026, 2, 28)));
    desk.reply(Reply { about: "B1".into(), service, ..Reply::default() });
    assert_eq!((desk.coded()[0].as_str(), json!(desk.close().0[0].periods)), ("610", json!({"2026-02": "805.00"})));
}

#[test]
fn a_length_of_time_without_both_its_ends_asks() {
    for text in ["12 months from 1 January 2026", "Annual plan starting January 2026", "Plan for last month"] {
        assert_eq!(
            sketch().bill(&format!("Quillon Soft Ltd,805,{text},Shop")).desk().coded(),
            ["PeriodAmbiguous"],
            "{text}"
        );
    }
}

/// The first and last month of a March bill with this text, or that it asks.
fn months_of(text: &str) -> String {
    let sketch = sketch().bill_on("2026-03-16", &format!("Quillon Soft Ltd,805,{text},Shop"));
    let coding = sketch.reopen(Desk::default(), "2026-03").close().0.remove(0);
    let months: Vec<_> = coding.periods.keys().collect();
    coding.reason.map_or_else(|| format!("{} {}", months[0], months[months.len() - 1]), |it| format!("{it:?}"))
}

#[test]
fn a_month_that_may_be_a_name_or_describe_a_thing_asks() {
    for text in [
        "Advice re May v Hartley",
        "Legal fees: May v Hartley",
        "Consulting for April Okafor",
        "TRAINING FOR JAN DEKKER",
        "Flowers for Mrs May",
        "Portrait of our Theresa May",
        "Work on Q3 2026 share issue",
        "Legal work on the Q4 2025 takeover",
        "Banners for April trade fair",
        "Wall planners Jan-Dec 2027",
        "Desk diaries 1 Apr 2026 - 31 Mar 2027",
        "Posters October 2026",
    ] {
        assert_eq!(months_of(text), "PeriodAmbiguous", "{text}");
    }
}

#[test]
fn a_month_that_says_when_the_service_was_is_read() {
    for (expected, texts) in [
        ("2026-01 2026-01", &["Advice for January", "Jan Rent", "Jan deliveries", "January Catering"][..]),
        ("2026-02 2026-02", &["Re February retainer", "Work done in February at Leeds", "Feb 2026 Courier Runs"]),
        ("2026-03 2026-03", &["Advice for March Hare Ltd"]),
        (
            "2026-04 2026-04",
            &[
                "April Office Rent",
                "Pest control April",
                "April - Unit Four",
                "1-30 April Unit Four",
                "Apr 1-30 patrols",
            ],
        ),
        (
            "2026-04 2026-06",
            &["Q2 2026 software licence", "Monitoring Apr-Jun 2026", "Guarding April to June inclusive"],
        ),
        ("2027-01 2027-12", &["Licence Jan-Dec 2027", "Calendar app subscription Jan-Dec 2027"]),
        ("2026-09 2027-08", &["Monitoring 1 Sep 2026 - 31 Aug 2027"]),
    ] {
        texts.iter().for_each(|text| assert_eq!(months_of(text), expected, "{text}"));
    }
}
