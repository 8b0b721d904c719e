//! Real Chromium, through the little of WebDriver that the tests need.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::Engine;
use serde_json::{Value, json};

use crate::client::{Client, text};

pub const ENTER: &str = "\u{e007}";
const PATIENCE: Duration = Duration::from_secs(30);

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server --window-size=1440,1040";

/// The last match of a selector that has the text; with a dialog open, only inside it.
const FIND: &str = "const [selector, text] = arguments;
    if (document.querySelector('[aria-busy=true]')) return null;
    const scope = [...document.querySelectorAll('dialog')].pop() ?? document;
    return [...scope.querySelectorAll(selector)].findLast((it) => it.textContent.includes(text)) ?? null";

pub struct Browser {
    driver: Child,
    session: Client,
    folder: tempfile::TempDir,
}

/// A browser, or else the test ends here and says so.
macro_rules! browser {
    () => {
        match $crate::driver::Browser::start() {
            Some(browser) => browser,
            None => return,
        }
    };
}
pub(crate) use browser;

impl Browser {
    pub fn start() -> Option<Self> {
        let launch =
            || Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let Ok(mut driver) = launch() else {
            assert!(std::env::var_os("TIEOUT_TEST_BROWSER").is_none(), "chromedriver is required, and is not on PATH");
            // Past the test harness, which hides what a passing test prints.
            _ = writeln!(
                std::io::stderr(),
                "skipped {}: no chromedriver",
                std::thread::current().name().unwrap_or_default()
            );
            return None;
        };
        // Now and then chromedriver exits as it starts, perhaps because the port that it picked is taken.
        let started = (0..5).find_map(|_| {
            let mut said = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
            let port = said.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
            if port.is_none() {
                _ = driver.wait();
                driver = launch().unwrap();
            }
            port
        });
        let port = started.expect("chromedriver starts");
        let session = Client::new(&format!("http://127.0.0.1:{port}/session"));
        let mut browser = Self { driver, session, folder: tempfile::tempdir().unwrap() };
        // Chromium does not start as root with its sandbox on.
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|it| it.stdout == b"0\n");
        let flags: Vec<_> = FLAGS.split(' ').chain(is_root.then_some("--no-sandbox")).collect();
        let options = json!({ "args": flags, "prefs": { "download.default_directory": browser.folder.path() } });
        let wanted = json!({ "goog:chromeOptions": options, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let started = browser.command("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session.url += &format!("/{}", text(&started["sessionId"]));
        Some(browser)
    }

    #[track_caller]
    fn command(&self, path: &str, body: Value) -> Value {
        self.session.call(&format!("POST {path}"), body)["value"].take()
    }

    pub fn go(&self, url: &str) -> &Self {
        self.command("/url", json!({ "url": url }));
        self
    }

    pub fn script(&self, script: &str) -> Value {
        self.command("/execute/sync", json!({ "script": script, "args": [] }))
    }

    #[track_caller]
    fn until<T>(&self, what: &str, attempt: impl Fn() -> Option<T>) -> T {
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            match attempt() {
                Some(found) => return found,
                None => std::thread::sleep(Duration::from_millis(40)),
            }
        }
        panic!("no {what} in:\n{}\n{:?}", text(&self.script("return document.body.innerText")), self.errors())
    }

    fn find(&self, selector: &str, words: &str) -> Option<String> {
        let reply =
            self.session.send("POST /execute/sync", json!({ "script": FIND, "args": [selector, words] }).to_string());
        let found: Value = serde_json::from_slice(&reply.body).ok().filter(|_| reply.is_success())?;
        Some(text(found["value"].as_object()?.values().next()?).into())
    }

    /// Tries until the element is there and stays there, since the page may be drawn again meanwhile.
    #[track_caller]
    fn act(&self, selector: &str, words: &str, action: &str, body: Value) -> &Self {
        self.until(&format!("`{selector}` with `{words}`"), || {
            let route = format!("POST /element/{}/{action}", self.find(selector, words)?);
            self.session.send(&route, body.to_string()).is_success().then_some(self)
        })
    }

    #[track_caller]
    pub fn sees(&self, selector: &str, words: &str) -> &Self {
        self.until(&format!("`{selector}` with `{words}`"), || self.find(selector, words).map(|_| self))
    }

    pub fn has(&self, selector: &str, words: &str) -> bool {
        self.sees("main", "").find(selector, words).is_some()
    }

    #[track_caller]
    pub fn click(&self, selector: &str, words: &str) -> &Self {
        self.act(selector, words, "click", json!({}))
    }

    #[track_caller]
    pub fn press(&self, label: &str) -> &Self {
        self.click("button:enabled, a.button", label)
    }

    /// Types into the field of this name.
    #[track_caller]
    pub fn fill(&self, name: &str, value: &str) -> &Self {
        self.act(&format!("[name={name}]"), "", "value", json!({ "text": value }))
    }

    /// Presses keys, wherever the focus is.
    pub fn keys(&self, keys: &str) -> &Self {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        self.command(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes.collect::<Vec<_>>() }] }),
        );
        self
    }

    pub fn upload(&self, files: &[(&str, &str)]) -> &Self {
        files.iter().for_each(|(name, content)| std::fs::write(self.folder.path().join(name), content).unwrap());
        let paths: Vec<_> = files.iter().map(|(name, _)| self.folder.path().join(name).display().to_string()).collect();
        self.act("[type=file]", "", "value", json!({ "text": paths.join("\n") }))
    }

    #[track_caller]
    pub fn downloaded(&self, name: &str) -> PathBuf {
        self.until(name, || {
            Some(self.folder.path().join(name)).filter(|path| path.metadata().is_ok_and(|it| it.len() > 0))
        })
    }

    /// What scripts threw and what the security policy blocked. A refusal from the API is neither.
    pub fn errors(&self) -> Vec<Value> {
        let mut entries = self.command("/se/log", json!({ "type": "browser" })).as_array().unwrap().clone();
        entries.retain(|entry| entry["source"] != "network");
        entries
    }

    /// Saves a light and a dark picture, if `TIEOUT_SCREENSHOTS` names a folder for them.
    pub fn picture(&self, name: &str) -> &Self {
        let Some(folder) = std::env::var_os("TIEOUT_SCREENSHOTS") else { return self };
        for theme in ["dark", "light"] {
            self.script(&format!("document.documentElement.style.colorScheme = '{theme}'"));
            let png = base64::engine::general_purpose::STANDARD.decode(text(&self.session.get("/screenshot")["value"]));
            std::fs::write(Path::new(&folder).join(format!("{name}-{theme}.png")), png.unwrap()).unwrap();
        }
        self
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let errors = if std::thread::panicking() { Vec::new() } else { self.errors() };
        self.session.send("DELETE ", "");
        _ = self.driver.kill();
        _ = self.driver.wait();
        assert_eq!(errors, [""; 0]);
    }
}
