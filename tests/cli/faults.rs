//! Commands that fail, die or collide leave all of their work or none, and the next run finishes it.

use std::process::{Child, Command, Output, Stdio};
use std::time::Instant;

use books::event::Event;
use serde_json::Value;

use crate::folder::{Folder, assert_same, seeds};
use crate::small_books::{books, id_of};

const CLOSE: &str = "close . --period 2026-01";
const BANK: &str = "
    B1 | 01-05 | -25.00  | SERVICE CHARGE
    B2 | 01-06 | 12.50   | INTEREST PAID
    B3 | 01-07 | -400.01 | QUILLON PRESS INV 7731
    B4 | 01-08 | 910.00  | MARLOW KILNS
    B5 | 01-09 | -31.00  | WIRE FEE";
const LEDGER: &str = "
    L3 | 01-06 | -400.00 | Quillon Press | 7731
    L4 | 01-07 | 910.00  | Marlow Kilns";

/// A command, the folder that it starts from, and the folder that it leaves when nothing goes wrong.
struct Case {
    command: String,
    before: Folder,
    after: Folder,
    ends: [State; 2],
    result: Value,
}

/// The log without its times, and the files that commands wrote.
#[derive(Debug, PartialEq)]
struct State(Vec<String>, Vec<(String, Vec<u8>)>);

impl State {
    /// Taking in the files is a whole step of its own, before the command's work, and is left out.
    fn of(folder: &Folder) -> Self {
        let company = app::Company::open(&folder.path(""));
        let company = company.inspect_err(|error| assert!(error.to_string().contains("not been closed"), "{error}"));
        let log = company.iter().inspect(|company| _ = company.verify().unwrap()).flat_map(|company| company.log());
        let log = log.filter(|it| !matches!(it.event, Event::FilesRead { .. }));
        // A checkpoint covers the time of day.
        let said = |it: &Event| if let Event::SignedOff(_) = it { "signed off".into() } else { it.to_string() };
        let written = folder.files().into_iter().filter(|path| path.starts_with("out"));
        Self(
            log.map(|it| format!("{}: {}", it.actor, said(&it.event))).collect(),
            written.map(|path| (path.clone(), std::fs::read(folder.path(&path)).unwrap())).collect(),
        )
    }
}

/// One month's work, each command starting from what the last one left.
fn cases() -> Vec<Case> {
    let mut folder = books(BANK, LEDGER);
    let items = ["B1", "B2", "B5"].map(|line| id_of(&folder.copy(), "2026-01", line)).join(" ");
    folder.write(".signing.key", "5e".repeat(32));
    let commands = [
        CLOSE.into(),
        format!("approve . {items} --remember --as Ada"),
        "export . --out out.csv".into(),
        "sign-off . --period 2026-01 --as Bo".into(),
        "package . --out out".into(),
    ];
    let case = |command: String| {
        let (before, after) = (folder.copy(), folder.copy());
        after.text(&command);
        folder = after.copy();
        let (ends, result) = ([&before, &after].map(State::of), after.copy().close("2026-01"));
        assert_ne!(ends[0], ends[1]);
        Case { command, before, after, ends, result }
    };
    commands.into_iter().map(case).collect()
}

impl Case {
    /// Checks what a disturbed run left in `folder`, and that running again ends as an undisturbed run does.
    #[track_caller]
    fn recovers(&self, folder: &Folder, output: &Output) {
        let (State(log, files), [before, after], command) = (State::of(folder), &self.ends, &self.command);
        let said = String::from_utf8_lossy(&output.stderr);
        let is_done = log == after.0 && files == after.1;
        match output.status.code() {
            Some(0) => assert!(is_done, "{command} was acknowledged and left {log:?}"),
            Some(1) => assert!(log == before.0 && files == before.1, "{command} said {said} and left {log:?}"),
            Some(_) => panic!("{command}: {said}"),
            // A file is put in its place only after the log has it.
            None => {
                assert!(is_done || files == before.1 && [&before.0, &after.0].contains(&&log), "{command}: {log:?}")
            }
        }
        if !is_done {
            folder.text(command);
            assert!(State::of(folder).1 == after.1, "{command} wrote something else the second time");
        }
        assert_same(&folder.close("2026-01"), &self.result);
    }

    fn start(&self, folder: &Folder) -> Child {
        start(folder, &self.command)
    }
}

fn start(folder: &Folder, command: &str) -> Child {
    folder.command(command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn sql(folder: &Folder, script: &str) {
    rusqlite::Connection::open(folder.path(".tieout/store.db")).unwrap().execute_batch(script).unwrap();
}

#[test]
fn each_write_to_the_store_may_fail() {
    let writes = ["INSERT ON events", "INSERT ON files", "INSERT ON heads", "UPDATE ON heads", "INSERT ON secrets"];
    for case in cases().iter().filter(|case| case.ends[0].0 != case.ends[1].0) {
        for failing in 1.. {
            let folder = case.before.copy();
            app::Site::default().at(&folder.path("")).unwrap().start().unwrap();
            sql(&folder, &format!("CREATE TABLE fuse AS SELECT {failing} AS writes"));
            for (write, number) in writes.iter().zip(0..) {
                // FAIL keeps the transaction's earlier statements, so it is for tieout to take them back.
                let burn =
                    "UPDATE fuse SET writes = writes - 1; SELECT RAISE(FAIL, 'blown') FROM fuse WHERE writes = 0";
                sql(&folder, &format!("CREATE TRIGGER fuse_{number} BEFORE {write} BEGIN {burn}; END"));
            }
            let output = folder.run(&case.command);
            sql(&folder, "DELETE FROM fuse");
            case.recovers(&folder, &output);
            if output.status.success() {
                assert!(failing > 3, "{} made no write fail", case.command);
                break;
            }
        }
    }
}

/// With a limit on the size of files, a write past it fails as on a full disk, or kills the process on the spot.
#[cfg(unix)]
#[test]
fn the_disk_may_fill_and_the_process_may_die_inside_any_write() {
    for case in cases() {
        for (signal, first) in [("trap '' XFSZ", 0), ("ulimit -c 0", 3)] {
            for blocks in std::iter::successors(Some(first), |blocks| Some(blocks + 12 + blocks / 4)) {
                let folder = case.before.copy();
                let script = format!("{signal}; ulimit -f {blocks}; exec \"$0\" {}", case.command);
                let mut shell = Command::new("sh");
                shell.args(["-c", &script, env!("CARGO_BIN_EXE_tieout")]).current_dir(folder.path(""));
                shell.env("TIEOUT_SIGNING_KEY", ".signing.key").env_remove("TIEOUT_STORE");
                let output = shell.output().unwrap();
                case.recovers(&folder, &output);
                if output.status.success() {
                    assert!(blocks > first, "{} met no limit", case.command);
                    break;
                }
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn the_process_may_be_killed_at_any_moment() {
    for case in cases() {
        let (folder, started) = (case.before.copy(), Instant::now());
        folder.text(&case.command);
        let whole_run = started.elapsed();
        for seed in seeds(6) {
            let folder = case.before.copy();
            let mut child = case.start(&folder);
            std::thread::sleep(whole_run.mul_f64(fastrand::Rng::with_seed(seed).f64()));
            child.kill().unwrap();
            case.recovers(&folder, &child.wait_with_output().unwrap());
        }
    }
}

#[test]
fn one_command_run_several_times_at_once_decides_once() {
    for case in cases() {
        for _ in seeds(3) {
            let folder = case.before.copy();
            let outputs = [(); 4].map(|()| case.start(&folder)).map(|child| child.wait_with_output().unwrap());
            assert!(outputs.iter().any(|output| output.status.success()), "{outputs:?}");
            let may_repeat = case.after.copy().run(&case.command).status.success();
            assert!(!may_repeat || outputs.iter().all(|output| output.status.success()), "{outputs:?}");
            // Each close and each export is logged, however often it runs.
            let State(mut log, files) = State::of(&folder);
            log.dedup();
            assert_eq!(State(log, files), case.ends[1]);
            assert_same(&folder.close("2026-01"), &case.result);
        }
    }
}

#[test]
fn different_commands_at_once_all_take_effect() {
    let start_from = books(BANK, LEDGER);
    let [fee, interest, wire] = ["B1", "B2", "B5"].map(|line| id_of(&start_from, "2026-01", line));
    let commands = [
        format!("approve . {fee} --as Ada"),
        format!("approve . {interest} --as Bo"),
        format!("reject . {wire} --as Cy"),
        "unmatch . B4 --as Di".into(),
        CLOSE.into(),
    ];
    let in_turn = start_from.copy();
    commands.iter().for_each(|command| _ = in_turn.text(command));
    for _ in seeds(4) {
        let folder = start_from.copy();
        for child in commands.each_ref().map(|command| start(&folder, command)) {
            let output = child.wait_with_output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
        folder.text("verify .");
        assert_same(&folder.close("2026-01"), &in_turn.close("2026-01"));
    }
}
