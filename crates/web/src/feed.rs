//! Events that one thread adds to and any number of browsers follow, over Server-Sent Events.

use std::convert::Infallible;

use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use serde_json::Value;
use tokio::sync::watch;

use crate::reply::Reply;

/// The events so far. The stream ends when the feed is dropped.
#[derive(Default)]
pub struct Feed(watch::Sender<Vec<Value>>);

#[derive(Clone)]
pub struct Follower(watch::Receiver<Vec<Value>>);

impl Feed {
    pub fn add(&self, event: Value) {
        self.0.send_modify(|events| events.push(event));
    }

    pub fn events(&self) -> Vec<Value> {
        self.0.borrow().clone()
    }

    pub fn follower(&self) -> Follower {
        Follower(self.0.subscribe())
    }
}

impl Follower {
    pub fn is_live(&self) -> bool {
        self.0.has_changed().is_ok()
    }

    /// Every event from the first, however late the browser comes.
    pub fn stream(self) -> Reply {
        let events = futures_util::stream::unfold((self.0, 0), |(mut feed, sent)| async move {
            let data = feed.wait_for(|events| events.len() > sent).await.ok()?[sent].to_string();
            Some((Ok::<_, Infallible>(Event::default().data(data)), (feed, sent + 1)))
        });
        Reply(Sse::new(events).keep_alive(KeepAlive::new()).into_response())
    }
}
