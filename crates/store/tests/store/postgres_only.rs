//! These need the server of `.ci/servers.sh`: TLS alone, a password, and a certificate for `localhost`.

use crate::*;

#[test]
fn a_server_is_trusted_only_by_its_certificate_and_name() {
    let Some(Database { address, .. }) = Database::postgres() else { return };
    let (plain, _) = address.split_once('?').unwrap();
    let password = plain.split([':', '@']).nth(2).unwrap();
    assert!(!Store::connect(&address).unwrap().address().contains(password));
    for (address, reason) in [
        (format!("{plain}?sslmode=require"), "invalid peer certificate"),
        (address.replace("@localhost", "@127.0.0.1"), "not valid for name"),
        (format!("{plain}?sslmode=disable"), "no encryption"),
        (address.replace(password, &format!("{password}x")), "password authentication failed"),
    ] {
        let error = Store::connect(&address).err().expect(reason).to_string();
        assert!(error.contains(reason) && !error.contains(password), "{error}");
    }
}

#[test]
fn a_lost_connection_is_made_again() {
    let Some(database) = Database::postgres() else { return };
    let store = filled(&database, &["one"]);
    database.execute(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
         WHERE datname = current_database() AND pid <> pg_backend_pid()",
    );
    // The first call can come before the socket's thread has heard.
    add(&store, "co", "two").or_else(|_| add(&store, "co", "two")).unwrap();
    assert_eq!(bodies(&store, "co"), ["one", "two"]);
}

#[test]
fn async_code_can_use_and_drop_a_store() {
    let Some(database) = Database::postgres() else { return };
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { assert_eq!(bodies(&filled(&database, &["one"]), "co"), ["one"]) });
}
