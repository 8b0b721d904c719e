//! What the lower crates say is shown in the browser too, so a command or an option belongs in a hint.

use crate::small_books::{books, id_of};

#[test]
fn only_a_hint_names_a_command_or_an_option() {
    let crates = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("crates");
    let folders = ["app/src", "books/src", "connect/src", "engine/src", "read/src", "store/src"];
    let files = folders.iter().flat_map(|folder| walkdir::WalkDir::new(crates.join(folder))).flatten();
    let names_one = |line: &&str| {
        let has_option = line
            .split([' ', '`'])
            .any(|word| word.strip_prefix("--").is_some_and(|it| it.starts_with(char::is_alphabetic)));
        (has_option || line.contains("`tieout "))
            && !line.trim().starts_with("//")
            && !line.to_lowercase().contains("hint")
    };
    let mut checked = 0;
    for file in files.filter(|file| file.path().extension().is_some_and(|it| it == "rs")) {
        let code = std::fs::read_to_string(file.path()).unwrap();
        assert_eq!(code.lines().find(names_one), None, "{}", file.path().display());
        checked += 1;
    }
    assert!(checked > folders.len());
}

#[test]
fn the_terminal_adds_the_command_to_a_refusal() {
    let folder =
        books("B1 | 01-05 | 500.00 | ACME\nB2 | 01-31 | -25.00 | MONTHLY SERVICE FEE", "L1 | 01-05 | 500.00 | Acme");
    let fee = id_of(&folder, "2026-01", "B2");
    folder.text(&format!("approve . {fee} --as Ada"));
    assert!(folder.refusal(&format!("reject . {fee} --as Ada")).ends_with("to open it again\n  hint: tieout undo\n"));
    folder.write("odd.csv", "date,amount\n03/04/2026,1.00\n");
    assert!(folder.refusal("inspect odd.csv").contains("--dates dmy"));
}
