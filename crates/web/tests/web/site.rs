//! A server on loopback, over a small made-up company.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::client::{Client, list, text};

pub const MONTH: &str = "2026-03";
pub const PASSWORD: &str = "a long made-up password";
pub const MARKUP: &str = "<img src=x onerror=document.title='run'><b>bold</b>";

pub const ACCOUNTS: &str = "code,name,type\n1000,Checking,asset\n1900,Suspense,asset\n3000,Capital,equity\n\
    4000,Sales,income\n4900,Interest income,income\n6100,Rent,expense\n6900,Bank fees,expense\n6950,Sundries,expense\n";

pub const LEDGER: &str = "id,entry,date,account,debit,credit,party,reference,memo
L1,J1,2026-02-28,1000,5000.00,,,,Opening balance
L2,J1,2026-02-28,3000,,5000.00,,,Opening balance
L3,J2,2026-03-03,1000,1200.00,,Fernhill Cafe,INV-201,Receipt
L4,J2,2026-03-03,4000,,1200.00,Fernhill Cafe,INV-201,Receipt
L5,J3,2026-03-05,6100,900.00,,Quayside Lettings,,March rent
L6,J3,2026-03-05,1000,,900.00,Quayside Lettings,,March rent
L7,J4,2026-03-30,6950,310.00,,Marlow Joinery,1042,Shelves
L8,J4,2026-03-30,1000,,310.00,Marlow Joinery,1042,Shelves
";

/// Two lines match. A fee, interest and a payment that nothing explains are left for a person.
pub fn bank() -> String {
    format!(
        "id,date,description,amount,balance
B1,2026-03-04,FERNHILL CAFE INV-201,1200.00,6200.00
B2,2026-03-06,QUAYSIDE LETTINGS,-900.00,5300.00
B3,2026-03-17,{MARKUP},-77.00,5223.00
B4,2026-03-31,MONTHLY SERVICE FEE,-25.00,5198.00
B5,2026-03-31,INTEREST PAID,3.10,5201.10
"
    )
}

pub struct Site {
    folder: tempfile::TempDir,
    pub url: String,
    /// The one-time link, for Ada.
    pub link: String,
}

impl Site {
    /// With no company.
    pub fn empty() -> Self {
        Self::serving(tempfile::tempdir().unwrap(), None)
    }

    /// One company's folder, not yet closed.
    pub fn small() -> Self {
        let settings = "company = \"Made-up Bakery\"\ncurrency = \"USD\"\n";
        let (folder, bank) = (tempfile::tempdir().unwrap(), bank());
        for (name, content) in
            [("tieout.toml", settings), ("accounts.csv", ACCOUNTS), ("ledger.csv", LEDGER), ("bank.csv", &bank)]
        {
            std::fs::write(folder.path().join(name), content).unwrap();
        }
        Self::serving(folder, None)
    }

    /// A generated company with bills, and its first month closed.
    pub fn generated() -> (Self, Client) {
        let (folder, plan) = (tempfile::tempdir().unwrap(), demo::Plan { months: 1, ..demo::Plan::new(1) });
        for (path, bytes) in demo::generate(&plan).files_through(plan.first) {
            std::fs::create_dir_all(folder.path().join(&path).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(path), bytes).unwrap();
        }
        let site = Self::serving(folder, None);
        let ada = site.operator();
        assert_eq!(ada.run(&plan.first.to_string()).last().unwrap()["type"], "finished");
        (site, ada)
    }

    pub fn serving(folder: tempfile::TempDir, single_sign_on: Option<tieout_web::Provider>) -> Self {
        Self::on(app::Site::new(Some(folder.path()), None).unwrap(), folder, single_sign_on)
    }

    pub fn on(site: app::Site, folder: tempfile::TempDir, single_sign_on: Option<tieout_web::Provider>) -> Self {
        let options = tieout_web::Options {
            address: ([127, 0, 0, 1], 0).into(),
            url: None,
            single_sign_on,
            signing_key: Some(folder.path().join(".key")),
        };
        let server = tieout_web::Server::bind(site, options).unwrap();
        let (url, link) = (server.url().to_owned(), server.one_time_link(Some("Ada")).unwrap());
        std::thread::spawn(|| server.run());
        Self { folder, url, link }
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.folder.path().join(inside)
    }

    pub fn stranger(&self) -> Client {
        Client::new(&self.url)
    }

    /// Uses up the link.
    pub fn operator(&self) -> Client {
        self.stranger().keeping(&Client::new(&self.link).send("GET ", ""))
    }

    /// The small company, closed by Ada, who is its admin.
    pub fn closed() -> (Self, Client) {
        let site = Self::small();
        let ada = site.operator();
        ada.call("PUT /api/roles", json!({ "people": [{ "name": "Ada", "role": "admin" }] }));
        assert_eq!(ada.run(MONTH).last().unwrap()["type"], "finished");
        (site, ada)
    }
}

impl Client {
    /// The secret of a new user's invitation.
    pub fn invite(&self, name: &str) -> String {
        text(&self.call("POST /api/users", json!({ "name": name }))["link"]).split_once('#').unwrap().1.into()
    }

    /// A new user, signed in.
    pub fn user(&self, name: &str) -> Self {
        let joining = json!({ "invitation": self.invite(name), "password": PASSWORD });
        self.keeping(&Self::new(&self.url).send("POST /api/login/invitation", joining.to_string()))
    }

    pub fn colleague(&self, name: &str, role: &str) -> Self {
        self.call("PUT /api/roles", json!({ "people": [{ "name": name, "role": role }] }));
        self.user(name)
    }

    pub fn item(&self, kind: &str) -> Value {
        list(&self.get(&format!("/api/items?kind={kind}"))["rows"])[0].clone()
    }

    pub fn status(&self, route: &str, body: impl ToString) -> u16 {
        self.send(route, body.to_string()).status
    }
}

pub fn approval(item: &Value) -> Value {
    json!({ "items": [{ "id": item["id"], "seen": item["seen"] }] })
}

/// The fee, booked to another account.
pub fn other_entry(fee: &Value) -> Value {
    let lines = json!([{ "account": "6950", "amount": "25.00" }, { "account": "1000", "amount": "-25.00" }]);
    json!({ "item": fee["id"], "lines": lines })
}

/// Serves a stand-in for another service on loopback. It is told its own address, which is also returned.
pub fn mock(router: impl FnOnce(&str) -> axum::Router) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let router = router(&url);
    let serve = async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).await };
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(serve));
    url
}
