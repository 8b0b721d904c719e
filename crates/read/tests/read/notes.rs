//! Memos and Slack.

use std::io::{Cursor, Write};

use books::Part;
use books::settings::Layout;

use crate::samples::SLACK;
use crate::{attempt, request};

#[test]
fn a_memo_has_its_writer_and_the_best_date_that_it_gives() {
    let note = |name, text: &str| {
        let note = attempt(name, Some(Part::Memos), text).unwrap().records.notes.remove(0);
        format!("{} {:?}", note.author, note.date)
    };
    assert_eq!(note("2026-02-close.md", "# Close\n\n**From:** Ann Lee, Controller\n"), "Ann Lee Some(2026-02-28)");
    assert_eq!(
        note("2026-02.txt", "Author: Bo Ray <bo@example.com>\r\nDate: March 3, 2026\r\n"),
        "Bo Ray Some(2026-03-03)"
    );
    assert_eq!(note("policy.md", "Hello"), " None");
}

#[test]
fn slack_reads_the_same_unpacked_zipped_or_both() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, json) in SLACK {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(json.as_bytes()).unwrap();
    }
    let (zip, layout) = (zip.finish().unwrap().into_inner(), Layout::default());
    let mut files: Vec<_> = SLACK.iter().map(|(path, json)| (request(path, None, &layout), json.as_bytes())).collect();
    files.push((request("slack.zip", None, &layout), &zip));
    for files in [&files[..4], &files[4..], &files] {
        let notes = tieout_read::slack(files).unwrap();
        let shown: Vec<_> =
            notes.iter().map(|it| format!("{} {} {}: {}", it.id, it.thread, it.author, it.text)).collect();
        assert_eq!(shown, ["C1/10.1 C1/10.1 Ann Lee: @Ann Lee R&D < 5? plan", "C1/20.1 C1/10.1 Ann Lee (guest): Yes"]);
    }
}
