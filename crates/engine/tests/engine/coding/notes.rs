use serde_json::json;

use super::{Sketch, sketch};

const OWNER: &str = "Ines Varga";

fn billed() -> Sketch {
    sketch().bill("Quillon Soft Ltd,805,Plan,Shop")
}

fn said(text: &str) -> Vec<String> {
    billed().memo(OWNER, "2025-12-20", text).desk().coded()
}

fn thread(messages: &[(&str, &str)]) -> Vec<String> {
    let message = |(&(author, text), at): (_, u32)| json!({"user_profile": {"real_name": author}, "text": text, "ts": format!("{}.1", 1_766_232_000 + at), "thread_ts": "1766232000.1"});
    let mut sketch = billed();
    let messages: Vec<_> = messages.iter().zip(0..).map(message).collect();
    sketch.notes.push(("slack/books/2025-12-20.json".into(), json!(messages).to_string().into()));
    sketch.desk().coded()
}

#[test]
fn an_owners_move_holds_the_bills_in_any_wording() {
    for text in [
        "From January, Quillon Soft Ltd goes to 620.",
        "Quillon is hosting, really. Use 620 going forward.",
        "Please book Quillon Soft under Cloud Hosting as of 1 Jan.",
        "Quillon Soft: 610 -> 620",
        "Quillon Soft has been reclassified to 620.",
        "Move Quillon Soft off 610 and onto 620.",
        "Quillon Soft moves over to 620, per contract 4471.",
        "New deal with Quillon Soft (over $30,000 a year): code it to 620.",
        "Don't forget Quillon Soft goes to 620. Any questions about the coding?",
        "Use 620 for Quillon Soft Ltd.; 610 is wrong.",
        "Don't put Quillon in Software any more.",
        "We should change how we treat Quillon.",
        "| Vendor | Account |\n|---|---|\n| Quillon Soft | 620 |",
        "Effective next month we reclassify\nQuillon Soft to cost of sales (620).",
    ] {
        assert_eq!(said(text), ["Conflicted"], "{text}");
    }
    let coding = billed().memo(OWNER, "2025-12-20", "All is well.\n\nQuillon moves to 620.").desk().close().0.remove(0);
    assert_eq!((coding.account.as_str(), coding.passages[0].passage.as_str()), ("620", "Quillon moves to 620."));
}

#[test]
fn an_instruction_may_run_over_several_paragraphs() {
    for text in [
        "We have signed a new deal with Quillon Soft.\n\nIts bills go to 620.",
        "Quillon Soft leaves us no choice from January.\n\nThe new account is 620.",
        "## Quillon Soft\n\nThe service is hosted now.\n\nUse 620.",
        "Subject: a new contract with Quillon Soft\n\nFrom January, use 620.",
        "Quillon Soft:\n- new account: 620",
        "From January the following go to 620:\n\n1. Tessary Foods\n2. Quillon Soft",
        "- Quillon Soft\n- Tessary Foods\n\nBoth go to 620.",
    ] {
        let coding = billed().memo(OWNER, "2025-12-20", text).desk().close().0.remove(0);
        assert_eq!((coding.account.as_str(), said(text)), ("620", vec!["Conflicted".into()]), "{text}");
    }
    for text in [
        "Quillon Soft sent its statement late.\n\nHosting goes to 620.",
        "## Quillon Soft\n\nAll is well.\n\n## Hosting\n\nUse 620.",
        "Quillon Soft stays in 610.\n\nThe rest of them go to 620.",
        "Hosting goes to 620.\n\nStill to call:\n- Quillon Soft",
    ] {
        assert_eq!(said(text), ["610"], "{text}");
    }
}

#[test]
fn an_owner_may_sign_a_memo_in_several_ways() {
    for author in ["I. Varga", "Varga, Ines", "Controller"] {
        assert_eq!(
            billed().memo(author, "2025-12-20", "Quillon moves to 620.").desk().coded(),
            ["Conflicted"],
            "{author}"
        );
    }
}

#[test]
fn other_talk_about_a_vendor_changes_nothing() {
    for text in [
        "Quillon Soft stays in 610.",
        "Quillon Soft belongs in 610, not 620.",
        "From March, Quillon Soft goes to 620.",
        "Quillon Soft sent its statement late.",
        "Reclassed one Quillon bill to 620 after a mistake.",
        "Tessary Foods goes to 620. Quillon Soft is fine in 610.",
        "Payments over $500 need a second approver.",
    ] {
        assert_eq!(said(text), ["610"], "{text}");
    }
}

#[test]
fn a_thread_ends_as_its_owner_says() {
    let idea = ("Clerk", "Should Quillon Soft go to 620?");
    assert_eq!(thread(&[idea]), ["610"]);
    assert_eq!(thread(&[idea, (OWNER, "No, keep it in 610")]), ["610"]);
    assert_eq!(thread(&[("Clerk", "Quillon belongs in 620"), (OWNER, "Nope")]), ["610"]);
    assert_eq!(thread(&[idea, (OWNER, "Yes, go ahead")]), ["Conflicted"]);
    assert_eq!(thread(&[idea, (OWNER, "Sounds good")]), ["Conflicted"]);
    assert_eq!(thread(&[idea, (OWNER, "Yes, no problem")]), ["Conflicted"]);
    let dated = (OWNER, "Code Quillon to 620 from January.");
    assert_eq!(thread(&[dated, ("Clerk", "And December's?"), (OWNER, "No, keep those in 610.")]), ["Conflicted"]);
    assert_eq!(thread(&[idea, (OWNER, "No, use 630")]), ["Conflicted"]);
    assert_eq!(thread(&[idea, ("Clerk", "ok")]), ["610"]);
    assert_eq!(thread(&[(OWNER, "Move Quillon to 620"), (OWNER, "Sorry, ignore that")]), ["610"]);
    assert_eq!(thread(&[(OWNER, "Move Quillon to 620"), (OWNER, "No rush")]), ["Conflicted"]);
}

#[test]
fn two_notes_that_disagree_hold_and_show_both() {
    let notes = billed().memo(OWNER, "2025-12-18", "Quillon goes to 610.").memo(
        "Bo Lind",
        "2025-12-22",
        "Quillon goes to 620.",
    );
    let coding = notes.desk().close().0.remove(0);
    assert!(coding.why.starts_with("Two notes disagree") && coding.passages.len() == 2, "{coding:?}");
}

#[test]
fn a_move_that_history_bears_out_codes_and_cites_the_note() {
    let moved = sketch().monthly(1..=10, "Orm Data", "610", 500, "Kit,Shop").monthly(
        11..=12,
        "Orm Data",
        "620",
        500,
        "Kit,Shop",
    );
    let desk =
        moved.memo(OWNER, "2025-10-28", "Orm Data goes to 620 from November.").bill("Orm Data,505,Kit,Shop").desk();
    assert_eq!(desk.coded(), ["620"]);
    assert!(desk.close().0[0].rule.as_ref().unwrap().source.to_string().contains("from November"));
}

#[test]
fn a_stated_limit_narrows_a_gap_and_holds_what_would_cross_it() {
    let tools = sketch()
        .steady("Orm", "630", 900)
        .steady("Orm", "150", 6000)
        .steady("Pell", "630", 1900)
        .steady("Landlord", "620", 7000);
    let bills = ["Orm,2400", "Orm,2600", "Orm,2500", "Pell,2600", "Landlord,7005"];
    let billed = bills.iter().fold(tools, |sketch, bill| sketch.bill(&format!("{bill},Plan,Shop")));
    assert_eq!(billed.desk().coded(), ["Ambiguous", "Ambiguous", "Ambiguous", "630", "620"]);
    for text in [
        "Tools of $2,500 or more go to 150.",
        "We capitalize purchases above 2.5k.",
        "Tools of $2,500+ go to 150.",
        "Tools from $2,500 go to 150 once received.",
        "Items over $2,500 are fixed assets.",
        "Capitalisation policy for 2026: the limit is lowered from $5,000 to $2,500.",
        "Items > 2500 USD: Machinery (150)",
    ] {
        let coded = billed.clone().memo(OWNER, "2025-01-05", text).desk().coded();
        assert_eq!(coded, ["630", "150", "Ambiguous", "Ambiguous", "620"], "{text}");
    }
    let raised = sketch().steady("Orm", "630", 900).steady("Orm", "150", 6000).bill("Orm,6005,Plan,Shop");
    assert_eq!(raised.memo(OWNER, "2025-12-20", "The limit for 150 rises to $10,000.").desk().coded(), ["Ambiguous"]);
}

#[test]
fn a_bill_under_a_threshold_is_not_guessed_to_be_above_it() {
    let history = Sketch::default().steady("Pell", "150", 4000).monthly([2, 3], "Pell", "630", 200, "Drill,Shop");
    let memo = history.memo("Ines Varga", "2025-12-20", "Capitalise purchases of 5,000.00 or more to 150 Machinery.");
    let asked = memo.bill("Pell,4010,Plan,Shop").desk().close().0.remove(0);
    assert!(asked.why.contains("is under the threshold"), "{}", asked.why);
    assert_eq!((asked.account.as_str(), asked.alternatives[0].account.as_str()), ("630", "150"));
}
