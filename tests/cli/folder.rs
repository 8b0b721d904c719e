//! A company folder to run commands in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A generated company with the files of its first month.
    pub fn generated(plan: &demo::Plan) -> Self {
        let folder = Self::new();
        demo::generate(plan).files_through(plan.first).iter().for_each(|(path, bytes)| folder.write(path, bytes));
        folder
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside)
    }

    pub fn write(&self, inside: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(inside).parent().unwrap()).unwrap();
        fs::write(self.path(inside), content).unwrap();
    }

    pub fn read(&self, inside: &str) -> String {
        fs::read_to_string(self.path(inside)).unwrap()
    }

    /// Every file's path, the store's too.
    pub fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.0.path()).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|file| file.path().strip_prefix(self.0.path()).unwrap().display().to_string()).collect()
    }

    pub fn copy(&self) -> Self {
        let copy = Self::new();
        self.files().iter().for_each(|path| copy.write(path, fs::read(self.path(path)).unwrap()));
        copy
    }

    /// `tieout` inside the folder, with the words of `command`.
    pub fn command(&self, command: &str) -> Command {
        let mut tieout = Command::new(env!("CARGO_BIN_EXE_tieout"));
        tieout.env("TIEOUT_LOCAL_ONLY", "1");
        tieout.env("TIEOUT_SIGNING_KEY", self.path(".signing.key"));
        tieout.args(command.split_whitespace()).current_dir(self.0.path());
        tieout.env_remove("TIEOUT_AS").env_remove("TIEOUT_STORE");
        tieout
    }

    pub fn run(&self, command: &str) -> Output {
        self.command(command).output().unwrap()
    }

    #[track_caller]
    pub fn text(&self, command: &str) -> String {
        let output = self.run(command);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, command: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{command} --json"))).unwrap()
    }

    #[track_caller]
    pub fn close(&self, period: &str) -> Value {
        self.json(&format!("close . --period {period}"))
    }

    /// What a command that must be refused says.
    #[track_caller]
    pub fn refusal(&self, command: &str) -> String {
        let output = self.run(command);
        assert_eq!(output.status.code(), Some(1), "{command}: {}", String::from_utf8_lossy(&output.stdout));
        String::from_utf8(output.stderr).unwrap()
    }
}

/// The items of a result whose `field` has this value.
pub fn items<'a>(result: &'a Value, field: &str, value: &str) -> Vec<&'a Value> {
    result["items"].as_array().unwrap().iter().filter(|item| item[field] == value).collect()
}

pub fn id(item: &Value) -> &str {
    item["id"].as_str().unwrap()
}

/// The seeds to try: `TIEOUT_SEEDS` is a count such as `500`, or a range such as `17..18`.
pub fn seeds(by_default: u64) -> std::ops::Range<u64> {
    let Ok(asked) = std::env::var("TIEOUT_SEEDS") else { return 0..by_default };
    let (first, end) = asked.split_once("..").unwrap_or(("0", &asked));
    first.parse().unwrap()..end.parse().unwrap()
}

pub fn table<Cell: AsRef<[u8]>>(headings: &str, rows: impl Iterator<Item: IntoIterator<Item = Cell>>) -> Vec<u8> {
    let mut file = csv::Writer::from_writer(format!("{headings}\n").into_bytes());
    rows.for_each(|row| file.write_record(row).unwrap());
    file.into_inner().unwrap()
}

/// Shows only the first part that differs, since a result is long.
#[track_caller]
pub fn assert_same(left: &Value, right: &Value) {
    match (left, right) {
        (Value::Object(a), Value::Object(b)) if a.keys().eq(b.keys()) && a.contains_key("items") => {
            a.values().zip(b.values()).for_each(|(a, b)| assert_same(a, b));
        }
        (Value::Array(a), Value::Array(b)) => {
            a.iter().zip(b).for_each(|(a, b)| assert_same(a, b));
            assert_eq!(a.len(), b.len());
        }
        _ => assert!(left == right, "\n{left}\n{right}"),
    }
}
