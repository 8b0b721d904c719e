//! Coding two files, and answering, stating and printing a company's policy.

use serde_json::{Value, json};

use crate::folder::{Folder, id, items};

fn fields<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}

#[test]
fn two_files_are_coded_from_posted_lines_or_from_a_ledger() {
    let (folder, months) = (Folder::new(), || (1..=9).map(|month| format!("2025-{month:02}-10")));
    let posted = months().map(|day| format!("{day},Orm,North,400,Power\n{day},Orm,South,400,Water\n"));
    folder.write("posted.csv", format!("date,vendor,entity,amount,account\n{}", posted.collect::<String>()));
    folder
        .write("bills.csv", "id,date,vendor,entity,amount\nA,2025-10-09,Orm,South,410\nB,2025-10-09,Pell,South,410\n");
    let result = folder.json("code posted.csv bills.csv");
    assert_eq!(fields(&result["codings"], "status"), ["coded", "review"]);
    assert_eq!(
        (&result["codings"][0]["account"], &result["codings"][1]["reason"]),
        (&json!("Water"), &json!("NO_RULE"))
    );
    assert!(folder.text("code posted.csv bills.csv").contains("Orm, entity South → Water"));
    assert!(folder.text("backtest posted.csv").contains("in use"));
    assert!(folder.refusal("code bills.csv posted.csv").contains("no line of the history has an account"));

    let entry = |day: String| {
        format!(
            "B{day},{day},Power,400,,Orm\nB{day},{day},Owed,,400,Orm\nP{day},{day},Owed,400,,Orm\nP{day},{day},Cash,,400,Orm\n"
        )
    };
    folder.write(
        "ledger.csv",
        format!("entry,date,account,debit,credit,party\n{}", months().map(entry).collect::<String>()),
    );
    let first = &folder.json("code ledger.csv bills.csv")["codings"][0];
    assert_eq!((&first["status"], &first["account"]), (&json!("coded"), &json!("Power")));
}

/// Nine months of bills from `party` in the ledger, and October's bill from the vendor `V1`, still to be coded.
fn with_history(party: &str) -> Folder {
    let folder = Folder::new();
    let entry = |at| format!("J{at},2025-0{at}-10,610,400,,{party}\nJ{at},2025-0{at}-10,210,,400,{party}\n");
    folder.write(
        "ledger.csv",
        format!("entry,date,account,debit,credit,party\n{}", (1..=9).map(entry).collect::<String>()),
    );
    folder.write("accounts.csv", "code,name,type\n150,Machinery,asset\n210,Payables,liability\n610,Power,expense\n");
    folder.write("vendors.csv", "id,name\nV1,Orm Ltd\nV2,Pell\n");
    folder.write("bills.csv", "id,date,vendor_id,amount\nA,2025-10-09,V1,400\nB,2025-10-09,V2,70\n");
    folder
}

#[test]
fn a_vendor_id_stands_for_the_name_in_the_vendor_list() {
    for party in ["Orm Ltd", "V1"] {
        let result = with_history(party).close("2025-10");
        assert_eq!(fields(&result["codings"], "status"), ["coded", "review"], "{party}");
        assert!(items(&result, "kind", "coding_question")[0].to_string().contains("Pell's bill B"));
    }
}

#[test]
fn an_answer_and_a_stated_rule_each_make_a_version_that_can_be_withdrawn() {
    let folder = Folder::generated(&demo::Plan { only: vec!["coding".into()], ..demo::Plan::new(2) });
    let first = folder.close("2026-01");
    let stranger = first["codings"].as_array().unwrap().iter().find(|it| it["reason"] == "NO_RULE").unwrap();
    let [question, account] = ["question", "account"].map(|field| stranger[field].as_str().unwrap());
    let is_asked =
        || items(&folder.close("2026-01"), "kind", "coding_question").into_iter().any(|it| id(it) == question);
    assert!(is_asked());
    assert!(folder.refusal(&format!("answer . {question} 999999 --as Ada")).contains("not an account"));
    assert!(folder.text(&format!("answer . {question} {account} --as Ada")).contains("Version 1"));
    assert!(!is_asked());

    folder.text(&format!("add-rule . {account} --words parking --as Ada"));
    assert_eq!(fields(&folder.json("policy . --diff 0")["added"], "id"), ["V1", "V2"]);
    folder.text("retire . --policy-version 2 --as Ada");
    assert_eq!(fields(&folder.json("policy . --diff 2")["removed"], "id"), ["V2"]);
    assert!(folder.refusal("retire . --policy-version 2 --as Ada").contains("no rule of version 2"));
    assert!(folder.text("policy .").contains("3. Ada withdrew version 2"));
    folder.text("verify .");
}
