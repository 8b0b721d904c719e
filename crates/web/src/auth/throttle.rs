//! Slows the guessing of passwords.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use crate::lock;
use crate::reply::{Refusal, Result};

const WINDOW: Duration = Duration::from_secs(15 * 60);
const MOST_FOR_NAME: u32 = 5;
/// Higher, since a whole office or a proxy can share an address.
const MOST_FOR_ADDRESS: u32 = 100;

/// For each name and address, when its window opened and the attempts since.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<String, (Instant, u32)>>);

impl Throttle {
    /// An attempt counts before it is checked, so that many at once gain nothing.
    pub fn attempt(&self, name: &str, client: IpAddr) -> Result<()> {
        let mut counts = lock(&self.0);
        counts.retain(|_, (since, _)| since.elapsed() < WINDOW);
        let limits = [(name.to_owned(), MOST_FOR_NAME), (client.to_string(), MOST_FOR_ADDRESS)];
        if let Some((since, _)) = limits.iter().find_map(|(key, most)| counts.get(key).filter(|it| it.1 >= *most)) {
            let minutes = WINDOW.saturating_sub(since.elapsed()).as_secs() / 60 + 1;
            let message = format!("too many wrong passwords. Try again in {minutes} min");
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        limits.into_iter().for_each(|(key, _)| counts.entry(key).or_insert((Instant::now(), 0)).1 += 1);
        Ok(())
    }

    /// The attempt was right.
    pub fn forgive(&self, name: &str, client: IpAddr) {
        let mut counts = lock(&self.0);
        counts.remove(name);
        counts.entry(client.to_string()).and_modify(|(_, attempts)| *attempts = attempts.saturating_sub(1));
    }
}
